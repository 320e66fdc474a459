import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from hdlib import DebiasedLasso, Lasso
from hdlib.simulation import gaussian_design
from hdlib.solvers.lasso import nodewise
from hdlib.theory.testing import holm
from tests.helpers import AS_GIVEN, regression


@pytest.mark.parametrize("neighbours", [0, 2])
def test_directions_agree_with_cvxpy(neighbours, monkeypatch):
    monkeypatch.setattr(nodewise, "_BATCH", 2)  # so that working sets have to grow
    monkeypatch.setattr(nodewise, "_BLOCK_FLOATS", 1)
    X = gaussian_design(np.random.default_rng(0), 30, 60, 0.6)
    X /= np.sqrt((X**2).mean(axis=0))
    model = DebiasedLasso(node_lam=0.3, neighbours=neighbours, refit=False, **AS_GIVEN)
    model.fit(X, X[:, 0])
    for j in (0, 17, 59):
        others, weights, b = np.delete(X, j, axis=1), np.ones(59), cp.Variable(59)
        near = np.argsort(-np.abs(X[:, j] @ others))[:neighbours]
        weights[near] = 0
        left = X[:, j] - others[:, near] @ np.linalg.lstsq(others[:, near], X[:, j])[0]
        penalty = 0.3 * np.sqrt(np.mean(left**2)) * weights @ cp.abs(b)
        objective = cp.sum_squares(X[:, j] - others @ b) / 30 + penalty
        cp.Problem(cp.Minimize(objective)).solve(cp.CLARABEL)
        z = X[:, j] - others @ b.value
        assert_allclose(model.directions_[:, j], z / (z @ X[:, j]), atol=1e-5)


def test_textbook_estimator_follows_its_formula():
    X, y = regression(40, 70)
    model = DebiasedLasso(0.5, refit=False, neighbours=0, sigma=2.0).fit(X, y)
    lasso = Lasso(0.5).fit(X, y)
    assert_allclose(model.coef_, lasso.coef_ + (y - lasso.predict(X)) @ model.directions_)
    errors = 2 * np.linalg.norm(model.directions_, axis=0)
    assert_allclose(model.intervals_.T, stats.norm.interval(0.95, model.coef_, errors))
    assert_allclose(model.p_values_, 2 * stats.norm.sf(np.abs(model.coef_) / errors))
    assert_allclose(model.predict(X), lasso.predict(X))


def test_default_penalty_is_the_square_root_lasso():
    X, y = regression(40, 70)
    X /= np.sqrt((X**2).mean(axis=0))
    b, level = cp.Variable(70), stats.norm.isf(1 / 140) / np.sqrt(40)
    objective = cp.norm(y - X @ b) / np.sqrt(40) + level * cp.norm1(b)
    cp.Problem(cp.Minimize(objective)).solve(cp.CLARABEL)
    model = DebiasedLasso(refit=False, **AS_GIVEN).fit(X, y)
    assert_allclose(model.initial_coef_, b.value, atol=1e-3)


def test_tall_data_get_the_t_tests_of_least_squares():
    X, y = regression(30, 1)
    model, line = DebiasedLasso(refit=False).fit(X, y), stats.linregress(X[:, 0], y)
    found = model.coef_[0], model.intercept_, model.standard_errors_[0], model.p_values_[0]
    assert_allclose(found, [line.slope, line.intercept, line.stderr, line.pvalue])


@pytest.mark.parametrize("p", [12, 90])
def test_columns_without_a_coefficient_of_their_own_are_never_significant(p):
    X, y = regression(60, p)
    X[:, 3], X[:, 4] = -2 * X[:, 0], 7.0
    X[:, 5:9] = np.eye(4)[np.arange(60) % 4]  # these add up to the intercept
    model = DebiasedLasso().fit(X, y)
    lost = [0, 3, 4, 5, 6, 7, 8]
    assert np.flatnonzero(np.isinf(model.standard_errors_)).tolist() == lost
    assert (model.p_values_[lost] == 1).all()
    assert np.flatnonzero(model.adjusted_p_values_ < 0.01).tolist() == [1, 2]


