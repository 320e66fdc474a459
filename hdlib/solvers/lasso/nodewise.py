"""The nodewise Lasso: the regression of one column on all the others.

Each regression runs on a small working set. One matrix product checks the residuals of a block of
regressions against every column, so the p by p Gram matrix is never held.
"""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np
from scipy import special

from hdlib._progress import Progress
from hdlib._types import Floats, Indices
from hdlib.solvers._numerics.refit import DEPENDENT
from hdlib.solvers.lasso.active_set import ActiveSet

_NEAR_COPY = 5e-3  # the sine below which a neighbour adds nothing to the earlier ones
_BLOCK_FLOATS = 2**19  # correlations held at once
_BATCH = 32  # columns that join a working set at once
# The information criterion's charge for a column. In simulations a charge of 4 left confounders
# out on gene expression data, and one of 3 cost power on Gaussian designs.
_CHARGE = 3.5
_STEP = 0.85  # the ratio of successive penalties that the criterion compares
# The Lasso needs about 2 s log p rows to find s columns (Wainwright, 2009). With too few for
# this many, the criterion stopped short of the confounders in simulations.
_CONFOUNDERS = 5


class Node(NamedTuple):
    """The Lasso of one column, scaled to unit length, on the others."""

    lam: float
    support: Indices
    residual: Floats
    gap: float
    identified: bool  # false if the column is zero, or a combination of the few in its support


# A regression in progress yields a residual, and is sent its absolute products with all columns.
_Steps = Generator[Floats, Floats, Node]


def chance_correlation(n: int, p: int) -> float:
    """Return the correlation with noise that about one of ``p`` columns exceeds in size."""
    return float(-special.ndtri(0.5 / max(p, 2)) / np.sqrt(n))


