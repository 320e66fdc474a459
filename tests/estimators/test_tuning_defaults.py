"""Default tuning on ordinary but awkward data, and the options that steer it."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.model_selection import GroupKFold, RepeatedKFold, cross_val_score

import hdlib
from benchmarks.defaults.awkward import draw
from hdlib import CLIME, CertificationError, DantzigSelector, Lasso, LogisticLasso
from hdlib.estimators._core.curve import CrossValidation
from hdlib.estimators._core.folds import make_folds
from hdlib.estimators._core.tuning import HeldOut, cross_validate, fit_chosen
from tests.helpers import regression


@pytest.mark.parametrize("model", [Lasso, hdlib.AdaptiveLasso, DantzigSelector])
def test_powers_of_age_are_fitted(model):
    rng = np.random.default_rng(0)
    age = rng.uniform(20, 80, 200)
    X, y = age[:, None] ** np.arange(1, 9), np.sin(age / 8) + 0.1 * rng.standard_normal(200)
    fit = model(cv=5).fit(X, y)
    assert fit.score(X, y) > 0.93 and fit.certificate_.kind == "global optimum"


def test_clime_fits_smooth_spectra():
    rng, t = np.random.default_rng(0), np.linspace(0, 1, 40)
    bands = np.exp(-(((t - rng.random((6, 1))) / rng.uniform(0.1, 0.5, (6, 1))) ** 2))
    X = (rng.lognormal(0, 0.3, (100, 6)) @ bands).round(5)
    assert CLIME(cv=2).fit(X[:80]).score(X[80:]) > 0.5  # better than independence


def curve_until(failures):
    def start(fold):
        def fits(places):
            if places.stop > failures[fold[1][0]]:
                raise CertificationError
            return HeldOut(1 / np.arange(1.0, 21)[places, None])

        return fits

    folds = make_folds(np.arange(3), 3, None)
    return cross_validate("lam", np.arange(20.0, 0, -1), [10, 20], folds, start, lambda _: False)


def test_the_curve_ends_above_the_first_value_that_a_fold_cannot_solve():
    np.testing.assert_allclose(curve_until([99, 14, 17]).mean, 1 / np.arange(1, 15))
    assert len(curve_until([10, 99, 99]).values) == 10
    assert len(curve_until([0, 99, 99]).values) == 20  # that fold has no say
    with pytest.raises(CertificationError):
        curve_until([0, 0, 0])


def test_leaving_out_the_only_count_does_not_stop_the_other_folds():
    X, _ = regression(22, 2)
    assert np.isfinite(hdlib.PoissonLasso(cv=np.arange(22)).fit(X, np.eye(22)[0]).cv_.mean).all()


def test_the_final_fit_retreats_to_the_best_value_that_it_can_certify():
    def solve(value):
        if value < 2.5:
            raise CertificationError
        return value

    curve = CrossValidation("lam", np.arange(5.0, 0, -1), np.array([9, 3, 4, 2, 1]), np.zeros(5))
    curve, value = fit_chosen(curve, "min", solve)
    assert value == curve.best == 4


def test_rounding_does_not_choose_on_a_flat_curve():
    mean = np.array([3.0, 3.0, np.nextafter(3.0, 0), 3.0])
    curve = CrossValidation("lam", np.arange(4.0, 0, -1), mean, np.zeros(4))
    assert curve.best == curve.one_se == 4


def stays_in_hospital(n, others):
    """The length of a stay matters, but the columns hold its first and last days."""
    rng = np.random.default_rng(0)
    start, stay = rng.uniform(0, 365, n), rng.exponential(1.0, n)
    X = np.c_[start, start + stay, rng.standard_normal((n, others))]
    return X, 3 * X[:, 2] + 2 * (stay - 1), rng


@pytest.mark.parametrize("model", [Lasso, DantzigSelector, hdlib.MCP, hdlib.ElasticNet])
@pytest.mark.parametrize("others", [3, 120])  # with many, the curve rises before it falls again
def test_the_search_does_not_stop_on_a_plateau(model, others):
    X, signal, rng = stays_in_hospital(1000, others)
    y = signal + 0.3 * rng.standard_normal(1000)
    assert model(cv=3).fit(X[:500], y[:500]).score(X[500:], y[500:]) > 0.98


@pytest.mark.parametrize(
    "model",
    [LogisticLasso(cv=3), hdlib.LPD(cv=3), hdlib.SparsestClassifier("hinge", cv=2)],
    ids=repr,
)
def test_nor_does_it_for_two_classes(model):
    X, signal, rng = stays_in_hospital(2300, 3)
    y = rng.random(2300) < expit(3 * signal)
    # Without the length of the stay, 83% of the rows can be classified.
    assert model.fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.89


def test_the_elastic_net_keeps_its_usual_ridge_where_that_does_no_harm():
    X, y = regression(60, 10, noise=3.0)
    model = hdlib.ElasticNet(cv=5).fit(X, y)
    assert model.ridge is None and model.ridge_ == 0.1
    np.testing.assert_array_equal(model.coef_, hdlib.ElasticNet(model.lam_, 0.1).fit(X, y).coef_)


@pytest.mark.parametrize("shape", [(300, 600), (600, 200)])
def test_stopping_early_changes_no_choice(shape, monkeypatch):
    X, y = regression(*shape, noise=3.0)
    early = Lasso(cv=3).fit(X, y).cv_
    monkeypatch.setattr("hdlib.estimators._core.linear_tuning.COSTLY", np.inf)
    whole = Lasso(cv=3).fit(X, y).cv_
    assert len(early.values) < len(whole.values)
    np.testing.assert_allclose(early.mean, whole.mean[: len(early.mean)])
    assert (early.best, early.one_se) == (whole.best, whole.one_se)


def test_rough_folds_trace_the_curve_of_exact_fits():
    X, signal = regression(90, 40, noise=2.0)
    y, folds = signal > 0, make_folds(3, 90, 0)
    curve = LogisticLasso(cv=folds).fit(X, y).cv_
    for place in (11, 30, 45):
        exact = LogisticLasso(curve.values[place])
        scores = cross_val_score(exact, X, y, cv=folds, scoring="neg_log_loss")
        assert curve.mean[place] == pytest.approx(-2 * scores.mean(), rel=3e-3)


@pytest.mark.parametrize("loss", ["huber", "absolute"])
def test_one_outlier_does_not_inflate_the_standard_error_of_a_robust_loss(loss):
    X, y = regression(80, 10)
    model = hdlib.SparsestRegressor(loss, delta=1.345, search="none", rule="1se", cv=5)
    clean = model.fit(X, y).coef_
    np.testing.assert_allclose(model.fit(X, y + 100 * np.eye(80)[0]).coef_, clean, atol=0.3)


def test_repeated_folds_do_not_shrink_the_standard_error():
    X, y = regression(40, 10)
    folds = make_folds(5, 40, 0)
    once, often = Lasso(cv=folds).fit(X, y).cv_, Lasso(cv=5 * folds).fit(X, y).cv_
    np.testing.assert_allclose(often.se[:100], once.se[:100])
    shuffled = Lasso(cv=RepeatedKFold(n_splits=5, n_repeats=10, random_state=0)).fit(X, y).cv_
    assert 0.5 < shuffled.se[50] / once.se[50] < 2


@pytest.mark.parametrize("model", [hdlib.SCAD, hdlib.AdaptiveLasso, CLIME])
@pytest.mark.parametrize("option", [{"rule": "1SE"}, {"n_jobs": 0}, {"cv": "ten"}], ids=str)
def test_options_are_checked_before_any_fold_is_solved(model, option, monkeypatch):
    monkeypatch.setattr("hdlib.estimators._core.tuning._Run", None)
    with pytest.raises(ValueError, match=next(iter(option))):
        model(**option).fit(*regression(30, 5))


def test_fold_numbers_and_a_generator_are_folds_even_at_a_second_fit():
    X, y = regression(30, 8)
    foldid = np.arange(30) % 3 + 1
    pairs = [(np.flatnonzero(foldid != k), np.flatnonzero(foldid == k)) for k in (1, 2, 3)]
    expected = Lasso(cv=pairs).fit(X, y).cv_.mean
    masks = ((foldid != k, foldid == k) for k in (1, 2, 3))
    for cv in (foldid, foldid.tolist(), 1.0 * foldid, pd.Series(foldid).astype(str), masks):
        model = Lasso(cv=cv)
        for _ in range(2):
            np.testing.assert_array_equal(model.fit(X, y).cv_.mean, expected)


@pytest.mark.parametrize("model", [Lasso, hdlib.AdaptiveLasso])
@pytest.mark.parametrize("cv", [5, GroupKFold(5)], ids=str)
def test_groups_stop_copies_of_a_row_from_predicting_each_other(model, cv):
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((20, 60)).repeat(4, axis=0), rng.standard_normal(20).repeat(4)
    patients = np.repeat([f"patient {k}" for k in range(20)], 4)
    assert Lasso(cv=5).fit(X, y).cv_.mean.min() < 0.1 * y.var()
    assert model(cv=cv).fit(X, y, groups=patients).cv_.mean.min() > 0.5 * y.var()
    with pytest.raises(ValueError, match="both sides"):
        model(cv=np.arange(80) % 2).fit(X, y, groups=patients)


def test_a_score_is_scikit_learns_on_the_same_folds():
    X, signal = regression(60, 8, noise=3.0)
    table, labels = pd.DataFrame(X).add_prefix("x"), np.where(signal > 0, "ill", "well")
    folds = make_folds(3, 60, 0)
    for model, y, scoring in [(LogisticLasso, labels, "roc_auc"), (Lasso, signal, "r2")]:
        fit = model(cv=folds, scoring=scoring).fit(table, y)
        scores = cross_val_score(model(fit.lam_), table, y, cv=folds, scoring=scoring)
        assert -fit.cv_.mean.min() == pytest.approx(scores.mean(), rel=5e-3)


def test_a_scorer_sees_the_weights_and_the_offset():
    X, y = regression(30, 5)
    arguments = {"sample_weight": np.arange(30) % 3, "offset": X[:, 0] ** 2}
    scored = Lasso(cv=2, scoring="neg_mean_squared_error").fit(X, y, **arguments).cv_
    np.testing.assert_allclose(scored.mean, Lasso(cv=2).fit(X, y, **arguments).cv_.mean)


@pytest.mark.parametrize("model", [Lasso, LogisticLasso, DantzigSelector, CLIME])
def test_threads_give_the_same_curve(model):
    X, signal = regression(50, 12)
    one, two = (model(cv=4, n_jobs=jobs).fit(X, signal > 0).cv_ for jobs in (None, 2))
    np.testing.assert_array_equal(one.mean, two.mean)


@pytest.mark.parametrize("model", [Lasso, LogisticLasso, hdlib.PoissonLasso])
def test_a_path_predicts_as_each_of_its_fits_does(model):
    X, signal = regression(40, 6)
    table, offset = pd.DataFrame(X).add_prefix("x"), X[:, 5] / 3
    y = np.where(signal > 0, "ill", "well") if model is LogisticLasso else np.abs(signal)
    path = model().path(table, y, [0.02, 0.2], offset=offset)
    for lam, row in zip(path.lams, path.predict(table, offset), strict=True):
        expected = model(lam).fit(table, y, offset=offset).predict(table, offset)
        assert row.tolist() == pytest.approx(expected.tolist())
    with pytest.raises(ValueError, match="feature names"):
        path.predict(table.iloc[:, ::-1], offset)


def test_a_path_plot_names_the_variables_that_enter_first():
    import matplotlib.pyplot as plt

    X, y = regression(30, 25)
    path = hdlib.lasso_path(pd.DataFrame(X).add_prefix("gene "), y)
    first = np.argsort((path.coefs != 0).argmax(axis=0))[:8]
    ax = path.plot()
    assert [label.get_text() for label in ax.texts] == [f"gene {j}" for j in first]
    plt.close(ax.figure)


def test_of_columns_that_agree_on_these_rows_the_lasso_uses_the_first():
    # So a main effect is preferred to an interaction that happens to equal it, as in glmnet.
    for seed in range(20):
        X, y = regression(50, 5, seed=seed)
        copies = np.c_[X, 1 - X, 3 * X]
        assert not Lasso(0.01).fit(copies, y).coef_[5:].any()


def test_one_lucky_fold_does_not_end_the_search_for_the_others():
    # With a concave penalty on smooth spectra, the folds leave a plateau at different values.
    _, case, _ = draw(5780)
    model = hdlib.MCP().fit(case.X, case.y)
    assert case.loss(model.intercept_, model.coef_) < 1.5  # the noise has variance one
