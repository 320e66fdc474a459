"""A sparse covariance matrix, or a few factors plus a sparse one."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.linalg import lapack
from sklearn.utils.validation import check_is_fitted

from hdlib._types import Floats
from hdlib.estimators._core.base import Estimator
from hdlib.estimators._core.curve import check_rule
from hdlib.estimators._core.folds import Fold, make_folds
from hdlib.estimators._core.input import (
    all_or_nothing,
    check_count,
    check_design,
    check_non_negative,
)
from hdlib.estimators._core.labels import variable_index
from hdlib.estimators._core.sample import check_labels
from hdlib.estimators._core.standardise import standardise_columns, standardise_fold
from hdlib.estimators._core.tuning import (
    FoldFits,
    HeldOut,
    check_jobs,
    cross_validate,
    fit_chosen,
)
from hdlib.solvers.certificate import NoSolutionError
from hdlib.solvers.covariance import FactorSplit
from hdlib.solvers.limits import require_memory

_GRID = np.geomspace(1, 0.005, 32)  # as shares of the largest entry that can be thresholded
_MATRICES_HELD = 7  # p × p matrices alive at once
_SINGULAR = 1e-10


@dataclass(eq=False, repr=False)
class ThresholdedCovariance(Estimator):
    r"""The sparsest covariance matrix that is close to the sample's, entry by entry.

    Let :math:`\hat\Sigma` be the covariance matrix of the standardised columns (divisor ``n``),
    :math:`L` its part along the ``n_factors`` leading eigenvectors, and :math:`R = \hat\Sigma - L`.
    The estimate is :math:`L + M`, where :math:`M` has the diagonal of :math:`R` and solves

    .. math:: \min_M \sum_{j \ne k} |M_{jk}| \quad\text{subject to}\quad
              \max_{j \ne k} |M_{jk} - R_{jk}| \le \gamma .

    That is soft thresholding. With factors, it is the method of Fan, Liao and Mincheva (2013).

    Parameters
    ----------
    gamma : float or None
        The threshold. ``None`` chooses it by cross-validation on the loss that `score` describes,
        among the values that give a positive definite estimate. A given value need not give one.
    n_factors : int
        The number of principal components to leave unthresholded. Use a few when most pairs of
        variables are correlated, as share prices and genes are.
    standardize : bool
        Whether :math:`\hat\Sigma` is the correlation matrix. The columns are always centred.
    cv, rule, n_jobs, random_state
        As for `Lasso`.

    Attributes
    ----------
    covariance_ : ndarray of shape (p, p)
        The estimate, in the units of the data.
    loadings_ : ndarray of shape (p, n_factors)
        In the units of the data, :math:`L` is ``loadings_ @ loadings_.T``.
    location_ : ndarray of shape (p,)
        The column means.
    gamma_ : float
        The threshold used.
    certificate_ : Certificate
    cv_ : CrossValidation
        The held-out loss curve, if ``gamma`` was ``None``.

    Examples
    --------
    >>> import numpy as np
    >>> from hdlib import ThresholdedCovariance
    >>> X = np.random.default_rng(0).standard_normal((500, 4))
    >>> X[:, 1] += X[:, 0]
    >>> ThresholdedCovariance(gamma=0.2).fit(X).summary().index.tolist()
    [(0, 1)]
    """

    gamma: float | None = None
    _: KW_ONLY
    n_factors: int = 0
    standardize: bool = True
    cv: Any = 5
    rule: str = "min"
    n_jobs: int | None = None
    random_state: Any = 0

    @all_or_nothing
    def fit(self, X: ArrayLike, y: None = None, *, groups: ArrayLike | None = None) -> Self:
        """Estimate the covariance matrix of the rows of ``X``; ``y`` is ignored.

        Cross-validation never splits one of the ``groups``, which are labels of the rows.
        """
        check_rule(self.rule)
        check_jobs(self.n_jobs)
        design = check_design(X, self)
        n, p = design.shape
        if n == 1:
            raise ValueError("A covariance cannot be estimated from 1 sample.")
        if check_count(self.n_factors, "n_factors", least=0) >= min(n - 1, p):
            raise ValueError(
                f"n_factors must be below {min(n - 1, p)} for {n} rows of {p} columns."
            )
        require_memory(_MATRICES_HELD * p**2, f"The covariance of {p:,} variables")
        Z, means, scales = standardise_columns(design, centre=True, scale=self.standardize)
        split = FactorSplit(Z, self.n_factors)
        self.__dict__.pop("cv_", None)
        if self.gamma is None:
            labels = check_labels(groups, n, "groups")
            folds = make_folds(self.cv, n, self.random_state, None, labels)
            require_memory((_MATRICES_HELD + len(folds)) * p**2, f"Tuning on {p:,} variables")
            grid = _GRID * (split.largest_gamma() or 1.0)
            curve = cross_validate(
                "gamma", grid, range(4, len(grid) + 1, 4), folds,
                lambda fold: self._fold_fits(design, fold, grid),
                lambda trace: bool(trace.mean[-1] > trace.mean[-4:].min() > trace.mean.min()),
                n_jobs=self.n_jobs,
            )  # fmt: skip
            self.cv_, sparse = fit_chosen(curve, self.rule, lambda gamma: _definite(split, gamma))
            gamma = self.cv_.chosen(self.rule)
        else:
            gamma = check_non_negative(self.gamma, "gamma")
            sparse = split.sparsest(gamma)
        self.gamma_, self.certificate_ = gamma, split.certify(sparse, gamma)
        self.covariance_ = split.with_factors(sparse) * scales * scales[:, None]
        self.loadings_, self.location_ = split.loadings * scales[:, None], means
        self._scales, self._pairs = scales, np.nonzero(np.triu(sparse, 1))
        return self

    def score(self, X: ArrayLike, y: None = None) -> float:
        r"""Return minus the mean of :math:`(\|C\|_F^2 - 2 z^\top C z) / p` over the rows :math:`z`.

        Here :math:`C` is ``covariance_``, and both are scaled as in ``fit``. Up to a constant, the
        loss estimates the squared Frobenius error of :math:`C`, divided by :math:`p`.
        """
        check_is_fitted(self, "covariance_")
        Z = (check_design(X, self, reset=False) - self.location_) / self._scales
        return -float(
            _row_losses(self.covariance_ / self._scales / self._scales[:, None], Z).mean()
        )

    def summary(self) -> pd.DataFrame:
        """Return the pairs that survive the threshold, the most correlated first.

        The threshold serves the estimate's accuracy, and is no test: many pairs may be false.
        """
        check_is_fitted(self, "covariance_")
        (rows, columns), names = self._pairs, variable_index(self)
        entries, spreads = self.covariance_[rows, columns], np.sqrt(self.covariance_.diagonal())
        pairs = pd.DataFrame(
            {"covariance": entries, "correlation": entries / spreads[rows] / spreads[columns]},
            pd.MultiIndex.from_arrays([names[rows], names[columns]], names=["variable", "other"]),
        )
        return pairs.sort_values("correlation", key=abs, ascending=False, kind="stable")

    def _fold_fits(self, X: Floats, fold: Fold, grid: Floats) -> FoldFits:
        Z, held_out = standardise_fold(X, *fold, scale=self.standardize)
        split = FactorSplit(Z, self.n_factors)

        def fits(places: slice) -> HeldOut:
            estimates = (split.with_factors(split.sparsest(gamma)) for gamma in grid[places])
            return HeldOut(np.array([_row_losses(each, held_out) for each in estimates]))

        return fits


def _definite(split: FactorSplit, gamma: float) -> Floats:
    """Return the sparse part, unless the estimate is singular or worse on the varying columns."""
    sparse = split.sparsest(gamma)
    estimate = split.with_factors(sparse)
    diagonal = estimate.diagonal()
    np.fill_diagonal(estimate, np.where(diagonal > 0, (1 - _SINGULAR) * diagonal, 1.0))
    if lapack.dpotrf(estimate, overwrite_a=True)[1]:
        raise NoSolutionError("No gamma gives a positive definite estimate. Lower n_factors.")
    return sparse


def _row_losses(covariance: Floats, Z: Floats) -> Floats:
    fit = np.einsum("ij,ij->i", Z @ covariance, Z)
    return (np.vdot(covariance, covariance) - 2 * fit) / len(covariance)
