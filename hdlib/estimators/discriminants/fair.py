"""The features annealed independence rule."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from hdlib._types import Floats
from hdlib.estimators._core.base import LinearClassifier
from hdlib.estimators._core.input import (
    all_or_nothing,
    check_count,
    check_design,
    check_two_classes,
)
from hdlib.estimators._core.labels import require_aligned, variable_index
from hdlib.estimators._core.standardise import centre_classes
from hdlib.solvers.annealing import best_prefix


@dataclass(eq=False, repr=False)
class FAIR(LinearClassifier):
    r"""The independence rule on the ``m`` features with the largest two-sample t statistics.

    This is the features annealed independence rule of Fan and Fan (2008). Let class :math:`k` have
    :math:`n_k` rows, means :math:`\hat\mu_{kj}` and variances :math:`s_{kj}^2` (divisor
    :math:`n_k - 1`). Features are ranked by the size of Welch's statistic
    :math:`T_j = (\hat\mu_{1j} - \hat\mu_{0j}) / (s_{0j}^2 / n_0 + s_{1j}^2 / n_1)^{1/2}`, and the
    rule predicts ``classes_[1]`` when the sum over the first ``m`` of

    .. math:: \frac{\hat\mu_{1j} - \hat\mu_{0j}}{(s_{0j}^2 + s_{1j}^2) / 2}
              \Bigl(x_j - \frac{\hat\mu_{0j} + \hat\mu_{1j}}{2}\Bigr)

    is positive. It treats the classes as equally likely, and does not depend on the columns' units.

    Parameters
    ----------
    m : int or None
        The number of features; ``m = p`` gives the plain independence rule. ``None`` maximises

        .. math:: \frac{n}{n_0 n_1} \,
                  \frac{(Q_m - m |n_1 - n_0| / n)_+^2}{\Lambda_{\max}(R_m) \, (Q_m + m)}

        over every ``m``, where :math:`Q_m` is the sum of the ``m`` largest :math:`T_j^2`, and
        :math:`R_m` is the pooled within-class correlation matrix of those features. Fan and Fan's
        criterion concerns the error in one class and has :math:`n_1 - n_0` with its sign. This one
        takes the worse class, so that renaming the classes changes nothing.

    Attributes
    ----------
    coef_, intercept_ : ndarray of shape (p,), float
        The rule, in the units of the data.
    classes_ : ndarray of shape (2,)
        The sorted labels.
    means_ : ndarray of shape (2, p)
        The means of the two classes.
    t_statistics_ : ndarray of shape (p,)
        Welch's statistics; zero for a constant column.
    ranking_ : ndarray of int
        The columns that are not constant, best first. Ties go to the earlier column.
    m_ : int
        The number of features used. Constant columns never are, so it may be less than ``m``.
    certificate_ : Certificate or None
        Proves that ``m_`` maximises the criterion, which says nothing about the test error. It is
        ``None`` when ``m`` is given: the rule is then a formula, and nothing is optimised.

    Notes
    -----
    The criterion takes the largest :math:`T_j^2` at face value, although they were selected for
    being large. With weak signals and nearly independent features it keeps too many, and a
    ``GridSearchCV`` over ``m`` is the alternative.

    Examples
    --------
    >>> from hdlib import FAIR
    >>> X, y = [[0, 1], [2, 4], [4, 4], [6, 1]], ["a", "a", "b", "b"]
    >>> model = FAIR().fit(X, y)
    >>> model.m_, model.coef_, model.predict([[2.9, 5], [3.1, 5]]).tolist()
    (1, array([2., 0.]), ['a', 'b'])
    """

    m: int | None = None

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Rank the features, choose their number if it is ``None``, and fit the rule."""
        design = check_design(X, self)
        require_aligned(X, y=y)
        classes, codes = check_two_classes(y, len(design))
        p, sizes = design.shape[1], np.bincount(codes.astype(np.intp))
        m = None if self.m is None else check_count(self.m, "m")
        if m is not None and m > p:
            raise ValueError(f"m is {m}, but X has only {p} feature(s).")
        if sizes.min() < 2:
            raise ValueError(
                f"Class {classes[sizes.argmin()]} has 1 sample; a variance needs at least two."
            )

        residuals, means = centre_classes(design, codes)
        squares = np.array([np.einsum("ij,ij->j", block, block) for block in residuals])
        variances = squares / (sizes[:, None] - 1)
        difference, varies = means[1] - means[0], squares.sum(axis=0) > 0
        self._require_spread(means, varies)
        t = np.divide(difference, np.sqrt((1 / sizes) @ variances), out=np.zeros(p), where=varies)
        ranking = np.flatnonzero(varies)[np.argsort(-np.abs(t[varies]), kind="stable")]

        self.certificate_ = None
        if m is None:
            Z = np.vstack(residuals)[:, ranking]
            Z /= np.sqrt(squares.sum(axis=0)[ranking])
            m, _, self.certificate_ = best_prefix(Z, _gains(t[ranking], sizes))
        kept = ranking[:m]
        self._x_scales = np.sqrt(variances.mean(axis=0))
        self.coef_ = np.zeros(p)
        self.coef_[kept] = difference[kept] / variances[:, kept].mean(axis=0)
        self.intercept_ = -float(self.coef_ @ means.mean(axis=0))
        self.classes_, self.means_, self.t_statistics_ = classes, means, t
        self.ranking_, self.m_ = ranking, len(kept)
        return self

    def summary(self) -> pd.DataFrame:
        """Return the features with a non-zero coefficient as a table, in the order of their ranks.

        ``coefficient`` is in the units of the data, ``standardised`` is per within-class standard
        deviation, and ``t`` is Welch's statistic.
        """
        table = super().summary()
        table["t"] = self.t_statistics_[variable_index(self).get_indexer(table.index)]
        return table.sort_values("t", key=np.abs, ascending=False, kind="stable")

    def _require_spread(self, means: Floats, varies: NDArray) -> None:
        # The two means of a constant column can differ by rounding.
        separates = ~varies & ~np.isclose(means[0], means[1], rtol=1e-14, atol=0)
        if separates.any():
            name = variable_index(self)[separates.argmax()]
            raise ValueError(
                f"Column {name} is constant within each class, so it separates them by itself and "
                "its t statistic is infinite. If it is a copy of the label, drop it."
            )
        if not varies.any():
            raise ValueError("Every column of X is constant, so there is nothing to classify by.")


def _gains(t: Floats, sizes: NDArray) -> Floats:
    """Return the criterion for each ``m``, before its division by the largest eigenvalue."""
    total, m, n = np.cumsum(t**2), np.arange(1, len(t) + 1), sizes.sum()
    signal = np.maximum(total - m * np.ptp(sizes) / n, 0)
    return n / sizes.prod() * signal * (signal / (total + m))
