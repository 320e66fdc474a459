"""Cross-validation of a linear model: what a fold does, and when the search may stop.

Small tuning values cost by far the most, so the search stops once the held-out loss has clearly
turned up or levelled off. But it may fall again much later, when a pair of nearly equal columns
enters whose difference matters. So before stopping, the search asks how much is left to gain.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack, solve_triangular

from hdlib._types import Floats, Indices
from hdlib.estimators._core.curve import CrossValidation
from hdlib.estimators._core.folds import Fold
from hdlib.estimators._core.problem import ScaledProblem
from hdlib.estimators._core.tuning import MOST_KEPT, HeldOut, Trace, cross_validate
from hdlib.solvers.kinked_losses import KinkedLoss
from hdlib.solvers.losses import traits
from hdlib.solvers.problem import PathSolver
from hdlib.solvers.robust import clipped
from hdlib.solvers.solutions import Solutions

WINDOW = 0.65  # the curve is judged over a fall of the tuning value by this factor
COSTLY = 2e6  # rows times squared support: cheaper fits always go through the usual grid
_MOST_REGRESSED = 3000  # columns of a sparse design on which the residuals are ever regressed


@dataclass(frozen=True)
class Method:
    """What an estimator does with a fold.

    Attributes
    ----------
    prepare : callable
        Adapts the training problem, learning from its own rows alone.
    solver : callable
        Returns the `PathSolver` of the prepared problem.
    losses : callable
        From the held-out problem and the fits, the loss of each observation under each fit.
    scores : callable or None
        From the same, a number to minimise for each fit.
    """

    prepare: Callable[[ScaledProblem], ScaledProblem]
    solver: Callable[[ScaledProblem], PathSolver]
    losses: Callable[[ScaledProblem, Solutions], Floats]
    scores: Callable[[ScaledProblem, Solutions], Floats] | None = None


def tune(
    name: str,
    problem: ScaledProblem,
    solver: PathSolver,
    method: Method,
    folds: list[Fold],
    n_jobs: int | None,
) -> CrossValidation:
    """Cross-validate on the grid of ``solver``, which belongs to all the data."""
    grid, n = solver.grid(), problem.X.n
    # A wild response adds a constant to every held-out loss, and rounds the differences away.
    problem = clipped(problem)
    cheap = n * min(n, problem.X.p) ** 2 <= COSTLY
    in_small_steps = solver.costlier_below and not cheap and len(folds) <= MOST_KEPT
    return cross_validate(
        name, grid, _round_ends(grid, solver, in_small_steps), folds,
        lambda fold: _LinearFold(problem, fold, method, None if solver.own_grid else grid),
        lambda trace: _finished(trace, solver),
        sample_weight=problem.sample_weight, robust=traits(problem.loss).robust, n_jobs=n_jobs,
    )  # fmt: skip


@np.errstate(over="ignore")
def row_losses(problem: ScaledProblem, fits: Solutions) -> Floats:
    """Return twice the loss of each observation, with a row for each fit."""
    eta = fits.predictors(problem.X) + (0 if problem.offset is None else problem.offset)
    losses = problem.loss.value(eta.ravel(), np.tile(problem.y, len(eta)))
    # A held-out outlier can overflow an exponential; the cap keeps the curve finite.
    return np.minimum(2 * losses, 1e150).reshape(eta.shape)


def _round_ends(grid: Floats, solver: PathSolver, in_small_steps: bool) -> Iterator[int]:
    end = 0
    while end < len(grid):
        if end == 0 and not in_small_steps:
            end = solver.usual
        else:
            factor = WINDOW if in_small_steps or not solver.explorable else 0.11
            within = int(np.sum(grid > factor * grid[max(end - 1, 0)])) + 1
            end = min(within, solver.usual) if end < solver.usual else within
        yield (end := min(end, len(grid)))


def _finished(trace: Trace, solver: PathSolver) -> bool:
    """Tell whether lower values have no prospect of doing better."""
    values, mean, fold = trace.curve.values, trace.mean, trace.first
    best = int(np.argmin(mean))
    past = values[-1] <= WINDOW * min(values[best], trace.curve.best)
    if len(values) < solver.usual:
        rise = trace.losses[:, -1] - trace.losses[:, best]
        error = np.sqrt(np.cov(rise, aweights=trace.shares, ddof=0) / max(len(rise) - 1, 1))
        if not (fold.is_costly and past):
            return False
        # The rise must be clear, either on the curve so far or in what is forecast to follow.
        if max(mean[-1], fold.lowest_in_reach(mean[-1])) - mean[best] <= 2 * error:
            return False
    else:
        earlier = mean[max(int(np.sum(WINDOW * values >= values[-1])) - 1, 0)]
        if not past and earlier - mean[-1] > 0.01 * abs(mean[-1]):
            return False
    # Folds leave a plateau at different values, so the first may have nothing more to gain.
    forecasts = (each.lowest_in_reach(mean[-1]) for each in (fold, trace.worst))
    return not (solver.explorable and any(lowest < 0.999 * mean[best] for lowest in forecasts))


class _LinearFold:
    """The fits of one fold, standardised by its training rows alone."""

    def __init__(
        self, problem: ScaledProblem, fold: Fold, method: Method, grid: Floats | None
    ) -> None:
        self._training = method.prepare(problem.training(fold[0]))
        self._held_out = problem.held_out(fold[1], self._training)
        self._method, self._solver = method, method.solver(self._training)
        self._grid = self._solver.grid() if grid is None else grid

    def __call__(self, places: slice) -> HeldOut:
        fits = self._solver.advance(self._grid[places])
        self._training.X.release()
        self._last = fits.at(fits.values[-1:])
        scores = self._method.scores and self._method.scores(self._held_out, fits)
        return HeldOut(self._method.losses(self._held_out, fits), scores)

    @property
    def is_costly(self) -> bool:
        """Whether the last fit is large enough for stopping early to matter."""
        return bool(self._training.X.n * np.count_nonzero(self._last.coefs) ** 2 > COSTLY)

    def lowest_in_reach(self, loss: float) -> float:
        """Estimate the least held-out loss that a lower value could give, from the present one."""
        problem, size = self._training, np.count_nonzero(self._last.coefs)
        X, eta = problem.X, self._last.predictors(problem.X)[0]
        if X.p + 2 >= X.n or (X.is_sparse and X.p > _MOST_REGRESSED):
            # With no estimate of the noise, go on while the fit is cheap and not overfitted.
            overfitted = 2 * problem.weighted_loss.value(eta, problem.y).mean() < loss / 2
            return loss if overfitted or self.is_costly else 0.0
        # Regressing the residuals on every column estimates the noise. Mallows' Cp then gives the
        # risk of this fit, and no fit that keeps its variables can do without their variance.
        residuals = _derivatives(problem, eta)
        total = residuals @ residuals / X.n
        triangle, order = self._factor
        products = X.correlate(residuals)[order] / X.norms[order]
        explained = (
            np.sum(solve_triangular(triangle, products, trans="T") ** 2) if len(order) else 0
        )
        noise = max(total - explained, 0) * X.n / (X.n - len(order) - 1)
        risk = total + 2 * noise * size / X.n
        return float(loss * noise * (1 + size / X.n) / risk) if risk else loss

    @cached_property
    def _factor(self) -> tuple[Floats, Indices]:
        """The pivoted Cholesky factor of the columns' correlations, and the columns it uses."""
        X = self._training.X
        inverse = np.divide(1, X.norms, out=np.zeros(X.p), where=X.norms > 0)
        triangle, pivots, rank, _ = lapack.dpstrf(X.gram() * inverse * inverse[:, None], tol=1e-12)
        return triangle[:rank, :rank], pivots[:rank] - 1


def _derivatives(problem: ScaledProblem, eta: Floats) -> Floats:
    loss, y = problem.weighted_loss, problem.y
    if isinstance(loss, KinkedLoss):
        return np.where(eta < loss.kink(y), *loss.slopes(y))
    return loss.derivative(eta, y)
