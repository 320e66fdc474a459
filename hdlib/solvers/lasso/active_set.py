"""The exact Lasso on a small Gram matrix, by an active-set method.

It minimises ``b'Gb/2 - target'b + level * sum(weights * |b|)``, so ``level`` is half of ``lam``.
Given the active columns and their signs, the minimiser solves a linear system. The method moves
towards that solution, drops a column whose coefficient reaches zero, and adds columns whose
correlation ``target - Gb`` exceeds ``level * weights``. Every move lowers the objective, so it
ends after finitely many, whatever the ties, and from any start.
"""

import numpy as np

from hdlib._types import Floats, Indices
from hdlib.solvers._numerics.cholesky import (
    VECTORISED,
    append_column,
    delete_column,
    solve_in_place,
)
from hdlib.solvers._numerics.compiled import njit
from hdlib.solvers.limits import require_memory

# Both are relative to the column's own norm, which makes every decision free of scale.
ROUNDING = 1e-14  # error of a computed correlation, per unit of the terms summed in it
NEGLIGIBLE = 1e-11  # a correlation with the residual this small, per unit of y, counts as zero
_WORK_PER_CALL = 3 * 10**8  # compiled code ignores Ctrl-C, so it returns this often
_DEPENDENT = 1e-9  # squared sine below which a column may enter only on its own


class ActiveSet:
    """A Lasso solution that can be moved to any level, and given more columns.

    Parameters
    ----------
    gram : ndarray of shape (m, m)
        ``X'X/n``, C-contiguous.
    target : ndarray of shape (m,)
        ``X'y/n``.
    weights : ndarray of shape (m,)
        Non-negative penalty weights.
    y_norm : float
        Root mean square of ``y``, the unit of all tolerances.
    start : ndarray of shape (m,), optional
        Coefficients to start from.
    """

    def __init__(
        self,
        gram: Floats,
        target: Floats,
        weights: Floats,
        y_norm: float,
        start: Floats | None = None,
    ) -> None:
        self.y_norm = y_norm
        self.size = 0
        self.coef, self._signs = np.empty(0), np.empty(0)
        self._order, self._factor = np.empty(0, dtype=np.intp), np.empty((0, 0))
        self.extend(gram, target, weights)
        if start is not None:
            self.size = _activate(gram, start, self._factor, self._order, self._signs, self.coef)
            self._refresh()

    def extend(self, gram: Floats, target: Floats, weights: Floats) -> None:
        """Switch to a larger problem whose leading columns are the present ones."""
        m, k = len(target), self.size
        require_memory(2 * m * m, f"Solving for {m:,} variables at once")
        self._gram, self._target, self._weights = gram, target, weights
        self._norms = np.sqrt(gram.diagonal())
        factor, self._factor = self._factor, np.empty((m, m))
        self._factor[:k, :k] = factor[:k, :k]
        room = np.zeros(m - len(self.coef), dtype=np.intp)
        self.coef = np.concatenate([self.coef, room])
        self._signs = np.concatenate([self._signs, room])
        self._order = np.concatenate([self._order, room])
        self._correlation = np.empty(m)
        self._refresh()

    def solve(self, level: float) -> Floats:
        """Move to the minimiser at ``level`` and return a copy of it."""
        sweep = 0
        while sweep >= 0:
            self.size, sweep = _descend(level, sweep, self._target, *self._state())
        return self.coef.copy()

    def solve_each(self, levels: Floats) -> Floats:
        """Move through ``levels``, and return the minimiser at each as a row."""
        rows, done, sweep = np.empty((len(levels), len(self.coef))), 0, 0
        while done < len(levels):
            arguments = levels, done, sweep, rows, self._target, self._state()
            self.size, done, sweep = _descend_each(*arguments)
        return rows

    def next_knot(self, level: float) -> tuple[float, Floats]:
        """Return the first knot below ``level``, which was just solved, and the solution there."""
        solution = np.zeros(len(self.coef))
        return _next_knot(level, solution, *self._state()), solution

    def _refresh(self) -> None:
        _subtract_rows(
            self._target,
            self._gram,
            self._order,
            self.coef[self._order],
            self.size,
            self._correlation,
        )

    def _state(self) -> tuple:
        problem = self._gram, self._weights, self._norms, self.y_norm
        active = self._factor, self._order, self.size, self._signs
        return *problem, *active, self.coef, self._correlation


@njit(cache=True, nogil=True, fastmath=VECTORISED)
def _subtract_rows(
    base: Floats, gram: Floats, order: Indices, amounts: Floats, k: int, out: Floats
) -> None:
    """Set ``out = base - amounts[:k] @ gram[order[:k]]``."""
    for j in range(len(out)):
        out[j] = base[j]
    for i in range(k):
        row, amount = gram[order[i]], amounts[i]
        for j in range(len(out)):
            out[j] -= amount * row[j]


@njit(cache=True, nogil=True)
def _activate(
    gram: Floats, start: Floats, factor: Floats, order: Indices, signs: Floats, coef: Floats
) -> int:
    k = 0
    for j in range(len(start)):
        if (
            start[j] != 0
            and gram[j, j] > 0
            and append_column(factor, order, k, gram, j) > _DEPENDENT
        ):
            coef[j], signs[j] = start[j], np.sign(start[j])
            k += 1
    return k


