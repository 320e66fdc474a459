"""CLIME: a sparse precision matrix by constrained l1 minimisation."""

from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from hdlib._types import Floats
from hdlib.estimators._core.base import Estimator
from hdlib.estimators._core.curve import CrossValidation, check_rule
from hdlib.estimators._core.folds import Fold, make_folds
from hdlib.estimators._core.input import all_or_nothing, check_design, check_non_negative
from hdlib.estimators._core.labels import require_aligned, variable_index
from hdlib.estimators._core.sample import check_labels
from hdlib.estimators._core.standardise import standardise_columns, standardise_fold
from hdlib.estimators._core.tuning import (
    MOST_KEPT,
    TOO_SMALL,
    FoldFits,
    HeldOut,
    Trace,
    check_jobs,
    cross_validate,
    fit_chosen,
)
from hdlib.estimators.graphs.edges import edge_table
from hdlib.solvers.limits import require_memory
from hdlib.solvers.simplex.clime import InverseColumns

# The constraint compares with the identity, so gamma has no units, and at 1 the solution is zero.
_GRID = np.cumprod(np.full(65, 0.9))
_MATRICES_HELD = 6  # p × p matrices alive at once, for the fit and for each fold
_MANY_VARIABLES, _ENOUGH_ENTRIES = 200, 20_000