def nodewise_lassos(
    X: Floats, targets: Indices, lam: float | None, neighbours: int = 0
) -> list[Node]:
    """Return the Lasso of each target column on all the others, with every column standardised.

    The ``neighbours`` columns most correlated with a target go unpenalised, and the penalty on the
    rest is ``lam`` times the root mean square of what the neighbours leave unexplained.
    ``lam=None`` tunes each regression, as `_Regression.tuned` describes.
    """
    norms = np.sqrt(np.einsum("ij,ij->j", X, X))
    rows = np.divide(X.T, np.where(norms > 0, norms, 1)[:, None], order="C")
    width, nodes = min(max(_BLOCK_FLOATS // len(rows), 16), 128), []
    with Progress("Nodewise regressions") as bar:
        for first in range(0, len(targets), width):
            nodes += _solve_block(rows, targets[first : first + width], lam, neighbours)
            bar.reach(len(nodes) / len(targets))
    return nodes


def _solve_block(rows: Floats, block: Indices, lam: float | None, neighbours: int) -> list[Node]:
    """Advance the regressions together, so that each round of checks is one matrix product."""
    running: dict[int, _Steps] = {}
    for j, sizes in zip(block, np.abs(rows[block] @ rows.T), strict=True):
        regression = _Regression(rows, j, sizes, neighbours)
        running[j] = regression.tuned() if lam is None else regression.at(lam)
    residuals, nodes = {j: next(steps) for j, steps in running.items()}, {}
    while residuals:
        products = np.array(list(residuals.values())) @ rows.T
        for j, sizes in zip(list(residuals), np.abs(products, out=products), strict=True):
            try:
                residuals[j] = running[j].send(sizes)
            except StopIteration as finished:
                nodes[j] = finished.value
                del residuals[j], running[j]
    return [nodes[j] for j in block]


def _largest(sizes: Floats, floor: float, count: int) -> Indices:
    """Return the places of up to ``count`` sizes above ``floor``, from the largest down."""
    places = np.flatnonzero(sizes > floor)
    if len(places) > count:
        places = places[np.argpartition(sizes[places], -count)[-count:]]
    return places[np.argsort(-sizes[places], kind="stable")]


class _Regression:
    """The Lasso of unit vector ``rows[j]`` on a growing working set of the others."""

    def __init__(self, rows: Floats, j: int, sizes: Floats, neighbours: int) -> None:
        self._rows, self._j, self._own = rows, j, rows[j]
        sizes[j] = 0
        self._columns = _largest(sizes, 0.0, _BATCH + neighbours)
        self._others, self._weights = rows[self._columns], np.ones(len(self._columns))
        self._residual = self._own
        if neighbours:
            # Unpenalised, two near copies would take huge, opposite coefficients.
            sines = np.abs(np.diagonal(np.linalg.qr(self._others[:neighbours].T, "r")))
            self._weights[: len(sines)] = sines < _NEAR_COPY
        self._active = ActiveSet(*self._problem(), 1.0)
        if neighbours:  # at a level above every correlation, only the neighbours enter
            self._residual = self._own - self._active.solve(2.0) @ self._others
        self._unexplained = float(np.sqrt(self._residual @ self._residual))

    def at(self, lam: float) -> _Steps:
        """Solve at ``lam`` times the root mean square that the neighbours leave unexplained."""
        return (yield from self._solve(lam * self._unexplained))

    def tuned(self) -> _Steps:
        """Choose the penalty, and solve there.

        With few rows, a small selection is no evidence that the column has few predictors. The
        penalty then falls until the support has two fifths as many columns as there are rows, and
        that fit is kept if it is better than a column of noise would usually allow.
        """
        p, n = self._rows.shape
        sparse = yield from self._by_criterion()
        if not sparse.identified or n >= 2 * _CONFOUNDERS * np.log(p):
            return sparse
        for lam in self._lam * _STEP ** np.arange(40):
            node = yield from self._solve(lam)
            if not node.identified:
                return node
            if len(node.support) >= 0.4 * n:
                break
        gain = n * np.log(self._unexplained**2 / (node.residual @ node.residual))
        # Noise gains about 2 a column, and more among more columns. As the rows come nearer to
        # sufficing, the charge rises towards the criterion's own.
        charge = max(2 + np.log(p / n) / 3, n / np.log(p) / 3)
        return node if gain > charge * len(node.support) else sparse

    def _by_criterion(self) -> _Steps:
        """Solve at the penalty that an information criterion prefers.

        The plug-in rule of Belloni, Chernozhukov and Hansen (2014) comes first: half the penalty
        is `chance_correlation` times the noise level that least squares on the support
        estimates, iterated. The penalty is then lowered if that improves the criterion
        ``n log(RSS) + 3.5 * len(support)`` of the Lasso fit, as it does when many correlated
        columns predict the target. No step may take the support past a third of the rows.
        """
        p, n = self._rows.shape
        ratio = 2 * chance_correlation(n, p)
        best = yield from self.at(ratio)
        while best.identified and (lam := ratio * self._refit_error) < 0.96 * best.lam:
            node = yield from self._solve(lam)
            if not node.identified:
                return node
            if len(node.support) > n // 3:
                break
            best = node
        if not best.identified:
            return best

        def criterion(fit: Node) -> float:
            return float(n * np.log(fit.residual @ fit.residual) + _CHARGE * len(fit.support))

        for lam in best.lam * _STEP ** np.arange(1, 13):
            node = yield from self._solve(lam)
            if not node.identified:
                return node
            excess = criterion(node) - criterion(best)
            if len(node.support) > n // 3 or excess > 2 * _CHARGE:
                break
            if excess < 0:
                best = node
        return best

    def _problem(self) -> tuple[Floats, Floats, Floats]:
        return self._others @ self._others.T, self._others @ self._own, self._weights

    def _solve(self, lam: float) -> _Steps:
        """Solve on the working set, and enlarge it until no other column violates optimality."""
        self._lam = lam
        if self._unexplained <= DEPENDENT:
            yield self._residual
            return Node(lam, self._columns[:0], self._residual, 0.0, False)
        level = lam / 2
        while True:
            coef = self._active.solve(level) if len(self._columns) else np.empty(0)
            residual = self._own - coef @ self._others
            sizes = yield residual
            sizes[self._j] = 0
            largest = sizes.max()
            sizes[self._columns] = 0
            if sizes.max() <= level:
                break
            # Columns that nearly violate are likely to be next.
            self._admit(_largest(sizes, 0.7 * level, _BATCH + len(self._columns) // 3))

        # The duality gap, with the residual shrunk until it is dual feasible.
        shrink, rss = level / max(level, largest), residual @ residual
        penalty = level * (np.abs(coef) @ self._weights)
        gap = (1 - shrink) ** 2 * rss + 2 * abs(penalty - shrink * (residual @ self._own - rss))

        used = self._others[coef != 0]
        left = residual - np.linalg.solve(used @ used.T, used @ residual) @ used
        n, k = len(left), len(used)
        self._refit_error = float(np.sqrt(left @ left * n / max(n - k, 1)))
        identified = self._refit_error > DEPENDENT or 2 * k > n  # enough columns span anything
        return Node(lam, self._columns[coef != 0], residual, float(gap), identified)

    def _admit(self, new: Indices) -> None:
        self._columns = np.concatenate([self._columns, new])
        self._weights = np.concatenate([self._weights, np.ones(len(new))])
        self._others = self._rows[self._columns]
        self._active.extend(*self._problem())
