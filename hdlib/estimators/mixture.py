"""A mixture of linear regressions, for a sample drawn from several unlabelled groups."""

import warnings
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from hdlib._types import Floats
from hdlib.estimators._core.base import Regressor
from hdlib.estimators._core.input import (
    all_or_nothing,
    check_count,
    check_data,
    check_design,
    check_flag,
    check_non_negative,
    check_response,
)
from hdlib.estimators._core.labels import require_aligned, variable_index
from hdlib.estimators._core.standardise import standardise
from hdlib.solvers.certificate import CertificationError
from hdlib.solvers.mixture.em import Problem, bayes_rule
from hdlib.solvers.mixture.outliers import spoiled, wild_rows
from hdlib.solvers.mixture.sizes import choose_mixture

# Near an exact fit sigma is of the order of lam, and the Lasso steps see the product of the two.
_LEAST_LAM = 1e-4


@dataclass(eq=False, repr=False)
class MixtureRegression(Regressor):
    r"""A mixture of Gaussian linear regressions, fitted by EM from several starts.

    An observation belongs to group :math:`g` with probability :math:`\pi_g`, whatever its
    covariates, and then :math:`y \sim N(a_g + x^\top b_g, \sigma_g^2)`. With :math:`L_n` the mean
    negative log-likelihood, EM lowers

    .. math:: 2 L_n + \lambda \sum_{g=1}^k \|b_g\|_1 / \sigma_g
        \quad\text{subject to}\quad \sigma_g \ge c\, \sigma_h \text{ for all } g, h.

    The problem is not convex: the fit is the best stationary point found, and need not be the
    global optimum. Starts that leave a group with fewer than two observations for each of its
    coefficients and its :math:`\sigma_g` are discarded. So a lone wild response cannot form a
    group. It widens the group nearest to it; if it blurs them all, or hides a group that BIC would
    otherwise prefer by more than 10, ``fit`` leaves its row out, and names it in a warning.

    A group is whatever makes the residuals look Gaussian. Skewed or heavy-tailed noise round a
    single line also produces several groups, with much the same slopes but different intercepts or
    sigmas. So compare the groups' slopes before reading them as distinct populations.

    Parameters
    ----------
    k : int or sequence of int, optional
        The number of groups, or the numbers among which BIC chooses. By default 1, 2, ... are
        tried until two in a row fail to lower BIC.
    lam : float or "auto", default "auto"
        The penalty :math:`\lambda`, which does not depend on the units of ``y``. ``"auto"`` is no
        penalty if ``n >= 10 * (p + 2)``. With more columns than that, penalised EM steps propose
        columns for each group, BIC decides which stay, and those are refitted with no penalty.
    min_sigma_ratio : float, default 0.1
        The bound :math:`c`, in (0, 1], which stops a variance from collapsing. Lower it if the
        fitted ``sigmas_`` reach it and you believe that they differ more; 1 makes them equal.
        No :math:`\sigma_g` goes below 1e-9 times the spread of ``y``.
    n_starts : int, default 10
        The number of starting points for each number of groups.
    fit_intercept : bool, default True
        Whether each group has an unpenalised intercept.
    standardize : bool, default True
        Whether the penalty applies to the coefficients of columns scaled to mean square one.
    random_state : int, Generator, RandomState or None, default 0
        Seeds the starting points.

    Attributes
    ----------
    k_ : int
        The number of groups. They are numbered from 0, the largest first.
    shares_, intercept_, sigmas_ : ndarray of shape (k,)
        The :math:`\pi_g`, :math:`a_g` and :math:`\sigma_g`.
    coef_ : ndarray of shape (k, p)
        The :math:`b_g`. With no penalty, a column that depends on earlier ones gets zero.
    outliers_ : ndarray
        The numbers of the rows that were left out, usually none. The fit concerns the others.
    lam_ : float
        The penalty in the final fit, which is zero for ``"auto"``.
    log_likelihood_ : float
        The log-likelihood of the sample, without the penalty.
    bic_ : pandas.Series
        For each number of groups that could be fitted, minus twice the log-likelihood plus
        ``log(n)`` for each non-zero parameter. A group with ``d`` parameters and ``m`` expected
        members adds ``2 d (d + 1) / (m - d - 1)``, which matters only if it is small. Where columns
        are selected, each slope adds ``2 log(p)``. Only the chosen fit is run to full precision.
    certificate_ : Certificate
        How little one more EM step changes the memberships and, relatively, the sigmas.

    Examples
    --------
    >>> from hdlib import MixtureRegression
    >>> from hdlib.datasets import load_tone
    >>> tone = load_tone()
    >>> model = MixtureRegression(k=2).fit(tone.X, tone.y)
    >>> round(model.log_likelihood_, 3)
    141.198
    >>> model.coef_.round(2).tolist()
    [[0.04], [0.99]]
    """

    k: int | ArrayLike | None = None
    _: KW_ONLY
    lam: float | str = "auto"
    min_sigma_ratio: float = 0.1
    n_starts: int = 10
    fit_intercept: bool = True
    standardize: bool = True
    random_state: Any = 0

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the mixture, choosing the number of groups by BIC unless ``k`` is one number."""
        design, response = check_data(X, y, self)
        self._fit(design, response)
        self.outliers_ = np.empty(0, dtype=np.intp)
        wild = wild_rows(response - (design @ self.coef_.T + self.intercept_).T)
        if not wild.size:
            return self
        try:
            rest = clone(self)._fit(np.delete(design, wild, axis=0), np.delete(response, wild))
        except (ValueError, CertificationError):
            return self  # the other rows show no better fit
        if spoiled(self.sigmas_, rest.sigmas_, rest.bic_.to_dict()):
            warnings.warn(
                f"y has wild values, in rows {wild[:10].tolist()}, too few to form a group. With "
                f"them, k = {self.k_} and the smallest sigma is {self.sigmas_.min():.3g}; without "
                f"them, k = {rest.k_} and it is {rest.sigmas_.min():.3g}. The fit leaves them out, "
                "and outliers_ lists them.",
                stacklevel=3,
            )
            self.__dict__.update(vars(rest), **self.get_params(), outliers_=wild)
        return self

    def _fit(self, design: Floats, response: Floats) -> Self:
        n, p = design.shape
        lam = None if self.lam == "auto" else check_non_negative(self.lam, 'lam, unless "auto",')
        ratio = check_non_negative(self.min_sigma_ratio, "min_sigma_ratio")
        if not 0 < ratio <= 1:
            raise ValueError(f"min_sigma_ratio must lie in (0, 1], but it is {ratio!r}.")
        given = [] if self.k is None else np.ravel(self.k).tolist() or [self.k]
        sizes = {check_count(k, "k") for k in given}
        n_starts, rng = check_count(self.n_starts, "n_starts"), _random_state(self.random_state)
        if n == 1:
            raise ValueError("A variance cannot be estimated from 1 sample.")
        # Without a penalty, scaling changes no fit.
        scale = check_flag(self.standardize, "standardize") or not lam
        data = standardise(design, response, centre=self.fit_intercept, scale=scale)
        wide = p + self.fit_intercept >= n
        if wide and lam is not None and lam <= _LEAST_LAM * np.median(data.X.std(axis=0)):
            raise ValueError(
                f"With lam={lam:g}, {p} columns can fit {n} observations exactly, so the "
                'likelihood has no maximum within reach. Use a larger lam, or lam="auto".'
            )
        unit = float(np.sqrt(np.mean(data.y**2))) or abs(data.y_mean) or 1.0
        first = int(self.fit_intercept)
        columns = np.ones((n, first + p), order="F")
        columns[:, first:] = data.X
        problem = Problem(columns, data.y / unit, ratio)
        choice = choose_mixture(problem, sizes, lam, bool(first), n_starts, rng)
        fit, self.certificate_ = choice.fit, choice.certificate
        self.k_ = len(fit.shares)

        order = np.argsort(-fit.shares, kind="stable")
        coefs = unit * fit.coefs[order]
        self.shares_, self.sigmas_ = fit.shares[order], unit * fit.sigmas[order]
        self.coef_ = coefs[:, first:] / data.x_scales
        self.intercept_ = data.y_mean + coefs[:, :first].sum(axis=1) - self.coef_ @ data.x_means
        self.lam_ = lam or 0.0
        self.log_likelihood_ = float(fit.log_likelihood - n * np.log(unit))
        self.bic_ = pd.Series(choice.bics, name="BIC").rename_axis("k") + 2 * n * np.log(unit)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Return the mean response, averaged over the groups: ``X`` does not reveal the group."""
        return self.predict_groups(X) @ self.shares_

    def predict_groups(self, X: ArrayLike) -> Floats:
        """Return the mean response of each row in each group, with shape ``(n, k)``."""
        check_is_fitted(self, "coef_")
        return check_design(X, self, reset=False) @ self.coef_.T + self.intercept_

    def memberships(self, X: ArrayLike, y: ArrayLike) -> Floats:
        """Return each observation's probability of each group, with shape ``(n, k)``."""
        return self._bayes_rule(X, y)[0].T

    def log_density(self, X: ArrayLike, y: ArrayLike) -> Floats:
        """Return the log density of each response.

        Compare mixtures by its mean on new data. ``score`` is the R² of `predict`, which does not
        reward finding the groups.
        """
        return self._bayes_rule(X, y)[1]

    def summary(self) -> pd.DataFrame:
        """Return a column for each group: its share, sigma, intercept and selected slopes."""
        check_is_fitted(self, "coef_")
        used = np.flatnonzero(self.coef_.any(axis=0))
        return pd.DataFrame(
            np.vstack([self.shares_, self.sigmas_, self.intercept_, self.coef_.T[used]]),
            index=["(share)", "(sigma)", "(intercept)", *variable_index(self)[used]],
        ).rename_axis(columns="group")

    def _bayes_rule(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        means = self.predict_groups(X)
        require_aligned(X, y=y)
        residuals = np.ascontiguousarray(check_response(y, len(means)) - means.T)
        return bayes_rule(self.shares_, self.sigmas_, residuals)


def _random_state(seed: Any) -> np.random.RandomState:
    if isinstance(seed, np.random.Generator):
        return np.random.RandomState(seed.bit_generator)
    return check_random_state(seed)