@dataclass(eq=False, repr=False)
class CLIME(Estimator):
    r"""The sparse precision matrix of Cai, Liu and Luo, solved exactly.

    With :math:`\hat\Sigma` the covariance matrix of the standardised columns (divisor ``n``),
    solves

    .. math:: \min_\Theta \sum_{ij} |\Theta_{ij}| \quad\text{subject to}\quad
              \max_{ij} |(\hat\Sigma\Theta - I)_{ij}| \le \gamma

    a column at a time. Of :math:`\Theta_{ij}` and :math:`\Theta_{ji}` it then keeps the one that is
    smaller in size. The symmetric result need not be feasible or positive definite.

    Parameters
    ----------
    gamma : float or None
        The radius of the set. ``None`` chooses among the feasible values by cross-validation, on
        the loss that `score` describes. The search descends from 0.9, and stops once the held-out
        loss of the unsymmetrised columns is clearly rising or has levelled off.
    ridge : float or None
        Added to the diagonal of :math:`\hat\Sigma`; any positive value makes every ``gamma``
        feasible. ``None`` means zero if ``gamma`` is given. Otherwise cross-validation also tries
        :math:`\sqrt{\log p / n}` times the mean of that diagonal, and keeps the better, whenever a
        fold has ``p >= n``, or the plain estimate fails or does no better than independence.
        Without it,
        nearly equal columns leave only radii so large that the estimate has hardly any edges.
    standardize : bool
        Whether :math:`\hat\Sigma` is the correlation matrix. The columns are always centred.
    cv : None, or as for `Lasso`
        ``None`` makes five folds. The loss is a mean over all the variables, so with 200 or
        more it holds out only as many folds, two at least, as contain 20,000 entries of ``X``.
    rule, n_jobs, random_state
        As for `Lasso`.

    Attributes
    ----------
    precision_ : ndarray of shape (p, p)
        The symmetric estimate, in the units of the data.
    columns_ : ndarray of shape (p, p)
        The solution before symmetrising, in the units of the data.
    location_ : ndarray of shape (p,)
        The column means.
    gamma_, ridge_ : float
        The radius and the ridge used.
    certificate_ : Certificate
        As for `DantzigSelector`, and the worst over the columns. It concerns ``columns_``.
    cv_ : CrossValidation
        The held-out loss curve at ``ridge_``, if ``gamma`` was ``None``.

    Raises
    ------
    InfeasibleError
        From ``fit``, if ``gamma`` is too small, as it often is when ``p >= n``. The error gives the
        smallest feasible value.

    Examples
    --------
    In an autoregression, each variable depends directly on its two neighbours alone.

    >>> import numpy as np
    >>> from hdlib import CLIME
    >>> from hdlib.simulation import gaussian_design
    >>> X = gaussian_design(np.random.default_rng(0), 2000, 4, rho=0.5)
    >>> np.sign(CLIME(gamma=0.1).fit(X).precision_).astype(int)
    array([[ 1, -1,  0,  0],
           [-1,  1, -1,  0],
           [ 0, -1,  1, -1],
           [ 0,  0, -1,  1]])
    """

    gamma: float | None = None
    _: KW_ONLY
    ridge: float | None = None
    standardize: bool = True
    cv: Any = None
    rule: str = "min"
    n_jobs: int | None = None
    random_state: Any = 0

    @all_or_nothing
    def fit(self, X: ArrayLike, y: None = None, *, groups: ArrayLike | None = None) -> Self:
        """Estimate the precision matrix of the rows of ``X``; ``y`` is ignored.

        Cross-validation never splits one of the ``groups``, which are labels of the rows.
        """
        check_rule(self.rule)
        check_jobs(self.n_jobs)
        design = check_design(X, self)
        require_aligned(X, groups=groups)
        n, p = design.shape
        require_memory(_MATRICES_HELD * p**2, f"CLIME on {p:,} variables")
        if n == 1:
            raise ValueError("A covariance cannot be estimated from 1 sample.")
        Z, means, scales = standardise_columns(design, centre=True, scale=self.standardize)
        if (constant := variable_index(self)[~Z.any(axis=0)]).size:
            raise ValueError(
                f"X has constant columns, whose precision is infinite: "
                f"{', '.join(map(str, constant[:5]))}. Drop them."
            )
        self.__dict__.pop("cv_", None)
        ridge = 0.0 if self.ridge is None else check_non_negative(self.ridge, "ridge")
        if self.gamma is None:
            folds = make_folds(
                self.cv, n, self.random_state, None, check_labels(groups, n, "groups")
            )
            if self.cv is None and p >= _MANY_VARIABLES:
                entries = p * np.cumsum([len(test) for _, test in folds])
                folds = folds[: max(int(entries.searchsorted(_ENOUGH_ENTRIES)) + 1, 2)]
            ridge, curve = self._tune(design, folds, ridge, float(np.mean(Z**2)))
            self.cv_, (columns, certificate) = fit_chosen(
                curve, self.rule, lambda gamma: InverseColumns(_covariance(Z, ridge)).advance(gamma)
            )
            gamma = self.cv_.chosen(self.rule)
        else:
            gamma = check_non_negative(self.gamma, "gamma")
            columns, certificate = InverseColumns(_covariance(Z, ridge)).advance(gamma)
        columns /= scales
        columns /= scales[:, None]
        self.columns_, self.precision_ = columns, _symmetrise(columns)
        self.location_, self._scales, self._rows = means, scales, Z
        self.gamma_, self.ridge_, self.certificate_ = gamma, ridge, certificate
        return self

    def score(self, X: ArrayLike, y: None = None) -> float:
        r"""Return minus the loss :math:`\mathrm{tr}(\Theta \hat\Sigma \Theta / 2 - \Theta) / p`.

        Here :math:`\Theta` is ``precision_`` and :math:`\hat\Sigma` the second moment of ``X``,
        both centred and scaled as in ``fit``. The true precision matrix minimises the expected loss
        which, unlike the likelihood, is defined whether or not :math:`\Theta` is positive definite.
        On standardised data, treating the variables as independent scores about one half.
        """
        check_is_fitted(self, "precision_")
        Z = (check_design(X, self, reset=False) - self.location_) / self._scales
        return -float(_row_losses(self.precision_ * np.outer(self._scales, self._scales), Z).mean())

    def summary(self, fdr: float | None = 0.15) -> pd.DataFrame:
        """Return the edges that the data support, strongest first, headed by gamma and the ridge.

        Cross-validation tunes for estimation, and leaves many small non-zero entries that are not
        edges. So each non-zero pair is tested as `DebiasedLasso` would test it, and Benjamini and
        Hochberg's rule is applied over all :math:`p(p-1)/2` pairs. The expected share of false
        edges is then about ``fdr`` or less, if the graph is sparse. ``fdr=None`` lists every
        non-zero entry, untested.

        The partial correlation is NaN where a diagonal entry of ``precision_`` is not positive.
        """
        check_is_fitted(self, "precision_")
        edges = edge_table(self.precision_, self._rows, variable_index(self), fdr)
        return edges.rename_axis(columns=f"gamma={self.gamma_:.3g}, ridge={self.ridge_:.3g}")

    def _tune(
        self, X: Floats, folds: list[Fold], ridge: float, mean_variance: float
    ) -> tuple[float, CrossValidation]:
        """Return the ridge with the lowest held-out loss, and its curve."""
        n, p = X.shape
        held = _MATRICES_HELD * min(len(folds), MOST_KEPT) * p**2
        require_memory(held, f"Cross-validating CLIME on {p:,} variables")
        curves = {ridge: self._cross_validate(X, folds, ridge)}
        if self.ridge is None:
            splits = (standardise_fold(X, *fold, scale=self.standardize) for fold in folds)
            independence = np.concatenate(
                [_row_losses(np.diag(1 / Z.var(axis=0)), test) for Z, test in splits]
            ).mean()
            wide = any(len(train) <= p for train, _ in folds)
            if wide or _lowest(curves[ridge]) >= independence:
                ridge = float(mean_variance * np.sqrt(np.log(p) / n))
                curves[ridge] = self._cross_validate(X, folds, ridge)
        ridge = min(curves, key=lambda value: _lowest(curves[value]))
        if (curve := curves[ridge]) is None:
            raise ValueError("No gamma is feasible in every fold. Standardise, or add a ridge.")
        return ridge, curve

    def _cross_validate(self, X: Floats, folds: list[Fold], ridge: float) -> CrossValidation | None:
        grid = _GRID[::2] if ridge else _GRID  # a ridge flattens the curve
        step = 1 if len(folds) <= MOST_KEPT else 8

        def start(fold: Fold) -> FoldFits:
            Z, test = standardise_fold(X, *fold, scale=self.standardize)
            solver = InverseColumns(_covariance(Z, ridge))

            def fits(places: slice) -> HeldOut:
                # Symmetrising puts bumps in the curve, so the columns' loss decides when to stop.
                losses, scores = [], []
                for gamma in grid[places]:
                    columns, _ = solver.advance(gamma)
                    losses.append(_row_losses(columns, test))
                    scores.append(_row_losses(_symmetrise(columns), test).mean())
                return HeldOut(np.array(losses), np.array(scores))

            return fits

        stop = partial(_has_turned, noise=1 / np.sqrt(len(folds[0][0])))
        try:
            ends = [*range(step, len(grid), step), len(grid)]
            return cross_validate("gamma", grid, ends, folds, start, stop, n_jobs=self.n_jobs)
        except TOO_SMALL:
            return None


