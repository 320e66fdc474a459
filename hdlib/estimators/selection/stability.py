"""Selecting the variables that the Lasso chooses on most halves of the data."""

from dataclasses import KW_ONLY, dataclass
from math import ceil
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hdlib._progress import Progress
from hdlib._types import Floats
from hdlib.estimators._core.input import (
    all_or_nothing,
    check_count,
    check_data,
)
from hdlib.estimators.selection._base import HalfSampleSelector


@dataclass(eq=False, repr=False)
class StabilitySelection(HalfSampleSelector):
    r"""Keep the variables that the Lasso selects on most random halves of the rows.

    Each split gives two disjoint halves. On each, the first :math:`q` variables to enter the Lasso
    path are selected, as seen on a grid of penalties 3% apart. A variable is kept if it is
    selected on at least a share :math:`\pi` of the halves (Meinshausen and Bühlmann, 2010; Shah
    and Samworth, 2013).

    If the rows are independent and identically distributed, then among the variables that a half
    selects with probability at most :math:`q/p`, the expected number kept is at most

    .. math:: \frac{q^2}{(2\pi - 1)\, p}.

    An inactive variable that is correlated with an active one need not be among those. Near copies
    of an active variable share its votes, and all may be missed.

    Parameters
    ----------
    size : int or None
        The number :math:`q`. ``None`` takes the largest that keeps the bound at most 1 at the given
        ``threshold``, or else at 0.75, but at least 1 and at most a quarter of the rows.
    threshold : float or None
        The share :math:`\pi`, above 1/2 and at most 1. ``None`` takes the lowest that keeps the
        bound at most 1, which is :math:`(1 + q^2/p) / 2` rounded up to a whole number of halves,
        but no more than 0.75.
    n_splits : int
        The number of splits, each of which gives two halves.
    fit_intercept, standardize : bool
        As for `Lasso`, applied within each half.
    random_state : int, Generator or None
        Seeds the splits.

    Attributes
    ----------
    frequencies_ : ndarray of shape (p,)
        The share of halves that selected each variable.
    size_, threshold_ : int, float
        The :math:`q` and :math:`\pi` used.
    false_selection_bound_ : float
        The bound above.

    Examples
    --------
    >>> import numpy as np
    >>> from hdlib import StabilitySelection
    >>> rng = np.random.default_rng(0)
    >>> X = rng.standard_normal((100, 300))
    >>> y = 2 * X[:, 0] - X[:, 1] + rng.standard_normal(100)
    >>> StabilitySelection().fit(X, y).get_support(indices=True)
    array([0, 1])
    """

    size: int | None = None
    _: KW_ONLY
    threshold: float | None = None
    n_splits: int = 50
    fit_intercept: bool = True
    standardize: bool = True
    random_state: Any = 0

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Count how often each variable is selected."""
        design, response = check_data(X, y, self)
        n, p = design.shape
        splits = check_count(self.n_splits, "n_splits")
        threshold = 0.75 if self.threshold is None else self.threshold
        if not isinstance(threshold, Real) or not 0.5 < threshold <= 1:
            raise ValueError(f"threshold must be above 0.5 and at most 1, not {threshold!r}.")
        if n < 4:
            raise ValueError(f"Halving needs at least 4 rows, but X has {n} sample(s).")
        usual = max(min(int(np.sqrt((2 * threshold - 1) * p)), n // 4), 1)
        size = usual if self.size is None else min(check_count(self.size, "size"), p)
        if self.threshold is None:
            threshold = min((splits + ceil(splits * size**2 / p)) / (2 * splits), threshold)

        rng, counts = np.random.default_rng(self.random_state), np.zeros(p)
        with Progress("Selecting on halves") as bar:
            for split in range(splits):
                bar.reach(split / splits)
                for half in rng.permutation(n)[: n - n % 2].reshape(2, -1):
                    counts[self._first_to_enter(design, response, half, size, rng)] += 1
        self.frequencies_: Floats = counts / (2 * splits)
        self.size_, self.threshold_ = size, float(threshold)
        self.false_selection_bound_ = size**2 / ((2 * self.threshold_ - 1) * p)
        self._kept = self.frequencies_ >= threshold
        return self

    def summary(self) -> pd.DataFrame:
        """Return the variables that any half selected, the most frequent first."""
        kept = self._get_support_mask()
        table = self._table({"frequency": self.frequencies_, "kept": kept})
        return table.query("frequency > 0").sort_values("frequency", ascending=False, kind="stable")
