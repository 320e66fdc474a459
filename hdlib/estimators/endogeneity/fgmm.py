"""Selection when some of the inactive covariates are correlated with the error."""

from dataclasses import KW_ONLY, dataclass
from typing import Self

from numpy.typing import ArrayLike
from scipy import stats

from hdlib._types import Floats
from hdlib.estimators._core.base import LinearRegressor
from hdlib.estimators._core.input import (
    all_or_nothing,
    check_data,
    check_flag,
    check_non_negative,
)
from hdlib.estimators._core.standardise import standardise
from hdlib.solvers.fgmm.hansen import hansen_statistic, moment_contributions, standardised_squares
from hdlib.solvers.fgmm.search import focused_search
from hdlib.solvers.penalties import SCADPenalty


@dataclass(frozen=True)
class OverIdentification:
    """The result of Hansen's test.

    Attributes
    ----------
    statistic : float
        Hansen's :math:`J`.
    df : int
        The number of squares that add a condition. That of a binary column adds none.
    pvalue : float
        The chi-square tail probability, or NaN if there is nothing to test.
    """

    statistic: float
    df: int
    pvalue: float


def overidentification_test(
    X: ArrayLike, y: ArrayLike, *, fit_intercept: bool = True
) -> OverIdentification:
    r"""Test whether one error can be uncorrelated with a few columns and with their squares.

    Let :math:`e` be the least-squares residual of ``y`` on ``X``, let :math:`h_i` be row
    :math:`i` of the residuals of the squared columns on ``X``, and put :math:`g = \sum_i e_i h_i`.
    Hansen's statistic is

    .. math:: J = g^\top \Bigl(\sum_i e_i^2 h_i h_i^\top\Bigr)^{-1} g.

    If the conditions hold it is approximately chi-square, whether or not the error's variance is
    constant. Passing does not show that the columns are the right ones: when they are jointly
    Gaussian with ``y``, any choice passes.

    Parameters
    ----------
    X : array_like of shape (n, k)
        The columns of the model alone, fewer than half as many as there are rows.
    y : array_like of shape (n,)
        The response.
    fit_intercept : bool
        Whether the model has an intercept.

    Examples
    --------
    >>> import numpy as np
    >>> from hdlib import overidentification_test
    >>> noise = np.random.default_rng(0).standard_normal(500)
    >>> overidentification_test(np.exp(noise / 2)[:, None], noise).pvalue < 0.05
    True
    """
    design, response = check_data(X, y)
    n, k = design.shape
    if 2 * k + check_flag(fit_intercept, "fit_intercept") >= n:
        raise ValueError(
            f"Testing {k} columns and their squares needs more than {2 * k + fit_intercept} rows, "
            f"but there are {n}. Pass only the selected columns."
        )
    data = standardise(design, response, centre=fit_intercept, scale=True)
    squares = standardised_squares(data.X, fit_intercept)
    return _hansen_test(moment_contributions(data.X, data.y, squares))


def _hansen_test(contributions: Floats) -> OverIdentification:
    statistic, df = hansen_statistic(contributions)
    return OverIdentification(statistic, df, float(stats.chi2.sf(statistic, df)))


@dataclass(eq=False, repr=False)
class FGMM(LinearRegressor):
    r"""The focused generalised method of moments, which asks nothing of unselected variables.

    With :math:`r = y - b_0 - Xb`, standardised columns :math:`X_j` and their standardised squares
    :math:`H_j`, the criterion of Fan and Liao (2014) is, in our scaling,

    .. math:: Q(b) = \sum_{j : b_j \ne 0} \bigl[(X_j^\top r / n)^2 + (H_j^\top r / n)^2\bigr]
              + 2 \sum_j P_{\lambda / 2}(|b_j|),

    where :math:`P` is the penalty of `SCAD`. Its global minimum is the useless :math:`Q(0) = 0`,
    so the estimate is defined by a search, which is ours and not that paper's:

    1. Fit a lightly penalised Lasso, and keep the standardised coefficients above ``lam``.
    2. Descend :math:`Q` from the unpenalised fit on those columns.
    3. If the squared moment of a selected variable is rejected, remove the worst and repeat 2.

    An endogenous variable is thus removed if its Lasso coefficient is small, as when many share
    the error, or if its relation to the error is curved. One that is neither stays. Active
    variables with small or markedly curved effects are removed too, so under exogeneity prefer
    `SCAD`. The columns are always standardised, to make the moments comparable.

    Parameters
    ----------
    lam : float or None
        The cut and the penalty, in the units of ``y``. ``None`` looks for a cut between one and
        two times :math:`\hat\sigma \sqrt{2 \log \max(n, p) / n}`, where :math:`\hat\sigma` is the
        noise left by the columns above it, in the widest gap between the Lasso's coefficients. If
        the Lasso has shrunk them all below that, as it does among correlated columns, the cut may
        go down to half of it, and the extended BIC decides how far.
        Cross-validation would not do: endogenous variables help to predict.
    a : float
        The shape of the penalty, greater than 2.
    alpha : float
        The level of step 3, shared among the selected variables. Zero omits the step.
    squares : bool
        False omits the :math:`H_j` from :math:`Q`, and step 3, to show what they contribute.
    fit_intercept : bool
        Whether to fit an intercept, by centring.

    Attributes
    ----------
    coef_, intercept_ : ndarray of shape (p,), float
        The fit, in the units of the data.
    lam_ : float
        The penalty used.
    rejected_ : ndarray
        The numbers of the columns removed by step 3, in order.
    overidentification_ : OverIdentification
        `overidentification_test` on the selected columns. It takes no account of their selection,
        and step 3 makes it lenient.
    certificate_ : Certificate
        :math:`Q` is stationary in the selected coefficients. Nothing is claimed of other supports.

    Examples
    --------
    All but the first two columns contain the error.

    >>> import numpy as np
    >>> from hdlib import FGMM
    >>> rng = np.random.default_rng(0)
    >>> X, noise = rng.standard_normal((200, 50)), rng.standard_normal(200)
    >>> X[:, 2:] = (X[:, 2:] + 5) * (1 + noise[:, None])
    >>> FGMM().fit(X, 3 * X[:, 0] - 2 * X[:, 1] + noise).summary().index.tolist()
    [0, 1]
    """

    lam: float | None = None
    a: float = 3.7
    _: KW_ONLY
    alpha: float = 0.01
    squares: bool = True
    fit_intercept: bool = True

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Select variables and estimate their coefficients."""
        penalty = SCADPenalty(check_non_negative(self.a, "a"))
        if check_non_negative(self.alpha, "alpha") >= 1:
            raise ValueError(f"alpha must be less than 1, but it is {self.alpha!r}.")
        lam = None if self.lam is None else check_non_negative(self.lam, "lam")
        check_flag(self.squares, "squares")
        design, response = check_data(X, y, self)
        data = standardise(design, response, centre=self.fit_intercept, scale=True)
        found = focused_search(
            data.X, data.y, lam, penalty,
            alpha=self.alpha, use_squares=self.squares, centred=self.fit_intercept,
        )  # fmt: skip
        self._store(data, found.fit)
        self.lam_, self.rejected_ = float(found.fit.values[0]), found.rejected
        self.overidentification_ = _hansen_test(found.contributions)
        return self
