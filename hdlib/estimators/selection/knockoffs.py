"""Selecting variables at a stated false discovery rate."""

from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from hdlib._types import Floats, Indices
from hdlib.estimators._core.input import all_or_nothing, check_data
from hdlib.estimators._core.standardise import Standardised, standardise, standardise_columns
from hdlib.estimators.selection._base import Selector
from hdlib.solvers.inference.half_samples import duplicated, first_to_enter
from hdlib.solvers.knockoffs.construction import (
    distinguishable,
    fixed_knockoffs,
    gaussian_knockoffs,
    set_aside_dependent,
)
from hdlib.solvers.knockoffs.statistics import lasso_differences
from hdlib.solvers.limits import require_memory
from hdlib.theory.testing import knockoff_q_values

_LINEAR_MODEL = "y is linear in X, with independent Gaussian errors of one variance"
_CONDITIONS = {
    "fixed-X": _LINEAR_MODEL,
    "screened fixed-X": f"{_LINEAR_MODEL}, and screening kept every active variable",
    "model-X": "the rows of X are independent and Gaussian, with exactly the given covariance",
}
_SQUARE_COPIES = 10  # of a p by p matrix, while knockoffs are built


@dataclass(eq=False, repr=False)
class KnockoffSelector(Selector):
    r"""Keep the variables that beat their knockoffs, at a stated false discovery rate.

    A knockoff is an artificial column with the same correlations as its variable, and no effect.
    The Lasso is fitted to the standardised variables and knockoffs together, with a penalty in
    proportion to its residual, and gives :math:`W_j = |b_j| - |\tilde b_j|`. The selection is
    :math:`\{j : W_j \ge t\}`, for the smallest :math:`t > 0` with

    .. math:: \frac{1 + \#\{j : W_j \le -t\}}{\#\{j : W_j \ge t\}} \le \text{fdr}.

    So it holds **at least 1 / fdr variables, or none**. To find a few, use `DebiasedLasso`. The
    expected share of false selections is at most ``fdr``, under a condition that depends on the
    data:

    - **Fixed-X**, if :math:`n > 2p`: the model is linear, with independent Gaussian errors of one
      variance. The design may be anything (Barber and Candès, 2015).
    - **Screened fixed-X**, otherwise: half the rows choose the first :math:`n/4` or so variables to
      enter the Lasso path, and the other half tests those. The model must be as above, **and the
      screening must keep every active variable**. The chance that it does not is added to the
      bound, since a variable can then be selected in place of a missed one that it resembles
      (Barber and Candès, 2019). Power is low unless the effects are strong.
    - **Model-X**, if ``covariance`` is given: the rows of ``X`` are independent and Gaussian with
      that covariance. ``y`` may depend on them in any way, and a selection is false if it is
      independent of ``y`` given the other variables (Candès, Fan, Janson and Lv, 2018).

    The knockoffs have maximum entropy: they maximise the determinant of the joint correlation
    matrix. An intercept is always allowed for. Without ``covariance``, a column that is a
    combination of the others is adjusted for, and never selected.

    Parameters
    ----------
    fdr : float
        The false discovery rate allowed, between 0 and 1.
    covariance : array-like of shape (p, p) or None
        The population covariance of the rows of ``X``, in their units. An estimate, above all one
        from the same few rows, carries no guarantee.
    random_state : int, Generator or None
        Seeds the knockoffs and the split. Another seed gives another selection, and choosing among
        seeds voids the guarantee.

    Attributes
    ----------
    statistics_ : ndarray of shape (p,)
        The :math:`W_j`, which are zero for the variables that were not tested.
    q_values_ : ndarray of shape (p,)
        The lowest ``fdr`` at which each variable is selected, up to 1.
    tested_ : ndarray of shape (p,)
        Whether each variable was compared with a knockoff.
    method_ : {"fixed-X", "screened fixed-X", "model-X"}
        The construction used.
    guarantee_ : str
        What is guaranteed for this fit, and on what condition.

    Examples
    --------
    >>> import numpy as np
    >>> from hdlib import KnockoffSelector
    >>> rng = np.random.default_rng(0)
    >>> X = rng.standard_normal((300, 50))
    >>> y = X[:, :15].sum(axis=1) + rng.standard_normal(300)
    >>> model = KnockoffSelector(fdr=0.1).fit(X, y)
    >>> model.method_, bool(model.get_support()[:15].all())
    ('fixed-X', True)
    """

    fdr: float = 0.1
    _: KW_ONLY
    covariance: ArrayLike | None = None
    random_state: Any = 0

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Build the knockoffs, and keep the variables that clearly beat theirs."""
        design, response = check_data(X, y, self)
        n, p = design.shape
        data = _standardise(design, response)
        if not isinstance(self.fdr, Real) or not 0 < float(self.fdr) < 1:
            raise ValueError(f"fdr must be above 0 and below 1, not {self.fdr!r}.")
        if n < 6:
            raise ValueError(f"Knockoffs need at least 6 rows, but X has {n} sample(s).")
        # A simulated X often comes from the same seed, and must not be its own knockoffs' noise.
        rng = np.random.default_rng(np.random.default_rng(self.random_state).integers(2**63))
        if self.covariance is not None:
            self.method_ = "model-X"
            tested, statistics = np.arange(p), _model_x(data, *self._read_covariance(p), rng)
        else:
            screen = n <= 2 * np.count_nonzero(data.X.any(axis=0))
            self.method_ = "screened fixed-X" if screen else "fixed-X"
            tested, statistics = _fixed_x(data, screen, rng)
        self.statistics_: Floats = np.zeros(p)
        self.tested_: NDArray[np.bool_] = np.isin(np.arange(p), tested)
        self.statistics_[tested] = statistics
        self.q_values_: Floats = knockoff_q_values(self.statistics_)
        self.guarantee_ = (
            f"The false discovery rate is at most {self.fdr:g} if {_CONDITIONS[self.method_]}."
        )
        self._kept = self.q_values_ <= self.fdr
        return self

    def summary(self) -> pd.DataFrame:
        """Return the variables that were tested, the strongest first."""
        kept = self._get_support_mask()
        table = self._table(
            {"statistic": self.statistics_, "q_value": self.q_values_, "kept": kept}
        )
        return table[self.tested_].sort_values("statistic", ascending=False, kind="stable")

    def _read_covariance(self, p: int) -> tuple[Floats, Floats]:
        """Return the correlation matrix and the standard deviations."""
        given, names = self.covariance, getattr(self, "feature_names_in_", None)
        if np.shape(given) != (p, p):  # type: ignore[arg-type]
            raise ValueError(f"covariance must be a {p} by {p} matrix, to match the columns of X.")
        require_memory(_SQUARE_COPIES * p**2, f"Knockoffs for {p:,} variables")
        if isinstance(given, pd.DataFrame) and names is not None and any(given.columns != names):
            raise ValueError("covariance must have the same columns as X, in the same order.")
        matrix = np.asarray(given, dtype=float)
        if not np.isfinite(matrix).all() or matrix.diagonal().min() <= 0:
            raise ValueError("covariance must be finite, with a positive diagonal.")
        spreads = np.sqrt(matrix.diagonal())
        correlation = matrix / np.outer(spreads, spreads)
        if not np.allclose(correlation, correlation.T, atol=1e-6):
            raise ValueError("covariance must be symmetric.")
        correlation = (correlation + correlation.T) / 2
        if len(distinguishable(correlation)) < p:
            raise ValueError(
                "covariance must be positive definite, and not nearly singular. A sample "
                "covariance is singular when there are no more rows than columns."
            )
        return correlation, spreads


def _standardise(X: Floats, y: Floats) -> Standardised:
    return standardise(X, y, centre=True, scale=True)


def _model_x(
    data: Standardised, correlation: Floats, spreads: Floats, rng: np.random.Generator
) -> Floats:
    # The population mean is not needed: it would shift the knockoffs, and they are centred anyway.
    knockoffs = gaussian_knockoffs(data.X * (data.x_scales / spreads), correlation, rng)
    knockoffs = standardise_columns(knockoffs, centre=True, scale=True, overwrite=True)[0]
    return lasso_differences(data.X, knockoffs, data.y)


def _fixed_x(data: Standardised, screen: bool, rng: np.random.Generator) -> tuple[Indices, Floats]:
    """Return the columns that were tested, and their statistics."""
    n, y = len(data.y), data.y
    # The columns' order and signs are set by their values, so that the user's do not matter.
    keys = rng.standard_normal(n) @ data.X
    columns = np.argsort(np.abs(keys))[np.count_nonzero(keys == 0) :]
    X, spent = data.X[:, columns] * np.sign(keys[columns]), np.zeros(n, dtype=bool)
    if screen:
        spent = rng.permutation(n) < n // 2
        half = _standardise(X[spent], y[spent])
        chosen = first_to_enter(half.X, half.y, (n - n // 2 - 1) // 2)
        X, columns = X[:, chosen], columns[chosen]
    require_memory(_SQUARE_COPIES * len(columns) ** 2, f"Knockoffs for {len(columns):,} variables")
    fresh = _standardise(X[~spent], y[~spent])
    tested, others = set_aside_dependent(fresh.X)
    if not tested.size:
        return tested, np.empty(0)
    block = np.c_[fresh.X[:, tested], fresh.y]
    block -= others @ (others.T @ block)
    rest = standardise(block[:, :-1], block[:, -1], centre=False, scale=True)
    knockoffs, columns = fixed_knockoffs(rest.X, others, rng), columns[tested]
    if not screen:
        return columns, lasso_differences(rest.X, knockoffs, rest.y)

    # The screening rows still inform the fit, but on them a knockoff is an exact copy.
    scales = fresh.x_scales[tested] * rest.x_scales
    old = standardise(X[spent][:, tested] / scales, y[spent], centre=True, scale=False)
    whole = standardise(np.r_[old.X, rest.X], np.r_[old.y, rest.y], centre=False, scale=True)
    statistics = lasso_differences(whole.X, np.r_[old.X, knockoffs] / whole.x_scales, whole.y)
    # Screening keeps one of two equal columns, and cannot know that it is the active one.
    single = ~np.isin(columns, duplicated(data.X, columns))
    return columns[single], statistics[single]
