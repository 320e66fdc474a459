"""The one cross-validation loop: all folds descend the grid together, until told to stop."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple, TypeVar

import numpy as np
from joblib import Parallel, delayed

from hdlib._progress import Progress
from hdlib._types import Floats
from hdlib.estimators._core.curve import CrossValidation
from hdlib.estimators._core.folds import Fold
from hdlib.solvers.certificate import CertificationError, NoSolutionError

# What a solver raises when a tuning value is too small for the data.
TOO_SMALL = (CertificationError, NoSolutionError)
MOST_KEPT = 20  # with more folds than this, each starts afresh in every round, to save memory
_Fit = TypeVar("_Fit")


class HeldOut(NamedTuple):
    """How the fits of one fold predict, with a row for each of the leading values that it solved.

    ``losses`` has the method's own loss of each held-out observation. If ``scores`` are given, they
    are what is minimised, and the losses only say when to stop.
    """

    losses: Floats
    scores: Floats | None = None


# The fits of one fold. Each call gives places in the grid beyond those of the call before.
FoldFits = Callable[[slice], HeldOut]


@dataclass(frozen=True)
class Trace:
    """The search so far, from which a stopping rule decides.

    Attributes
    ----------
    curve : CrossValidation
    losses : ndarray of shape (folds, m)
        The method's own mean loss in each fold.
    shares : ndarray of shape (folds,)
        The weight of each fold in a mean.
    first, worst : callable
        The `FoldFits` at the last value: of the first fold, and of the one that predicts worst
        among those kept.
    """

    curve: CrossValidation
    losses: Floats
    shares: Floats
    first: Any
    worst: Any

    @property
    def mean(self) -> Floats:
        """The method's own mean loss at each value."""
        return self.shares @ self.losses


def cross_validate(
    name: str,
    grid: Floats,
    ends: Iterable[int],
    folds: list[Fold],
    start: Callable[[Fold], FoldFits],
    stop: Callable[[Trace], bool],
    *,
    sample_weight: Floats | None = None,
    robust: bool = False,
    n_jobs: int | None = None,
) -> CrossValidation:
    """Trace the held-out loss down a decreasing grid, in rounds that end at the given places.

    The curve ends above the first value that some fold cannot solve. A fold that can solve none,
    such as one whose counts are all zero, has no say. With ``robust``, each observation's loss is
    winsorised for the standard error.
    """
    runs = [_Run(fold, start, sample_weight) for fold in folds]
    tables: list[Floats] = []
    done = 0
    with Progress(f"Choosing {name}") as progress:
        for end in ends:
            # The search may stop at any round, so the bar expects only a little more.
            horizon = min(max(end + 10, 60), len(grid))
            # Only the first fold that works is always kept, for the stopping rule to look at.
            tasks = (
                delayed(run.advance)(
                    done, end, keep=len(folds) <= MOST_KEPT or not any(r.fits for r in runs[:index])
                )
                for index, run in enumerate(runs)
            )
            results = []
            for result in _execute(tasks, n_jobs):
                results.append(result)
                progress.reach((done + (end - done) * len(results) / len(runs)) / horizon)
            if not done:
                if not any(results):
                    raise runs[0].error
                runs = [run for run, result in zip(runs, results, strict=True) if result]
                results = list(filter(None, results))
            if not all(results):
                break
            reached = min(len(result.losses) for result in results)
            tables.append(_summarise(runs, results, reached, robust=robust))
            done += reached
            trace = _trace(name, grid[:done].copy(), runs, np.concatenate(tables, axis=2))
            if done < end or done == len(grid) or stop(trace):
                break
    return trace.curve


def fit_chosen(
    curve: CrossValidation, rule: str, solve: Callable[[float], _Fit]
) -> tuple[CrossValidation, _Fit]:
    """Solve on all the data at the value chosen, cutting the curve short until that succeeds."""
    while True:
        value = curve.chosen(rule)
        try:
            return curve, solve(value)
        except TOO_SMALL:
            if value == curve.values[0]:
                raise
            curve = curve.above(value)


def check_jobs(n_jobs: object) -> None:
    """Refuse an ``n_jobs`` that joblib would."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs must be None or a whole number other than 0, not {n_jobs!r}.")


class _Run:
    """One fold on its way down the grid."""

    def __init__(
        self, fold: Fold, start: Callable[[Fold], FoldFits], sample_weight: Floats | None
    ) -> None:
        self.fold, self._start = fold, start
        self.weights = np.ones(len(fold[1])) if sample_weight is None else sample_weight[fold[1]]
        self.fits: FoldFits | None = None
        self.error: Exception = RuntimeError()

    def advance(self, first: int, end: int, *, keep: bool) -> HeldOut | None:
        """Return the results at as many of these places as can be solved, or ``None``."""
        try:
            fits = self.fits or self._start(self.fold)
            result = fits(slice(first, end))
            self.fits = fits if keep else None
            return result
        except TOO_SMALL as error:
            self.error = error
        # A failure spoils the solver, and does not say where it happened. So go again, singly.
        results = []
        if end > first + 1:
            with suppress(*TOO_SMALL):
                fits = self._start(self.fold)
                for place in range(first, end):
                    results.append(fits(slice(place, place + 1)))
        if not results:
            return None
        losses, scores = zip(*results, strict=True)
        return HeldOut(np.vstack(losses), None if scores[0] is None else np.concatenate(scores))


def _execute(tasks: Iterable[Any], n_jobs: int | None) -> Iterable[Any]:
    if n_jobs in (None, 1):  # joblib takes longer to set up than a small round does
        return (function(*args, **kwargs) for function, args, kwargs in tasks)
    # Threads share the design and keep each solver's state; compiled code and BLAS run unlocked.
    return Parallel(n_jobs, require="sharedmem", return_as="generator")(tasks)


def _summarise(runs: list[_Run], results: list[HeldOut], count: int, *, robust: bool) -> Floats:
    """Return three tables with a row for each fold: losses, scores, and scores for the error."""

    def means(ceiling: Floats | float = np.inf) -> Floats:
        return np.array([
            np.minimum(result.losses[:count], ceiling) @ run.weights / run.weights.sum()
            for run, result in zip(runs, results, strict=True)
        ])  # fmt: skip

    losses = means()
    if scores := [result.scores[:count] for result in results if result.scores is not None]:
        return np.array([losses, scores, scores])
    if not robust:
        return np.array([losses] * 3)
    # An outlier adds much the same to every loss, and so says nothing about their differences.
    pooled = np.hstack([result.losses[:count] for result in results])
    low, high = np.quantile(pooled, [0.25, 0.75], axis=1, keepdims=True)
    return np.array([losses, losses, means(high + 3 * (high - low))])


def _trace(name: str, values: Floats, runs: list[_Run], tables: Floats) -> Trace:
    losses, scores, spread = tables
    shares = np.array([run.weights.sum() for run in runs])
    shares /= shares.sum()
    held_out = np.concatenate([run.fold[1] for run in runs])
    # Folds that hold out the same rows again add no information about new rows.
    disjoint = len(runs) * np.count_nonzero(np.bincount(held_out)) / len(held_out)
    se = np.sqrt(shares @ (spread - shares @ spread) ** 2 / max(disjoint - 1, 1))
    kept = [run.fits is not None for run in runs]
    worst = runs[np.argmax(np.where(kept, losses[:, -1], -np.inf))]
    curve = CrossValidation(name, values, shares @ scores, se)
    return Trace(curve, losses, shares, runs[0].fits, worst.fits)
