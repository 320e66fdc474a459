"""Sure independence screening, in one pass or several."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import expit
from sklearn.utils.validation import check_is_fitted, validate_data

from hdlib._types import Floats, Indices
from hdlib.estimators._core.input import (
    all_or_nothing,
    can_be_squared,
    check_count,
    check_design,
    check_response,
    check_two_classes,
)
from hdlib.estimators._core.labels import require_aligned
from hdlib.estimators._core.standardise import standardise_columns
from hdlib.estimators.penalised.glm import LogisticLasso
from hdlib.estimators.penalised.lasso import Lasso
from hdlib.estimators.selection._base import Selector
from hdlib.solvers.screening import SmallFit, screen

BLOCK_FLOATS = 2**17  # a megabyte, which stays in the processor's cache
_NARROWEST_BLOCK = 16  # columns; fewer would waste most of every read from a row


@dataclass(eq=False, repr=False)
class SureScreening(Selector):
    r"""Keep the columns most correlated with the response, ahead of a costlier method.

    One round keeps the ``size`` columns with the largest absolute sample correlation
    :math:`|r_j|` with ``y``. For two classes that is the order of the pooled t statistic, and of
    the score test in a logistic regression on one column.

    Each further round fits the Lasso to the columns kept, lowering the penalty for as long as it
    selects at most :math:`\frac23 \min(\text{size}, n / \log n)` of them. The selected set
    :math:`M` stays, and the other places go to the largest absolute partial correlations with
    ``y`` given :math:`M`. This can find a variable that is uncorrelated with ``y`` on its own. For
    two classes the fit is `LogisticLasso`, and the partial correlations are those of its weighted
    least-squares (Newton) step.

    An array, which may be memory-mapped, or a sparse matrix is read a block of columns at a time,
    once in each round, and is never converted whole. Screening looks at ``y``, so to
    cross-validate a model put the screening inside its ``Pipeline``.

    Parameters
    ----------
    size : int or None
        How many columns to keep, or all if there are fewer. The default is
        :math:`\lfloor n / \log n \rfloor`.
    rounds : int
        The most passes over ``X``. They end early once :math:`M` stops changing.

    Attributes
    ----------
    columns_ : ndarray
        The columns kept: those of :math:`M`, then the others from the best down. ``transform``
        returns them in their original order.
    given_ : ndarray
        The set :math:`M` of the last round, which is empty after a single one.
    correlations_ : ndarray of shape (p,)
        The sample correlations with ``y``; zero for a constant column. A response with two values
        is taken as two classes, coded 0 and 1 in sorted order. Any other is taken as a quantity.
    scores_ : ndarray of shape (p,)
        The partial correlations of the last round; zero for the columns of :math:`M`.
    n_rounds_ : int
        The number of passes made.

    Examples
    --------
    >>> from hdlib import SureScreening
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> SureScreening(3).fit(X, y).summary()["correlation"].round(2).to_dict()
    {'bmi': 0.59, 's5': 0.57, 'bp': 0.44}
    """

    size: int | None = None
    _: KW_ONLY
    rounds: int = 1

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Rank the columns, and choose those to keep."""
        rounds = check_count(self.rounds, "rounds")
        design = self._unconverted(X)
        n = design.shape[0]
        require_aligned(X, y=y)
        response, binary = _encode(y, n)
        usual = int(n / np.log(n))
        size = usual if self.size is None else check_count(self.size, "size")

        def small_fit(kept: Indices) -> SmallFit:
            small = _standardised(_dense(design[:, kept]))
            return _small_fit(small, response, binary, 2 * min(size, usual) // 3)

        found = screen(
            partial(_centred_blocks, design), _standardised(response), size, rounds, small_fit
        )
        self.columns_, self.given_, self.n_rounds_ = found.kept, found.given, found.rounds
        self.correlations_, self.scores_ = found.marginal, found.scores
        self._kept = np.isin(np.arange(design.shape[1]), found.kept)
        return self

    def summary(self) -> pd.DataFrame:
        """Return the columns kept as a table, in the order of ``columns_``.

        After several rounds, ``given`` marks the set :math:`M`, and ``partial`` holds the partial
        correlations of the others.
        """
        check_is_fitted(self, "columns_")
        rows = self.columns_
        table = self._table({"correlation": self.correlations_}).take(rows)
        if self.n_rounds_ > 1:
            table["given"] = np.isin(rows, self.given_)
            table["partial"] = np.where(table["given"], np.nan, self.scores_[rows])
        return table

    def _unconverted(self, X: ArrayLike) -> Any:
        """Check the shape of ``X``, leaving a numerical array's values to be checked in blocks."""
        plain = isinstance(X, np.ndarray) and X.dtype.kind in "biuf" and not np.ma.is_masked(X)
        if plain or sparse.issparse(X):
            self._labels = None
            return validate_data(self, X, dtype=None, accept_sparse="csc", ensure_all_finite=False)
        return check_design(X, self)


def _encode(y: ArrayLike, n: int) -> tuple[Floats, bool]:
    """Return the response as numbers, and whether it is two classes."""
    labels = np.asarray(y)
    if labels.dtype.kind in "OUS" and len(pd.unique(labels.ravel())) == 2:
        return check_two_classes(y, n)[1], True
    response = check_response(y, n)
    if not _standardised(response).any():
        cause = "there is only 1 sample" if n == 1 else "y is constant"
        raise ValueError(f"No column can be ranked by its correlation with y: {cause}.")
    if len(np.unique(response)) == 2:
        return (response == response.max()).astype(np.float64), True
    return response, False


def _small_fit(X: Floats, y: Floats, binary: bool, most: int) -> SmallFit:
    """Return the last fit on the Lasso path before it selects more than ``most`` columns."""
    path = (LogisticLasso() if binary else Lasso()).path(X, y)
    within = np.logical_and.accumulate(np.count_nonzero(path.coefs, axis=1) <= most)
    row = max(within.sum() - 1, 0)
    chosen = np.flatnonzero(path.coefs[row])
    if not binary:
        return SmallFit(chosen, X[:, chosen], _standardised(y), None)
    # The bound keeps every weight positive when the classes are all but separated.
    fitted = expit(np.clip(path.intercepts[row] + X @ path.coefs[row], -30, 30))
    weights = fitted * (1 - fitted)
    return SmallFit(chosen, X[:, chosen], (y - fitted) / weights, np.sqrt(weights))


def _centred_blocks(X: Any) -> Iterator[Floats]:
    n, p = X.shape
    width = max(BLOCK_FLOATS // n, _NARROWEST_BLOCK)
    for first in range(0, p, width):
        block = _dense(X[:, first : first + width])
        if not can_be_squared(block):
            row, column = np.argwhere(~(np.abs(block) <= 1e100))[0]
            raise ValueError(
                f"X has {block[row, column]} in row {row}, column {first + column}. Values must "
                "not be missing or infinite (NaN or inf), or beyond 1e100."
            )
        yield standardise_columns(block, centre=True, scale=False, overwrite=True)[0]


def _dense(columns: Any) -> Floats:
    """Return a float64 copy."""
    return np.array(columns.toarray() if sparse.issparse(columns) else columns, dtype=np.float64)


def _standardised(values: Floats) -> Floats:
    columns = values.reshape(len(values), -1)
    return standardise_columns(columns, centre=True, scale=True)[0].reshape(values.shape)
