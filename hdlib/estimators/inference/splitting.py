"""P-values from selecting on one half of the data and testing on the other."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hdlib._progress import Progress
from hdlib.estimators._core.input import (
    all_or_nothing,
    check_count,
    check_data,
    check_flag,
    check_non_negative,
)
from hdlib.estimators._core.standardise import standardise, standardise_columns
from hdlib.estimators.selection._base import HalfSampleSelector
from hdlib.solvers.inference.half_samples import bonferroni_p_values, duplicated
from hdlib.solvers.inference.start import LinearProblem
from hdlib.theory.calibration import miss_probability
from hdlib.theory.testing import combine_splits


@dataclass(eq=False, repr=False)
class SampleSplitting(HalfSampleSelector):
    r"""Select with the Lasso on half of the rows, and test by least squares on the rest.

    In each split, a selected variable's p-value is multiplied by the number selected, and the
    others get 1 (Wasserman and Roeder, 2009). The test is that of `DebiasedLasso`, which allows for
    unequal variances and skewed noise, and never gives less than the classical t test. The splits
    are merged by the adaptive quantile of Meinshausen, Meier and Bühlmann (2009). If
    :math:`P_{(k)}` is the :math:`k`-th smallest of a variable's :math:`B` values, and
    :math:`m = \lceil B/20 \rceil`, its adjusted p-value is

    .. math:: \Bigl(1 + \sum_{k=m+1}^B \frac 1k\Bigr) \min_{k \ge m} \frac Bk P_{(k)} .

    Suppose that the errors are independent Gaussians of one variance, and that every selection
    includes every active variable. Then the chance of keeping any inactive variable is at most
    ``1 - confidence``. For other errors that is approximate. If an active variable is missed, one
    correlated with it can be kept in its place. Duplicated columns cannot be told apart, and get
    the p-value 1.

    Parameters
    ----------
    size : int or None
        Select the first ``size`` variables to enter the Lasso path, as `StabilitySelection` does.
        ``None`` means a sixth of the rows. If there are no more variables, all are selected.
    n_splits : int
        The number of splits. With one, the answer depends heavily on ``random_state``.
    quantile : float or None
        Merge by this one quantile instead: :math:`(B/k) P_{(k)}` at ``k = ceil(quantile * B)``.
        One half gives twice the median, which misses a variable that few halves select.
    confidence : float
        Variables are kept if their adjusted p-value is at most one minus this.
    fit_intercept, standardize : bool
        As for `Lasso`, applied within each half.
    random_state : int, Generator or None
        Seeds the splits.

    Attributes
    ----------
    adjusted_p_values_ : ndarray of shape (p,)
        Already adjusted for the selection and for testing many variables.
    split_p_values_ : ndarray of shape (n_splits, p)
        The adjusted p-values of each split.
    size_ : int
        The most variables that a split selects.

    Examples
    --------
    >>> import numpy as np
    >>> from hdlib import SampleSplitting
    >>> rng = np.random.default_rng(0)
    >>> X = rng.standard_normal((100, 300))
    >>> y = 2 * X[:, 0] - X[:, 1] + rng.standard_normal(100)
    >>> SampleSplitting().fit(X, y).get_support(indices=True)
    array([0, 1])
    """

    size: int | None = None
    _: KW_ONLY
    n_splits: int = 50
    quantile: float | None = None
    confidence: float = 0.95
    fit_intercept: bool = True
    standardize: bool = True
    random_state: Any = 0

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Select and test on each split, and merge the p-values."""
        design, response = check_data(X, y, self)
        n, p = design.shape
        splits, level = check_count(self.n_splits, "n_splits"), miss_probability(self.confidence)
        if self.quantile is not None and not 0 < check_non_negative(self.quantile, "quantile") <= 1:
            raise ValueError(f"quantile must be above 0 and at most 1, not {self.quantile!r}.")
        size = min(max(n // 6, 1) if self.size is None else check_count(self.size, "size"), p)
        if n - n // 2 <= size + check_flag(self.fit_intercept, "fit_intercept"):
            raise ValueError(
                f"Testing {size} variables on half of the rows needs at least "
                f"{2 * (size + self.fit_intercept) + 1} rows, but X has {n} sample(s)."
            )

        rng, p_values = np.random.default_rng(self.random_state), np.ones((splits, p))
        with Progress("Splitting") as bar:
            for split, row in enumerate(p_values):
                bar.reach(split / splits)
                choosing, testing = np.split(rng.permutation(n), [n // 2])
                if size < p:
                    chosen = self._first_to_enter(design, response, choosing, size, rng)
                    X_half = design[np.ix_(testing, chosen)]
                else:
                    chosen, X_half = np.arange(p), design[testing]
                half = standardise(
                    X_half,
                    response[testing],
                    centre=self.fit_intercept,
                    scale=False,
                    overwrite=True,
                )
                row[chosen] = bonferroni_p_values(LinearProblem(half.X, half.y, self.fit_intercept))
        columns = standardise_columns(design, centre=self.fit_intercept, scale=True)[0]
        p_values[:, duplicated(columns, np.flatnonzero(p_values.min(axis=0) < 1))] = 1
        self.split_p_values_ = p_values
        self.adjusted_p_values_ = combine_splits(p_values, self.quantile)
        self.size_, self._kept = size, self.adjusted_p_values_ <= level
        return self

    def summary(self) -> pd.DataFrame:
        """Return every variable's adjusted p-value, the most significant first."""
        kept = self._get_support_mask()
        table = self._table({"adjusted_p_value": self.adjusted_p_values_, "kept": kept})
        return table.sort_values("adjusted_p_value", kind="stable")
