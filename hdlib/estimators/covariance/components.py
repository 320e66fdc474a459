"""Principal components that use few variables."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from hdlib._types import Floats, Indices
from hdlib.estimators._core.base import Estimator
from hdlib.estimators._core.curve import check_rule
from hdlib.estimators._core.folds import Fold, make_folds
from hdlib.estimators._core.input import all_or_nothing, check_count, check_design
from hdlib.estimators._core.labels import variable_index
from hdlib.estimators._core.sample import check_labels
from hdlib.estimators._core.standardise import standardise_columns, standardise_fold
from hdlib.estimators._core.tuning import FoldFits, HeldOut, Trace, check_jobs, cross_validate
from hdlib.solvers.sparse_components import SparseComponent, sparse_components

_GROWTH = 1.25  # from one size that is tried to the next
_ROUND = 4  # sizes between two looks at the curve


@dataclass(eq=False, repr=False)
class SparsePCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    r"""Principal components with few non-zero loadings, by the truncated power method.

    With :math:`\hat\Sigma` the covariance matrix of the standardised columns, the first seeks

    .. math:: \max_v\ v^\top \hat\Sigma v \quad\text{subject to}\quad
              \|v\|_2 = 1,\ \|v\|_0 \le \text{size} .

    Each later one does the same after the earlier ones are projected out, so components need not
    be orthogonal. The problem is not convex: the answer is a stationary point, from several starts.
    scikit-learn's class of this name penalises the loadings instead of counting them.

    Parameters
    ----------
    size : int or None
        The most variables that a component may use. ``None`` chooses the number for which the first
        component has the largest variance on held-out rows.
    n_components : int
    standardize : bool
        Whether :math:`\hat\Sigma` is the correlation matrix. The columns are always centred. Turn
        it off if they share their units, since large variances then help to find the variables.
    cv, rule, n_jobs, random_state
        As for `Lasso`.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, p)
        Unit vectors that apply to the standardised columns. The largest entry of each is positive.
    size_ : int
        The size used.
    certificate_ : Certificate
    cv_ : CrossValidation
        Minus the held-out variance, against ``1 / size``, if ``size`` was ``None``.

    Examples
    --------
    >>> import numpy as np
    >>> from hdlib import SparsePCA
    >>> rng = np.random.default_rng(0)
    >>> X = rng.standard_normal((100, 300))
    >>> X[:, :3] += 2 * rng.standard_normal((100, 1))
    >>> np.flatnonzero(SparsePCA(3, standardize=False).fit(X).components_)
    array([0, 1, 2])
    """

    size: int | None = None
    _: KW_ONLY
    n_components: int = 1
    standardize: bool = True
    cv: Any = 5
    rule: str = "min"
    n_jobs: int | None = None
    random_state: Any = 0

    @all_or_nothing
    def fit(self, X: ArrayLike, y: None = None, *, groups: ArrayLike | None = None) -> Self:
        """Find the components of ``X``; ``y`` is ignored.

        Cross-validation never splits one of the ``groups``, which are labels of the rows.
        """
        check_rule(self.rule)
        check_jobs(self.n_jobs)
        count = check_count(self.n_components, "n_components")
        design = check_design(X, self)
        n, p = design.shape
        if n == 1:
            raise ValueError("A variance cannot be estimated from 1 sample.")
        Z, self._means, self._scales = standardise_columns(
            design, centre=True, scale=self.standardize
        )
        self.__dict__.pop("cv_", None)
        if self.size is None:
            labels = check_labels(groups, n, "groups")
            folds = make_folds(self.cv, n, self.random_state, None, labels)
            steps = 1 + int(np.ceil(np.log(p) / np.log(_GROWTH)))
            sizes = np.unique(np.geomspace(1, p, steps).round().astype(int))
            self.cv_ = cross_validate(
                "1 / size", 1 / sizes, [*range(_ROUND, len(sizes), _ROUND), len(sizes)], folds,
                lambda fold: self._fold_fits(design, fold, sizes), _has_turned,
                n_jobs=self.n_jobs,
            )  # fmt: skip
            self.size_ = round(1 / self.cv_.chosen(self.rule))
        else:
            self.size_ = check_count(self.size, "size")
        self.components_, self.certificate_ = sparse_components(Z, self.size_, count)
        self._n_features_out = count
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return each row's inner product with each component, after scaling it as in ``fit``."""
        check_is_fitted(self, "components_")
        Z = (check_design(X, self, reset=False) - self._means) / self._scales
        return Z @ self.components_.T

    def summary(self) -> pd.DataFrame:
        """Return the loadings of the variables that some component uses, the largest first."""
        check_is_fitted(self, "components_")
        table = pd.DataFrame(self.components_.T, variable_index(self), self.get_feature_names_out())
        largest = np.abs(self.components_).max(axis=0)
        return table.iloc[np.argsort(-largest, kind="stable")[: np.count_nonzero(largest)]]

    def _fold_fits(self, X: Floats, fold: Fold, sizes: Indices) -> FoldFits:
        Z, held_out = standardise_fold(X, *fold, scale=self.standardize)
        solver = SparseComponent(Z)

        def fits(places: slice) -> HeldOut:
            vectors = np.array([solver.solve(size)[0] for size in sizes[places]])
            return HeldOut(-((vectors @ held_out.T) ** 2))

        return fits


def _has_turned(trace: Trace) -> bool:
    """Tell whether a whole round of sizes did clearly worse than the best, fold by fold."""
    behind = trace.losses[:, -_ROUND:] - trace.losses[:, [np.argmin(trace.mean)]]
    errors = behind.std(axis=0) / np.sqrt(max(len(behind) - 1, 1))
    # Among the smallest sizes, a weak and widespread component has not yet begun to show.
    return len(trace.mean) > 2 * _ROUND and bool(np.all(behind.mean(axis=0) > 3 * errors))
