"""Confidence intervals and p-values for the coefficients of a wide linear model."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special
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
)
from hdlib.estimators._core.labels import column_positions, variable_index
from hdlib.estimators._core.standardise import standardise
from hdlib.solvers.inference.coefficients import infer_coefficients
from hdlib.solvers.inference.start import LinearProblem
from hdlib.theory.calibration import miss_probability
from hdlib.theory.testing import holm


@dataclass(eq=False, repr=False)
class DebiasedLasso(Regressor):
    r"""An interval and a p-value for each coefficient, also when :math:`p > n`.

    The default removes the Lasso's bias by *double selection* (Belloni, Chernozhukov and Hansen,
    2014). For each column :math:`j`:

    1. Select the columns that predict :math:`y`, by the scaled Lasso, and keep those whose t
       statistics in a refit exceed :math:`\Phi^{-1}(1 - 1/(2p))`.
    2. Select the columns that predict :math:`X_j`, by its *nodewise* Lasso on the others.
    3. Regress :math:`y` on :math:`X_j` and both selections. With :math:`z_j` the least-squares
       residual of :math:`X_j` on these controls, the estimate is

       .. math:: \tilde\beta_j = a_j^\top y, \qquad a_j = z_j / \|z_j\|_2^2 .

    With at least twice as many rows as columns nothing needs selecting, and every other column is
    a control. With :math:`e_i` and :math:`h_i` the residuals and leverages of step 3, a sandwich
    variance (HC3, less its bias under equal variances) is :math:`r` times the classical
    :math:`\hat\sigma^2 \|a_j\|_2^2`, where

    .. math:: r = 1 + \sum_i \frac{a_{ij}^2}{\|a_j\|_2^2}\,
              \frac{e_i^2 / \hat\sigma^2 - (1 - h_i)}{(1 - h_i)^2}.

    The variance used is the classical one times :math:`\max(1, r)^{1 + 1/\sqrt{2m}}`. The power is
    a small-sample allowance, in which :math:`m = \|a_j\|_2^4 / \|a_j\|_4^4` counts the rows that
    carry the estimate. As :math:`r` grows, the degrees of freedom of Student's law fall from those
    of the residuals to Satterthwaite's.

    That law is too light in the tail when a column is rarely non-zero and the noise is skewed. So a
    p-value below 0.1 is checked against the saddlepoint approximation to resampling the residuals
    of :math:`y` on the controls, and the larger is reported. An interval includes zero whenever
    that p-value does not reject it.

    The rows must be independent, and the model linear and sparse. The noise may be skewed, and its
    variance may differ between rows. Error rates are approximate: ``docs/calibration.md`` has
    measurements. Fewer than :math:`10 \log p` rows are too few to pick out several confounders, so
    a column that the others predict then gets :math:`2n/5` controls, at a cost in power. With a
    few dozen rows and a thousand columns, confounders can escape even those, and the test then
    rejects too often.

    A column that is constant, duplicated, or found to be a combination of a few others has no
    coefficient of its own. It gets an infinite standard error and the p-value 1.

    Parameters
    ----------
    lam : float or None
        The penalty of the `Lasso` of ``y``. ``None`` takes the scaled Lasso's: the root mean square
        of its own residual, times :math:`2 \Phi^{-1}(1 - 1/(2p)) / \sqrt n`.
    targets : column name or number, a list of them, or None
        The columns to make inferences about; the rest serve only as controls. ``None`` means all.
        The time is about proportional to the number of targets.
    node_lam : float or None
        The penalty of the nodewise regressions, which always use standardised columns, per unit
        of what the ``neighbours`` leave unexplained. Zero means least squares throughout, and needs
        :math:`p < n`. ``None`` tunes each: it takes :math:`2 \Phi^{-1}(1 - 1/(2p)) / \sqrt n` times
        the noise left by a refit, and goes lower if that reduces :math:`n \log \mathrm{RSS}` plus
        3.5 for each selected column, or if the rows are few. With ``refit=False``, ``None`` is
        :math:`\sqrt{\log(p) / n}`.
    neighbours : int
        This many columns, those most correlated with column :math:`j`, go unpenalised in its
        nodewise regression, and so are always controlled for.
    refit : bool
        False gives the classical debiased Lasso (Zhang and Zhang, 2014; van de Geer et al., 2014).
        It corrects the Lasso :math:`\hat\beta` to :math:`\hat\beta_j + a_j^\top (y - X\hat\beta)`,
        where :math:`a_j = z_j / (z_j^\top X_j)` and :math:`z_j` is the nodewise Lasso's residual,
        with standard error :math:`\hat\sigma \|a_j\|_2`. It is there for study: at usual sizes its
        intervals cover much less often than they claim.
    sigma : float or None
        The standard deviation of the noise, if that is known to be Gaussian with one variance.
        The standard error is then :math:`\sigma \|a_j\|_2`, and the law is the normal.
    confidence : float
        The level of each interval, taken one at a time.
    fit_intercept, standardize : bool
        As for `Lasso`.

    Attributes
    ----------
    targets_ : ndarray of shape (m,)
        The numbers of the target columns, by default all ``p``. The next attributes follow them.
    coef_, standard_errors_, degrees_of_freedom_ : ndarray of shape (m,)
        The estimates and their standard errors, in the units of the data, and Student's law.
    intervals_ : ndarray of shape (m, 2)
        Lower and upper confidence limits.
    p_values_, adjusted_p_values_ : ndarray of shape (m,)
        Two-sided p-values for a zero coefficient, and Holm's adjustment of them over the targets.
    directions_ : ndarray of shape (n, m)
        The :math:`a_j`, in the units of the data.
    controls_ : list of m ndarrays
        The numbers of each target's controls; with ``refit=False``, of its nodewise selection.
    initial_coef_, intercept_ : ndarray of shape (p,), float
        Least squares on the Lasso's selection, or with ``refit=False`` the Lasso. `predict` uses
        this, since the errors of ``coef_`` add up over all columns.
    sigma_ : float
        The noise level: as given, or from least squares on the Lasso's selection.
    lam_, node_lam_ : float
        The penalties used; where the nodewise ones were tuned, their median.
    certificate_ : Certificate
        The largest duality gap of the ``m + 1`` regressions, each over its response's mean square.
        It certifies the computation, not the coverage.

    Examples
    --------
    >>> import numpy as np
    >>> from hdlib import DebiasedLasso
    >>> rng = np.random.default_rng(0)
    >>> X = rng.standard_normal((100, 300))
    >>> y = 2 * X[:, 0] - X[:, 1] + rng.standard_normal(100)
    >>> table = DebiasedLasso().fit(X, y).summary()
    >>> table.index[:2].tolist()  # the most significant
    [0, 1]
    >>> table.columns.tolist()
    ['coefficient', 'standard_error', 'lower', 'upper', 'p_value', 'adjusted_p_value']

    This treatment has no effect, but shares two causes with ``y``.

    >>> X[:, 2] += X[:, 0] - X[:, 1]
    >>> lower, upper = DebiasedLasso(targets=2).fit(X, y).intervals_[0]
    >>> bool(lower < 0 < upper)
    True
    """

    lam: float | None = None
    _: KW_ONLY
    targets: Any = None
    node_lam: float | None = None
    neighbours: int = 0
    refit: bool = True
    sigma: float | None = None
    confidence: float = 0.95
    fit_intercept: bool = True
    standardize: bool = True

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Select the controls of each target, and estimate and test its coefficient."""
        design, response = check_data(X, y, self)
        n, p = design.shape
        miss, neighbours = miss_probability(self.confidence), self._check_options(n, p)
        targets = column_positions(self.targets, variable_index(self), "targets")
        data = standardise(design, response, centre=self.fit_intercept, scale=self.standardize)
        problem = LinearProblem(data.X, data.y, bool(self.fit_intercept), self.sigma)
        fit = infer_coefficients(problem, targets, self.lam, self.node_lam, neighbours, self.refit)

        coef, errors, freedom, p_values, directions = map(
            np.array, zip(*fit.estimates, strict=True)
        )
        scales = data.x_scales[targets]
        self.coef_, self.standard_errors_ = coef / scales, errors / scales
        reach = -special.stdtrit(freedom, miss / 2) * self.standard_errors_
        lower, upper = self.coef_ - reach, self.coef_ + reach
        zero_or_estimate = np.where(p_values > miss, 0.0, self.coef_)
        self.intervals_ = np.column_stack(
            [np.minimum(lower, zero_or_estimate), np.maximum(upper, zero_or_estimate)]
        )
        self.p_values_, self.adjusted_p_values_ = p_values, holm(p_values)
        self.targets_, self.degrees_of_freedom_, self.controls_ = targets, freedom, fit.controls
        self.directions_ = np.divide(directions.T, scales, out=directions.T)
        self.initial_coef_ = fit.initial / data.x_scales
        self.intercept_ = float(data.y_mean - data.x_means @ self.initial_coef_)
        self.sigma_, self.lam_, self.node_lam_ = fit.sigma, fit.lam, fit.node_lam
        self.certificate_ = fit.certificate
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Return the sparse fit's predictions, ``intercept_ + X @ initial_coef_``."""
        check_is_fitted(self, "coef_")
        return check_design(X, self, reset=False) @ self.initial_coef_ + self.intercept_

    def summary(self) -> pd.DataFrame:
        """Return every target's estimate, interval and p-values, the most significant first."""
        check_is_fitted(self, "coef_")
        table = {
            "coefficient": self.coef_,
            "standard_error": self.standard_errors_,
            "lower": self.intervals_[:, 0],
            "upper": self.intervals_[:, 1],
            "p_value": self.p_values_,
            "adjusted_p_value": self.adjusted_p_values_,
        }
        index = variable_index(self)[self.targets_]
        return pd.DataFrame(table, index).sort_values("p_value", kind="stable")

    def _check_options(self, n: int, p: int) -> int:
        """Refuse impossible options, and return the number of neighbours."""
        for name in ("lam", "node_lam", "sigma"):
            if getattr(self, name) is not None:
                check_non_negative(getattr(self, name), name)
        for name in ("refit", "fit_intercept"):
            check_flag(getattr(self, name), name)
        if self.sigma == 0:
            raise ValueError("sigma must be positive, or None to estimate it.")
        if n < 3:
            raise ValueError(f"Inference needs at least 3 rows, but X has {n} sample(s).")
        if self.node_lam == 0 and p + self.fit_intercept > n:
            raise ValueError("node_lam=0 is least squares, which needs more rows than columns.")
        return check_count(self.neighbours, "neighbours", least=0)