def test_a_near_copy_does_not_take_the_credit():
    X, y = regression(60, 90)
    X[:, 3] = X[:, 0] + 1e-3 * np.random.default_rng(1).standard_normal(60)
    assert (DebiasedLasso().fit(X, y).adjusted_p_values_[[0, 3]] > 0.05).all()


def test_a_near_copy_that_the_lasso_prefers_does_not_take_the_credit():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((60, 90))
    X[:, 6:12] = X[:, :6] + 1e-3 * rng.standard_normal((60, 6))
    model = DebiasedLasso().fit(X, 100 * X[:, :6].sum(axis=1) + rng.standard_normal(60))
    assert model.initial_coef_[6:12].any()  # a copy is selected in place of its original
    assert (model.adjusted_p_values_[6:12] > 0.05).all()


@pytest.mark.parametrize("difference", 10.0 ** -np.arange(2, 11))
def test_columns_that_differ_only_by_rounding_leave_the_others_alone(difference):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((60, 90))
    y = X[:, 0] + 3 * X[:, 20] + rng.standard_normal(60)
    plain = DebiasedLasso().fit(X, y)
    copies = X[:, :6] + difference * rng.standard_normal((60, 6))
    model = DebiasedLasso().fit(np.hstack([X, copies]), y)
    assert model.standard_errors_[[0, 90]].min() > 1
    assert abs(model.coef_[20] - plain.coef_[20]) < plain.standard_errors_[20]


def test_units_do_not_matter_and_names_are_kept():
    X, y = regression(40, 60)
    scales = np.geomspace(1e-8, 1e8, 60)
    frame = pd.DataFrame((X + 5) * scales).add_prefix("g")
    plain, scaled = DebiasedLasso().fit(X, y), DebiasedLasso().fit(frame, 1e6 * y + 3)
    assert_allclose(scaled.intervals_ * scales[:, None] / 1e6, plain.intervals_, atol=1e-7)
    assert scaled.summary().index[0] == "g0"
    raw = DebiasedLasso(standardize=False)
    assert_allclose(raw.fit(X, y).p_values_, raw.fit(1e8 * X, y).p_values_, atol=1e-7)


