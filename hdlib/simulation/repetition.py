"""Seeded Monte Carlo repetition, with the same numbers for any number of workers."""

import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from numbers import Integral
from typing import Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from threadpoolctl import ThreadpoolController

from hdlib._progress import Progress

BATCHES_PER_WORKER = 25


def repeat(
    experiment: Callable[[np.random.Generator], Any],
    times: int,
    *,
    seed: int | Sequence[int],
    n_jobs: int | None = None,
) -> Any:
    """Run an experiment many times, each time with its own random stream.

    Replication ``i`` depends on ``seed`` and ``i`` alone. The results are therefore the same for
    any number of workers and any joblib backend, and a longer run begins with the shorter one.

    Parameters
    ----------
    experiment : callable
        Takes a :class:`numpy.random.Generator`, draws all its randomness from it, and returns a
        number, an array of fixed shape, or a dict of numbers.
    times : int
        The number of replications.
    seed : int or sequence of int
        Non-negative. Different seeds, such as ``(4, 1)`` and ``(4, 2)``, give independent runs.
    n_jobs : int, optional
        The number of workers. The default is one, unless ``joblib.parallel_config`` sets another.

    Returns
    -------
    numpy.ndarray or pandas.DataFrame
        A row for each replication; a DataFrame if the experiment returns a dict.

    Examples
    --------
    >>> from hdlib.simulation import repeat
    >>> repeat(lambda rng: rng.standard_normal(3), 100, seed=1).shape
    (100, 3)
    >>> list(repeat(lambda rng: {"heads": rng.random() < 0.5}, 100, seed=(1, 2)).columns)
    ['heads']
    """
    if not isinstance(times, Integral) or times < 1:
        raise ValueError(f"times must be a positive integer; got {times!r}.")
    entropy = _entropy(seed)
    size = -(-times // (BATCHES_PER_WORKER * effective_n_jobs(n_jobs)))

    def tasks(progress: Progress) -> Iterator[Any]:
        # Counting batches as they are handed out works on backends that cannot stream results.
        for first in range(0, times, size):
            indices = range(first, min(first + size, times))
            yield delayed(_run_batch)(experiment, entropy, indices)
            progress.reach(indices.stop / times)

    # A worker thread may be unable to set the limit for its process, so it is set here as well.
    with Progress("Simulating") as progress, _one_blas_thread():
        batches = Parallel(n_jobs=n_jobs, batch_size=1)(tasks(progress))
    return _collect([result for batch in batches for result in batch])


def _entropy(seed: Any) -> list[int]:
    parts = list(seed) if np.iterable(seed) else [seed]
    if not parts or not all(isinstance(part, Integral) and int(part) >= 0 for part in parts):
        raise ValueError(f"seed must be a non-negative integer or a tuple of them; got {seed!r}.")
    # NumPy pads a seed with zeros, so without the length 4 and (4, 0) would be the same seed.
    return [len(parts), *map(int, parts)]


def _run_batch(experiment: Callable[..., Any], entropy: list[int], indices: range) -> list[Any]:
    seeds = (np.random.SeedSequence(entropy, spawn_key=(index,)) for index in indices)
    with _one_blas_thread():
        return [experiment(np.random.default_rng(seed)) for seed in seeds]


def _collect(results: list[Any]) -> Any:
    if any(result is None for result in results):
        raise TypeError("The experiment returned None. Is its return statement missing?")
    if isinstance(results[0], Mapping):
        import pandas as pd  # slow to import, and most runs do without it

        if any(result.keys() != results[0].keys() for result in results):
            raise ValueError("The experiment must return the same keys every time.")
        return pd.DataFrame(results)
    try:
        return np.array(results)
    except ValueError as error:
        raise ValueError("The experiment must return one array shape every time.") from error


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> ThreadpoolController:
    """Find the BLAS libraries, which is slow; only a new import can bring another."""
    return ThreadpoolController()


_lock = threading.Lock()
_limits = ExitStack()
_running_batches = 0


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """Fix the order of floating-point sums until the last batch in this process has ended."""
    global _running_batches
    with _lock:
        _limits.enter_context(_thread_pools(len(sys.modules)).limit(limits=1, user_api="blas"))
        _running_batches += 1
    try:
        yield
    finally:
        with _lock:
            _running_batches -= 1
            if _running_batches == 0:
                _limits.close()