@njit(cache=True, nogil=True)
def _move(
    slope: Floats,
    weights: Floats,
    factor: Floats,
    order: Indices,
    k: int,
    signs: Floats,
    coef: Floats,
) -> int:
    """Minimise over the active columns, dropping those that reach zero on the way."""
    direction = np.empty(k)
    while True:
        for i in range(k):
            direction[i] = slope[order[i]]
        solve_in_place(factor, k, direction)
        step, blocker = 1.0, -1
        for i in range(k):
            j = order[i]
            if weights[j] > 0 and signs[j] * (coef[j] + step * direction[i]) < 0:
                step, blocker = max(-coef[j] / direction[i], 0.0), i
        for i in range(k):
            coef[order[i]] += step * direction[i]
            slope[order[i]] *= 1 - step
        if blocker < 0:
            return k
        coef[order[blocker]] = signs[order[blocker]] = 0.0
        delete_column(factor, order, k, blocker)
        k -= 1


@njit(cache=True, nogil=True)
def _descend(
    level: float,
    first_sweep: int,
    target: Floats,
    gram: Floats,
    weights: Floats,
    norms: Floats,
    y_norm: float,
    factor: Floats,
    order: Indices,
    k: int,
    signs: Floats,
    coef: Floats,
    correlation: Floats,
) -> tuple[int, int]:
    """Return the number of active columns, and the sweep to resume from or -1 when done."""
    m, work = len(target), 0
    slope, excess, amounts = np.empty(m), np.empty(m), np.empty(m)
    refinements = 0
    # Only rounding can exhaust this cap, and then the caller's certificate fails.
    for sweep in range(first_sweep, 20 * m + 100):
        if work > _WORK_PER_CALL and refinements == 0:
            return k, sweep
        rounding = y_norm
        for i in range(k):
            rounding += norms[order[i]] * abs(coef[order[i]])
        rounding *= ROUNDING
        settled = True
        for i in range(k):
            j = order[i]
            slope[j] = correlation[j] - level * weights[j] * signs[j]
            settled &= abs(slope[j]) <= rounding * norms[j]
        if settled or refinements > 2:
            refinements = 0
            for j in range(m):
                over = abs(correlation[j]) - level * weights[j] - rounding * norms[j]
                visible = abs(correlation[j]) > NEGLIGIBLE * y_norm * norms[j]
                excess[j] = over / norms[j] if signs[j] == 0 and over > 0 and visible else 0.0
            # Adding several at once saves sweeps; one at a time is the surer way to finish.
            before = k
            for _ in range(min(4 + k // 8, 64) if sweep < 100 else 1):
                j = int(np.argmax(excess))
                if excess[j] == 0:
                    break
                # Of equal columns take the first, since rounding would choose at random.
                tied, j = max(excess[j] - rounding, excess[j] / 2), 0
                while excess[j] < tied:
                    j += 1
                dependent = append_column(factor, order, k, gram, j) < _DEPENDENT
                if dependent and k > before:
                    break
                excess[j], signs[j] = 0.0, np.sign(correlation[j])
                slope[j] = correlation[j] - level * weights[j] * signs[j]
                k += 1
                if dependent:
                    break
            if k == before:
                break
            work += k * (m + k * (k - before))
        else:
            refinements += 1
        k = _move(slope, weights, factor, order, k, signs, coef)
        for i in range(k):
            amounts[i] = coef[order[i]]
        _subtract_rows(target, gram, order, amounts, k, correlation)
    return k, -1


@njit(cache=True, nogil=True)
def _descend_each(
    levels: Floats, done: int, sweep: int, rows: Floats, target: Floats, state: tuple
) -> tuple[int, int, int]:
    """Fill ``rows`` from ``done`` on; return the number of active columns, and where to resume."""
    gram, weights, norms, y_norm, factor, order, k, signs, coef, correlation = state
    for row in range(done, len(levels)):
        k, sweep = _descend(
            levels[row], max(sweep, 0), target, gram, weights, norms, y_norm,
            factor, order, k, signs, coef, correlation,
        )  # fmt: skip
        if sweep >= 0:
            return k, row, sweep
        for j in range(len(coef)):
            rows[row, j] = coef[j]
        if k > 200:  # a level may now take long enough for Ctrl-C to matter
            return k, row + 1, 0
    return k, len(levels), 0


@njit(cache=True, nogil=True)
def _next_knot(
    level: float,
    solution: Floats,
    gram: Floats,
    weights: Floats,
    norms: Floats,
    y_norm: float,
    factor: Floats,
    order: Indices,
    k: int,
    signs: Floats,
    coef: Floats,
    correlation: Floats,
) -> float:
    # Until the knot, coefficients and correlations are linear in the level.
    direction, drift = np.empty(k), np.empty(len(coef))
    rounding = y_norm
    for i in range(k):
        direction[i] = weights[order[i]] * signs[order[i]]
        rounding += norms[order[i]] * abs(coef[order[i]])
    rounding *= ROUNDING
    solve_in_place(factor, k, direction)
    _subtract_rows(np.zeros(len(coef)), gram, order, direction, k, drift)
    knot, leaving = 0.0, -1
    for j in range(len(coef)):
        at_zero = correlation[j] + level * drift[j]
        # Overshoot by the rounding error, so that the next solve is sure to see the newcomer.
        reach = abs(at_zero) - 2 * rounding * norms[j]
        visible = reach - NEGLIGIBLE * y_norm * norms[j]
        rise = np.sign(at_zero) * drift[j]
        if signs[j] == 0 and visible > 0 and weights[j] + rise > 0:
            entry = reach / (weights[j] + rise)
            knot = max(knot, min(entry, visible / rise) if rise > 0 else entry)
    for i in range(k):
        j = order[i]
        at_zero = coef[j] + level * direction[i]
        crosses = weights[j] > 0 and -signs[j] * at_zero * norms[j] > NEGLIGIBLE * y_norm
        if crosses and at_zero / direction[i] > knot:
            knot, leaving = at_zero / direction[i], j
    knot = min(knot, level)
    for i in range(k):
        if order[i] != leaving:
            solution[order[i]] = coef[order[i]] + (level - knot) * direction[i]
    return knot
