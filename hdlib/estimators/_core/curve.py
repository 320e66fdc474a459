"""The cross-validation curve, as users see it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from hdlib._types import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class CrossValidation:
    """Held-out loss along a decreasing grid of tuning values.

    Attributes
    ----------
    name : str
        The tuning parameter, such as ``"lam"``.
    values : ndarray
        The values that were tried. They end where lower ones cannot be fitted in every fold, or
        have no prospect of doing better.
    mean, se : ndarray
        The mean held-out loss at each, or minus the mean score if ``scoring`` was given, and its
        standard error across folds. Repeating the folds does not shrink the standard error. For a
        robust loss, neither do outliers inflate it.

    Examples
    --------
    >>> from hdlib import Lasso
    >>> from sklearn.datasets import load_diabetes
    >>> curve = Lasso().fit(*load_diabetes(return_X_y=True)).cv_
    >>> curve.one_se >= curve.best
    True
    """

    name: str
    values: Floats
    mean: Floats
    se: Floats

    @property
    def best(self) -> float:
        """The value with the smallest mean loss, and the largest of those that tie."""
        return self._largest_within(0.0)

    @property
    def one_se(self) -> float:
        """The largest value whose mean loss is within one standard error of the smallest."""
        return self._largest_within(self.se[np.argmin(self.mean)])

    def _largest_within(self, margin: float) -> float:
        lowest = self.mean.min()
        # On a flat curve, rounding would otherwise choose, and differently on each processor.
        return float(self.values[np.argmax(self.mean <= lowest + margin + 1e-14 * abs(lowest))])

    def chosen(self, rule: str) -> float:
        """Return `best` for the rule ``"min"`` and `one_se` for ``"1se"``."""
        return self.best if check_rule(rule) == "min" else self.one_se

    def above(self, value: float) -> "CrossValidation":
        """Return the part of the curve at larger tuning values."""
        kept = self.values > value
        return CrossValidation(self.name, self.values[kept], self.mean[kept], self.se[kept])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the curve with both choices marked, and return the axes."""
        from hdlib.notebook.plots import plot_cross_validation

        return plot_cross_validation(
            self.values, self.mean, self.se,
            best=self.best, one_se=self.one_se, xlabel=axis_label(self.name), ax=ax,
        )  # fmt: skip


def check_rule(rule: object) -> str:
    """Return the name of a rule for choosing from the curve."""
    if not isinstance(rule, str) or rule not in ("min", "1se"):
        raise ValueError(f'rule must be "min" or "1se", but it is {rule!r}.')
    return rule


def axis_label(name: str) -> str:
    """Return the symbol that the book uses for a tuning parameter."""
    return {"lam": r"$\lambda$", "gamma": r"$\gamma$"}.get(name, name)
