import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, KFold

from hdlib import CLIME, InfeasibleError, formulations
from hdlib.datasets import load_gasoline, load_hapmap, load_stock_returns
from hdlib.simulation import gaussian_design
from tests.helpers import reference


def sample(n, p):
    return gaussian_design(np.random.default_rng(0), n, p, rho=0.5) * np.linspace(0.5, 4, p) + 3


@pytest.mark.parametrize("shape", ["tall", "wide"])
@pytest.mark.parametrize(("kind", "attribute"), [("sym", "precision_"), ("unsym", "columns_")])
def test_agrees_with_the_clime_package(shape, kind, attribute):
    X, _, record = reference(f"clime_{kind}_{shape}")
    for case in record["cases"]:
        fit = CLIME(case["tuning"]["gamma"], standardize=False).fit(X)
        np.testing.assert_allclose(getattr(fit, attribute), case["coef"], atol=1e-9)


@pytest.mark.parametrize(("n", "ridge"), [(80, 0), (15, 0.3)])
def test_agrees_with_cvxpy_on_the_correlation_matrix(n, ridge):
    X = sample(n, 35)
    S, units = np.corrcoef(X.T) + ridge * np.eye(35), np.outer(X.std(axis=0), X.std(axis=0))
    fit = CLIME(0.1, ridge=ridge).fit(X)
    np.testing.assert_allclose(fit.columns_ * units, formulations.clime(S, 0.1), atol=1e-7)
    dual = fit.certificate_.dual
    assert np.abs(S @ dual).max() <= 1 + 1e-9
    lower_bounds = np.diag(dual) - 0.1 * np.abs(dual).sum(axis=0)
    np.testing.assert_allclose(np.abs(fit.columns_ * units).sum(axis=0), lower_bounds)


@pytest.mark.parametrize("unit", [1e-8, 1, 1e8])
@pytest.mark.parametrize("standardize", [True, False])
def test_zero_gamma_inverts_the_covariance(unit, standardize):
    X = sample(150, 60)
    fit = CLIME(0, standardize=standardize).fit(X * unit)
    expected = np.linalg.inv(np.cov(X.T, bias=True))
    np.testing.assert_allclose(fit.precision_ * unit**2, expected, atol=1e-9)


def test_infeasible_gamma_gives_the_smallest_that_suits_every_column():
    X = sample(15, 40)
    with pytest.raises(InfeasibleError, match="smallest feasible gamma") as caught:
        CLIME(0.05).fit(X)
    smallest = caught.value.smallest
    assert CLIME(smallest).fit(X).gamma_ == smallest
    with pytest.raises(ValueError, match="infeasible"):
        formulations.clime(np.corrcoef(X.T), 0.999 * smallest)


def test_cross_validation_matches_separate_fits():
    X, folds = sample(60, 8), KFold(3)
    curve = CLIME(cv=folds).fit(X).cv_
    search = GridSearchCV(CLIME(), {"gamma": curve.values}, cv=folds).fit(X)
    np.testing.assert_allclose(curve.mean, -search.cv_results_["mean_test_score"])


def test_a_column_constant_in_one_fold_does_not_spoil_the_choice():
    X = sample(200, 6)
    X[:, 0] = np.arange(200) == 0
    assert {(1, 2), (2, 3), (3, 4), (4, 5)} <= set(CLIME().fit(X).summary().index)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("load", "step"), [(load_stock_returns, 3), (load_hapmap, 1), (load_gasoline, 5)]
)
def test_default_beats_independence_on_wide_real_data(load, step):
    data = load().X.iloc[:160, ::step]
    train, test = data.iloc[np.arange(len(data)) % 4 > 0], data.iloc[::4]
    residuals = (test - train.mean()).to_numpy()

    def log_likelihood(precision):
        log_determinant = 2 * np.log(np.diag(np.linalg.cholesky(precision))).sum()
        return log_determinant - np.mean(np.sum(residuals @ precision * residuals, axis=1))

    fit = CLIME().fit(train)
    assert log_likelihood(fit.precision_) > log_likelihood(np.diag(1 / train.var(ddof=0)))


@pytest.mark.parametrize(("standardize", "unit"), [(True, 1), (False, 1e-8), (False, 1e8)])
def test_default_adds_a_ridge_when_a_duplicate_makes_useful_widths_infeasible(standardize, unit):
    X = gaussian_design(np.random.default_rng(0), 300, 6, rho=0.5)[:, [0, 1, 2, 3, 4, 5, 5]] * unit
    fit = CLIME(standardize=standardize).fit(X)
    assert fit.gamma_ < 0.5 and {(0, 1), (1, 2), (2, 3)} <= set(fit.summary().index)
    again = CLIME(fit.gamma_, ridge=fit.ridge_, standardize=standardize).fit(X)
    np.testing.assert_array_equal(again.precision_, fit.precision_)
    with pytest.raises(InfeasibleError):
        CLIME(fit.gamma_, standardize=standardize).fit(X)
    assert CLIME(ridge=0, standardize=standardize).fit(X).gamma_ >= 0.5


def test_search_stops_soon_after_the_minimum_and_loses_little():
    X, folds = sample(150, 30), KFold(3)
    fit = CLIME(cv=folds).fit(X)
    assert fit.ridge_ == 0
    assert np.sum(fit.cv_.values < fit.gamma_) <= 2
    skipped = fit.cv_.values[-1] * 0.8 ** np.arange(1, 8)
    beyond = GridSearchCV(CLIME(), {"gamma": skipped}, cv=folds).fit(X)
    assert fit.cv_.mean.min() <= -beyond.best_score_ + fit.cv_.se[-1]


def test_weak_edges_are_found_beyond_a_plateau():
    X = gaussian_design(np.random.default_rng(0), 40_000, 4, rho=0.05)
    assert {(0, 1), (1, 2), (2, 3)} <= set(CLIME().fit(X).summary().index)


def test_summary_lists_named_edges_with_their_partial_correlations():
    X = pd.DataFrame(sample(50, 2), columns=["a", "b"])
    edges = CLIME(0).fit(X).summary()
    assert edges.index.tolist() == [("a", "b")]
    assert edges["partial_correlation"].iloc[0] == pytest.approx(X["a"].corr(X["b"]))


def test_the_ridge_that_is_tried_has_the_stated_size():
    X = 3 * gaussian_design(np.random.default_rng(0), 30, 10, rho=0.5)
    X = np.hstack([X, X, X])
    fit = CLIME(standardize=False).fit(X)
    assert fit.ridge_ == pytest.approx(X.var(axis=0).mean() * np.sqrt(np.log(30) / 30))


def test_the_score_is_the_stated_loss_per_variable():
    X = gaussian_design(np.random.default_rng(0), 100, 4, rho=0.5)
    fit = CLIME(0.1, standardize=False).fit(X)
    theta, S = fit.precision_, np.cov(X.T, ddof=0)
    assert fit.score(X) == pytest.approx(-np.trace(theta @ S @ theta / 2 - theta) / 4)


@pytest.mark.slow
def test_many_variables_are_tuned_on_fewer_folds_unless_cv_is_given():
    X, new = np.split(sample(1250, 200), [250])
    folds = list(KFold(5, shuffle=True, random_state=0).split(X))
    default, two, five = (CLIME(cv=cv).fit(X) for cv in (None, folds[:2], 5))
    np.testing.assert_array_equal(default.cv_.mean, two.cv_.mean)
    assert default.cv_.mean[0] != five.cv_.mean[0]
    assert default.score(new) > 0.98 * five.score(new)
