"""`DebiasedLasso` keeps its level where the classical estimator, with ``refit=False``, does not."""

import numpy as np
import pytest
from scipy import stats

from hdlib import DebiasedLasso
from hdlib.datasets import load_golub
from hdlib.simulation import estimate, gaussian_design, repeat
from tests.helpers import limits


def confounded(rng):
    W = rng.standard_normal((100, 120))
    causes = W[:, :5].sum(axis=1)
    treatment = causes / causes.std() + 0.5 * rng.standard_normal(100)
    return np.c_[treatment, W], 0.5 * causes + rng.standard_normal(100)


def unequal_variances(rng):
    W, treated = rng.standard_normal((140, 100)), np.arange(140) < 20
    return np.c_[treated, W], W[:, :3].sum(axis=1) + rng.standard_normal(140) * (1 + 2 * treated)


@pytest.mark.slow
@pytest.mark.parametrize("draw", [confounded, unequal_variances])
def test_a_treatment_with_no_effect_is_rejected_at_the_nominal_rate(draw):
    def rejects(rng):
        X, y = draw(rng)
        models = DebiasedLasso(targets=0), DebiasedLasso(targets=0, refit=False)
        return [model.fit(X, y).p_values_[0] <= 0.05 for model in models]

    default, classical = repeat(rejects, 100, seed=1).T
    assert limits(estimate(default))[0] <= 0.05 < limits(estimate(classical))[0]


def confounded_genes(rng, genes):
    W = genes[:, rng.choice(genes.shape[1], 200, replace=False)]
    causes = W[:, :5].sum(axis=1)
    treatment = causes / causes.std() + 0.5 * rng.standard_normal(len(W))
    return np.c_[treatment, W], 0.5 * causes + rng.standard_normal(len(W))


def few_noisy_rows(rng, genes):
    X, y = confounded_genes(rng, genes)
    X[:, 0] = rng.permutation(len(X)) < 5
    return X, y + np.sqrt(8) * X[:, 0] * rng.standard_normal(len(X))


@pytest.mark.slow
@pytest.mark.parametrize("draw", [confounded_genes, few_noisy_rows])
def test_the_level_is_at_most_eight_per_cent_on_38_rows_of_real_genes(draw):
    genes = stats.zscore(load_golub().X.to_numpy(float)[:38])

    def rejects(rng):
        return DebiasedLasso(targets=0).fit(*draw(rng, genes)).p_values_[0] <= 0.05

    assert limits(estimate(repeat(rejects, 1000, seed=1)))[0] <= 0.08


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["lognormal", "binary"])
def test_rare_columns_and_a_skewed_response_keep_the_familywise_error(kind):
    def errs(rng):
        X = rng.random((300, 100)) < 0.01
        y = rng.lognormal(size=300) if kind == "lognormal" else rng.random(300) < 0.05
        models = DebiasedLasso(), DebiasedLasso(refit=False)
        return [model.fit(X, y).adjusted_p_values_.min() <= 0.05 for model in models]

    default, classical = repeat(errs, 40, seed=1).T
    assert limits(estimate(default))[0] <= 0.05 < limits(estimate(classical))[0]


def test_a_column_with_six_ones_can_be_discovered():
    # A statistic standardised by its own null residuals could not pass the square root of six.
    def found(rng):
        X = rng.random((300, 100)) < 0.02
        X[:, 0] = np.arange(300) < 6
        model = DebiasedLasso(targets=0).fit(X, 4 * X[:, 0] + rng.standard_normal(300))
        return model.p_values_[0] <= 0.05 / 100

    assert limits(estimate(repeat(found, 30, seed=1)))[0] > 0.5


@pytest.mark.slow
@pytest.mark.parametrize(("rho", "structure"), [(0.9, "ar"), (0.5, "equicorrelated")])
def test_intervals_cover_effects_among_correlated_columns(rho, structure):
    def covered(rng):
        X = gaussian_design(rng, 100, 200, rho, structure)
        active = rng.choice(200, 4, replace=False)
        y = X[:, active].sum(axis=1) + rng.standard_normal(100)
        lower, upper = DebiasedLasso(targets=active).fit(X, y).intervals_.T
        return np.mean((lower <= 1) & (upper >= 1))

    assert limits(estimate(repeat(covered, 50, seed=1)))[1] >= 0.95
