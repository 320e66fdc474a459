import numpy as np
import pytest
from joblib import parallel_config
from threadpoolctl import threadpool_info, threadpool_limits

from hdlib.simulation import repeat


def make_experiment():
    def experiment(rng):
        X = rng.standard_normal((30, 5))
        return np.linalg.eigvalsh(X.T @ X)

    return experiment


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_workers_do_not_change_the_numbers(backend):
    alone = repeat(make_experiment(), 103, seed=(4, 1))
    with parallel_config(backend=backend, n_jobs=2):
        shared = repeat(make_experiment(), 103, seed=(4, 1))
    assert alone.shape == (103, 5)
    np.testing.assert_array_equal(alone, shared)


def test_a_longer_run_begins_with_the_shorter():
    short, long = (repeat(make_experiment(), times, seed=1) for times in (7, 60))
    np.testing.assert_array_equal(short, long[:7])


def test_no_two_seeds_or_replications_share_a_stream():
    seeds = [4, 5, (4, 0), (4, 1), (4, 0, 0), (0, 4)]
    draws = [repeat(lambda rng: rng.random(), 50, seed=seed) for seed in seeds]
    assert len(np.unique(draws)) == 300


def test_a_dict_gives_a_table_that_keeps_booleans():
    table = repeat(lambda rng: {"u": (u := rng.random()), "small": u < 0.5}, 20, seed=0)
    assert table["small"].dtype == bool
    assert table["small"].equals(table["u"] < 0.5)


def blas_threads(rng=None):
    return max(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")


def test_blas_has_one_thread_inside_and_is_restored():
    with threadpool_limits(2), parallel_config(backend="threading", n_jobs=2):
        before = blas_threads()
        assert set(repeat(blas_threads, 10, seed=0)) == {1}
        assert blas_threads() == before


@pytest.mark.parametrize(
    ("experiment", "times", "seed", "message"),
    [
        (lambda rng: 1, 0, 0, "times"),
        (lambda rng: 1, 2.5, 0, "times"),
        (lambda rng: 1, 5, None, "seed"),
        (lambda rng: 1, 5, (1, -1), "seed"),
        (lambda rng: None, 5, 0, "returned None"),
        (lambda rng: np.ones(rng.integers(99)), 5, 0, "shape"),
        (lambda rng: {rng.random(): 1}, 5, 0, "same keys"),
    ],
)
def test_mistakes_are_named(experiment, times, seed, message):
    with pytest.raises((TypeError, ValueError), match=message):
        repeat(experiment, times, seed=seed)