def _has_turned(trace: Trace, noise: float) -> bool:
    """Tell whether the held-out loss is rising, or has levelled off for good."""
    mean = trace.mean
    level = len(mean) > 1 and mean[-2] - mean[-1] < 0.01 * abs(mean[-1])
    # Above the sampling error of a correlation, weak edges may yet end a plateau.
    return bool(np.argmin(mean) < len(mean) - 2 or (level and trace.curve.values[-1] < noise))


def _lowest(curve: CrossValidation | None) -> float:
    return np.inf if curve is None else float(curve.mean.min())


def _covariance(Z: Floats, ridge: float) -> Floats:
    S = Z.T @ Z
    S /= len(Z)
    S[np.diag_indices_from(S)] += ridge
    return S


def _symmetrise(columns: Floats) -> Floats:
    """Keep the smaller of each pair of entries, and the upper one if they are equal in size."""
    rows, others = np.nonzero(columns)
    i, j = rows[rows <= others], others[rows <= others]
    upper, lower = columns[i, j], columns[j, i]
    symmetric = np.zeros(columns.shape)
    symmetric[i, j] = symmetric[j, i] = np.where(np.abs(upper) <= np.abs(lower), upper, lower)
    return symmetric


def _row_losses(precision: Floats, Z: Floats) -> Floats:
    return (np.sum((Z @ precision) ** 2, axis=1) / 2 - np.trace(precision)) / len(precision)
