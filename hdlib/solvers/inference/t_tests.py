"""The test of one least-squares coefficient, made to hold under unequal variances and skewness."""

from typing import NamedTuple

import numpy as np
from scipy import special

from hdlib._types import Floats
from hdlib.solvers.inference.saddlepoint import normal_score

_TAIL = 0.1  # larger p-values are left as Student's law gives them


class Estimate(NamedTuple):
    """One coefficient. Its interval uses Student's law with ``freedom`` degrees of freedom."""

    coef: float
    error: float
    freedom: float
    p_value: float
    direction: Floats  # the weights of the responses in the estimate


def unidentified(coef: float, n: int) -> Estimate:
    """Return the estimate for a column that cannot be told apart from the others."""
    return Estimate(coef, np.inf, np.inf, 1.0, np.zeros(n))


def classical_test(coef: float, direction: Floats, sigma: float, freedom: float) -> Estimate:
    """Return the t test for errors that are Gaussian, with one standard deviation ``sigma``."""
    error = sigma * float(np.sqrt(direction @ direction))
    return Estimate(coef, error, freedom, _p_value(coef, error, freedom), direction)


def robust_test(
    coef: float,
    direction: Floats,
    residual: Floats,
    leverages: Floats,
    freedom: float,
    least_noise: float = 0.0,
) -> Estimate:
    """Return the test of ``coef = direction @ y`` for independent errors of any law.

    The variance is the larger of the classical one and a sandwich (Angrist and Pischke, 2009,
    chapter 8). The sandwich is HC3 (MacKinnon and White, 1985), less its bias under equal
    variances. Its excess rests on the few rows that the direction weights most, and was too
    small in simulations with few of them. So the ratio of the two variances is raised to a power
    that falls to one as their effective number grows, and lowers the degrees of freedom. A small
    p-value is raised to that of `_skewed_p_value` where that is larger.
    """
    squares = direction**2
    length = squares.sum()
    variance = max(float(residual @ residual) / freedom, least_noise**2)
    if variance == 0:
        return Estimate(coef, 0.0, freedom, 1.0, direction)
    # A row with leverage one has a zero residual, which says nothing of its variance.
    free = 1 - leverages
    excess = np.divide(
        residual**2 - free * variance, free**2, out=np.zeros(len(free)), where=free > 1e-8
    )
    shares = squares / length
    effective_rows = 1 / (shares @ shares)
    ratio = (1 + max(shares @ excess / variance, 0.0)) ** (1 + 1 / np.sqrt(2 * effective_rows))
    reduced = _sandwich_freedom(shares, ratio, freedom)
    error = float(np.sqrt(ratio * variance * length))
    p_value = _p_value(coef, error, reduced)
    if p_value < _TAIL:
        under_null = residual + coef * direction / length
        p_value = max(p_value, _skewed_p_value(coef, direction, under_null, freedom))
    return Estimate(coef, error, float(reduced), p_value, direction)


def _sandwich_freedom(shares: Floats, ratio: float, freedom: float) -> float:
    """Return degrees of freedom that fall from ``freedom`` to Satterthwaite's as ``ratio`` grows.

    Satterthwaite's rule needs each row's variance. The excess is spread over the rows in
    proportion to their ``shares`` of the estimate, so that two groups give about Welch's test.
    """
    terms = shares * (1 + (ratio - 1) * shares / (shares @ shares))
    satterthwaite = max(terms.sum() ** 2 / (terms @ terms) - 1, 1)
    weight = (1 - 1 / ratio) ** 2
    return min(1 / ((1 - weight) / freedom + weight / satterthwaite), freedom)


def _p_value(coef: float, error: float, freedom: float) -> float:
    return float(2 * special.stdtr(freedom, -abs(coef) / error)) if error > 0 else 1.0


def _skewed_p_value(coef: float, direction: Floats, under_null: Floats, freedom: float) -> float:
    """Return the p-value with errors drawn from the residuals of the fit without the column.

    With Gaussian residuals the normal score ``w`` is ``sqrt(freedom + 1)`` times the partial
    correlation. It is converted to a t statistic as that correlation would be, so that the result
    is then the classical p-value, and differs from it only through the shape of the residuals.
    """
    centred = under_null - under_null.mean()
    if not centred @ centred > 1e-20 * (under_null @ under_null):
        return 0.0  # a constant has no shape to allow for
    errors = centred * np.sqrt(len(centred) / (freedom + 1))
    w = max(normal_score(np.sign(coef) * direction, errors, abs(coef)), 0.0)
    if w**2 >= freedom + 1:
        return 0.0
    return _p_value(w, np.sqrt((freedom + 1 - w**2) / freedom), freedom)
