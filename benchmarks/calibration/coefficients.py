"""The level and the coverage of `DebiasedLasso`."""

from collections.abc import Iterator
from functools import partial
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray

from benchmarks.calibration.settings import (
    DESIGNS,
    LEVEL,
    NOISES,
    Design,
    Generator,
    Noise,
    Row,
    effects,
    gaussian,
    real,
)
from hdlib import DebiasedLasso
from hdlib._types import Floats
from hdlib.simulation import repeat
from hdlib.solvers.inference import coefficients
from hdlib.solvers.lasso.nodewise import nodewise_lassos

EVERY_NOISE = ("Independent", "2% ones", "Leukaemia")  # the other designs get Gaussian noise only
# So few rows for their columns that the Lasso often misses a confounder.
FEW_ROWS = {
    "Independent, 30 × 100": gaussian(30, 100),
    "Leukaemia, 128 × 2,000": real("leukaemia", 128, 2000),
    "Golub, 38 × 1,000": real("golub", 38, 1000),
}


def _treatments(design: Design, rng: Generator) -> dict[str, bool]:
    """Tell, for each kind of treatment, whether its test rejects."""
    W = design(rng)
    n = len(W)

    def rejects(treatment: NDArray, y: Floats) -> bool:
        return bool(DebiasedLasso(targets=0).fit(np.c_[treatment, W], y).p_values_[0] <= LEVEL)

    causes = W[:, rng.choice(W.shape[1], 5, replace=False)].sum(axis=1)
    confounded = causes / causes.std() + 0.5 * rng.standard_normal(n)
    y = 0.5 * causes + rng.standard_normal(n)
    treated, few = rng.permutation(n) < n // 7, rng.permutation(n) < 4
    return {
        "Confounded": rejects(confounded, y),
        "Unequal variances": rejects(treated, y + np.sqrt(8) * treated * rng.standard_normal(n)),
        "Rare and skewed": rejects(few, 0.5 * causes + rng.lognormal(size=n)),
        "Power": rejects(confounded, y + 8 / np.sqrt(n) * confounded),
    }


def treatment(times: int) -> Iterator[Row]:
    """One treatment: the share of tests at 5% that reject."""
    designs = {"Independent, 210 × 300": gaussian(210, 300)} | DESIGNS | FEW_ROWS
    for row, (name, design) in enumerate(designs.items()):
        runs = repeat(partial(_treatments, design), times, seed=(1, row), n_jobs=1)
        yield {"Controls": name, **runs.mean()}


def _all_columns(X: Floats, noise: Noise, rng: Generator) -> dict[str, float]:
    beta = effects(rng, X)
    model = DebiasedLasso().fit(X, X @ beta + noise(rng, X))
    lower, upper = model.intervals_.T
    covered, found = (lower <= beta) & (beta <= upper), model.adjusted_p_values_ <= LEVEL
    return {
        "Zeros covered": covered[beta == 0].mean(),
        "Effects covered": covered[beta != 0].mean(),
        "Family-wise error": found[beta == 0].any(),
        "Effects found": found[beta != 0].mean(),
    }


def columns(times: int) -> Iterator[Row]:
    """Every column: the coverage of 95% intervals, and Holm's adjustment at 5%."""
    for row, (name, design) in enumerate(DESIGNS.items()):
        X = design(np.random.default_rng((2, row)))
        X = (X - X.mean(axis=0)) / X.std(axis=0)
        # The nodewise regressions do not involve y, so all the responses can share them.
        nodes = nodewise_lassos(X, np.arange(X.shape[1]), None)
        with patch.object(coefficients, "nodewise_lassos", return_value=nodes):
            kinds = NOISES if name.startswith(EVERY_NOISE) else ["Gaussian"]
            for column, kind in enumerate(kinds):
                experiment = partial(_all_columns, X, NOISES[kind])
                runs = repeat(experiment, times, seed=(2, row, column), n_jobs=1)
                yield {"Design": name, "Noise": kind, **runs.mean()}