def test_noise_free_and_constant_responses():
    X, y = regression(40, 60, noise=0)
    model = DebiasedLasso().fit(X, y)
    assert np.flatnonzero(model.p_values_ < 0.5).tolist() == [0, 1, 2]
    assert (model.fit(X, np.full(40, 3.0)).p_values_ == 1).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lam": 0}, "noise cannot be estimated"),
        ({"node_lam": 0}, "more rows than columns"),
        ({"sigma": 0}, "sigma"),
        ({"confidence": 95}, "confidence"),
        ({"targets": [3, 40]}, "targets names 40"),
        ({"targets": "dose"}, "targets names 'dose'"),
        ({"targets": [True, False]}, "column names or numbers"),
        ({"targets": []}, "one or more"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        DebiasedLasso(**options).fit(*regression(20, 40))


def test_holm_rejects_what_the_stepwise_rule_rejects():
    values = np.random.default_rng(0).random(30) ** 5
    for level in (0.01, 0.05, 0.3):
        count = np.argmax(np.sort(values) > level / np.arange(30, 0, -1))
        assert set(np.flatnonzero(holm(values) <= level)) == set(np.argsort(values)[:count])


def test_holm_by_hand():
    # In increasing order the factors are 4, 3, 2 and 1, and 0.04 * 2 is raised to 0.03 * 3.
    assert_allclose(holm([0.04, 0.5, 0.01, 0.03]), [0.09, 0.5, 0.04, 0.09])


@pytest.mark.parametrize(("p", "node_lam"), [(20, 0), (21, np.sqrt(np.log(21) / 40))])
def test_the_nodewise_penalty_starts_at_half_as_many_columns_as_rows(p, node_lam):
    assert DebiasedLasso(refit=False).fit(*regression(40, p)).node_lam_ == pytest.approx(node_lam)


def test_the_intercept_counts_against_the_rows_of_least_squares():
    with pytest.raises(ValueError, match="more rows than columns"):
        DebiasedLasso(node_lam=0, sigma=1).fit(*regression(10, 10))


@pytest.mark.parametrize("p", [15, 90])
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_the_estimate_is_least_squares_on_the_controls_with_the_larger_variance(p, fit_intercept):
    rng = np.random.default_rng(0)
    X = gaussian_design(rng, 60, p, 0.6) * rng.uniform(0.5, 2, p)
    y = X[:, :3].sum(axis=1) + rng.standard_normal(60) * np.abs(X[:, 7])
    model, ratios = DebiasedLasso(fit_intercept=fit_intercept).fit(X, y), []
    for j, controls in enumerate(model.controls_):
        design = np.c_[X[:, j], X[:, controls], np.ones((60, int(fit_intercept)))]
        inverse = np.linalg.pinv(design)
        a, e, h = inverse[0], y - design @ inverse @ y, np.diag(design @ inverse)
        freedom = 60 - design.shape[1]
        classical, hc3 = e @ e / freedom * (a @ a), np.sum(a**2 * e**2 / (1 - h) ** 2)
        sandwich = hc3 - e @ e / freedom * np.sum(a**2 * h / (1 - h))
        rows = (a @ a) ** 2 / np.sum(a**4)
        ratio = max(sandwich / classical, 1) ** (1 + (2 * rows) ** -0.5)
        variance = ratio * classical
        terms = a**2 + (ratio - 1) * rows * a**4 / (a @ a)
        satterthwaite, weight = terms.sum() ** 2 / (terms @ terms) - 1, (1 - 1 / ratio) ** 2
        reduced = 1 / ((1 - weight) / freedom + weight / satterthwaite)
        assert_allclose(model.directions_[:, j], a, atol=1e-10)
        assert_allclose([model.coef_[j], model.standard_errors_[j] ** 2], [a @ y, variance])
        assert_allclose(model.degrees_of_freedom_[j], min(reduced, freedom))
        ratios.append(sandwich / classical)
    assert min(ratios) < 1 < max(ratios)


def test_controls_hold_what_predicts_the_response_and_what_predicts_the_target():
    X, y = regression(100, 200)
    X[:, 10] += X[:, 20] - X[:, 30]
    assert {0, 1, 2, 20, 30} <= set(DebiasedLasso(targets=10).fit(X, y).controls_[0])


def test_targets_get_the_answers_that_they_get_among_all_columns():
    X, y = regression(40, 60)
    frame = pd.DataFrame(X).add_prefix("g")
    whole = DebiasedLasso().fit(frame, y)
    for targets in (["g7", "g0"], [7, 0]):
        part = DebiasedLasso(targets=targets).fit(frame, y)
        assert_allclose(part.intervals_, whole.intervals_[[7, 0]])
        assert_allclose(part.adjusted_p_values_, holm(whole.p_values_[[7, 0]]))
        assert part.summary().index.tolist() == ["g0", "g7"]
        assert_allclose(part.predict(frame), whole.predict(frame))


def test_an_interval_includes_zero_if_the_test_does_not_reject_it():
    # Both ones fall among the 30% of rows that are cases, as happens by chance 9% of the time.
    X, y = (np.arange(200) < 2)[:, None], np.arange(200) < 60
    assert DebiasedLasso(refit=False).fit(X, y).p_values_ < 0.05
    model = DebiasedLasso().fit(X, y)
    assert model.p_values_ > 0.05
    assert model.intervals_[0, 0] == 0
