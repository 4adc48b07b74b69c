"""Each simulation against its theory. Simulated means get four standard errors."""

from fractions import Fraction

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import analytics
from analytics import InputError
from analytics.teaching import matrices, risks, selection
from analytics.teaching.clouds import Sepals, correlated, place
from analytics.teaching.discrimination import two_groups
from analytics.teaching.estimators import convergence, repeat
from analytics.teaching.geometry import cochran, project
from analytics.teaching.laws import Law
from analytics.teaching.signal import group_sample, line_sample
from analytics.teaching.survival import MONTHS, by_hand, trial
from analytics.teaching.variables import class_with, indicators


def share(p, n):
    return approx(p, abs=4 * np.max(p * (1 - p) / n) ** 0.5)


def misfit(binned):
    """The area between a histogram and its law."""
    gaps = binned.heights - np.interp(binned.centres, binned.x, binned.density)
    return abs(gaps).sum() * (binned.centres[1] - binned.centres[0])


def test_the_books_matrices():
    a = matrices.parse("8 7 -3; 7 -2 4; 1 2 -5")
    assert matrices.determinant(a) == 241
    assert (241 * matrices.solve(a, matrices.parse("14 8 -1"))).ravel().tolist() == [238, 303, 217]
    r = matrices.parse("[1, 0.24, 0,58; 0.24 1 0.73; 0.58 0.73 1]")
    assert float(matrices.inverse(r)[1, 2]) == approx(-2.138, abs=5e-4)


@pytest.mark.parametrize("seed", range(30))
def test_matrix_algebra_agrees_with_numpy(seed):
    size = seed % 4 + 1
    x = np.random.default_rng(seed).integers(-2, 3, (size, size))
    a = x.astype(object) * Fraction(1)
    assert float(matrices.determinant(a)) == approx(np.linalg.det(x), abs=1e-9)
    assert matrices.rank(a) == np.linalg.matrix_rank(x)
    values, vectors = matrices.eigen(a)
    assert x @ vectors == approx(vectors * values, abs=1e-4)
    if matrices.determinant(a):
        assert (a @ matrices.inverse(a) == np.eye(size)).all()


def test_decimals_are_exactly_singular():
    a = matrices.parse("0.1 0.2 0.3; 0.4 0.5 0.6; 0.7 0.8 0.9")
    assert (matrices.determinant(a), matrices.rank(a), matrices.eigen(a)[0][1]) == (0, 2, 0)


@pytest.mark.parametrize("text", ["", "1 2; 3", "1 x", "1 " * 7, "1e99", "1,234"])
def test_bad_matrices_are_refused(text):
    with pytest.raises(InputError):
        matrices.parse(text)


@pytest.mark.parametrize(
    ("law", "peer"),
    [
        (Law("normal", shift=2, scale=3), stats.norm(2, 3)),
        (Law("t", 1), stats.t(1)),
        (Law("t", 8), stats.t(8)),
        (Law("chi2", 1), stats.chi2(1)),
        (Law("chi2", 8, scale=1.6), stats.chi2(8, scale=1.6)),
        (Law("f", 3, 20), stats.f(3, 20)),
    ],
)
def test_laws_agree_with_scipy(law, peer):
    x, density = law.curve(*law.span())
    assert density == approx(peer.pdf(x))
    for p in (1e-6, 0.05, 0.7):
        assert (law.quantile(p), law.quantile(p, "above")) == approx((peer.ppf(p), peer.isf(p)))
        for tail in ("below", "above", "both")[: 2 + law.is_symmetric]:
            assert law.probability(law.quantile(p, tail), tail) == approx(p)


def test_coding_and_scaling():
    assert indicators(["a", "b"], [["b"], [], ["a", "b"]]).rows() == [(0, 1), (0, 0), (1, 1)]
    assert class_with(1, {"chemistry": 10}).rows["chemistry"][1] == 0.5


def test_the_cloud_follows_its_law():
    cloud = correlated(0.8, n=10_000)
    assert cloud.correlation == approx(0.8)
    assert cloud.rows["in_ellipse"].mean() == share(0.95, 10_000)
    assert place(cloud, 1, -1) == (approx(2), approx(3.6 / 0.36), "B")
    assert [place(cloud, x, x).kind for x in (0, 2.1, 3)] == ["A", "C", "D"]


@pytest.mark.parametrize("units", [(1, 1), (10, 1), (1, 10), None])
def test_no_axis_beats_the_first_component(units):
    sepals = Sepals.measured(units)
    angle, most, total = sepals.first_axis()
    assert sepals.variance(angle) == approx(most)
    assert sepals.variance(np.arange(180)).max() <= most + 1e-9
    assert sepals.variance(angle + 90) == approx(total - most)


def test_samples_scatter_round_their_signal():
    for sample in (line_sample(2, 5, 3, n=500), group_sample([1, 5, 9], 3, 500)):
        assert sample.fit.stats["sigma"] == approx(3, rel=4 / 1000**0.5)
        assert sample.fit.rows["fitted"].to_numpy() == approx(sample.signal, abs=1.1)


def test_least_squares_is_the_most_likely_line():
    sample = line_sample()
    intercept, slope = sample.fit.tables["coefficients"]["estimate"]
    slopes = slope + np.linspace(-1, 1, 21)
    assert sample.squares(slopes, intercept).argmin() == 10
    assert sample.log_likelihood(slopes, intercept).argmax() == 10
    assert sample.log_likelihood(slope, intercept) == approx(sample.fit.stats["log_likelihood"])


@pytest.mark.parametrize(("n", "sigma"), [(10, 4), (5, 1), (60, 9)])
def test_estimators_follow_their_laws(n, sigma):
    experiment = repeat(10_000, n, sigma)
    for one in experiment.estimators.values():
        found = one.summary()
        assert found["bias"] == approx(found["bias_theory"], abs=4 * one.variance**0.5 / 100)
        spread = ((one.values - one.truth) ** 2).std()
        assert found["mse"] == approx(found["mse_theory"], abs=4 * spread / 100)
        assert misfit(one.law.against(one.values)) < 0.08
    assert experiment.covers().mean() == share(0.95, 10_000)
    assert experiment.covers(False).mean() == share(1 - 2 * stats.t.sf(1.96, n - 2), 10_000)


def test_dufours_example():
    found, fit = repeat().estimators, line_sample().fit
    assert (found["variance"].expectation, found["slope"].variance) == approx((12.8, 16 / 82.5))
    first = [found[name].values[0] for name in ("intercept", "slope", "unbiased")]
    assert first == approx([*fit.tables["coefficients"]["estimate"], fit.stats["sigma"] ** 2])
    growth = convergence()
    assert growth["mse"].to_list() == approx(growth["mse_theory"].to_list(), rel=4 * 0.045)
    assert growth["mse"].is_sorted(descending=True)


def test_pythagoras():
    assert project([5, 1, 6], [0, 0, 1]).squares() == {"model": 6, "residual": 8, "total": 14}


def test_cochrans_theorem():
    found = cochran(4, 6)
    assert found.df == (3, 20)
    for mean, df in zip(found.means, found.df, strict=True):
        assert mean == approx(df, abs=4 * (2 * df) ** 0.5 / 100)
    assert abs(found.correlation) < 0.04 and found.rejected == share(0.05, 10_000)
    assert max(map(misfit, (found.between, found.within, found.f))) < 0.08
    power = stats.ncf.sf(stats.f.ppf(0.95, 3, 20), 3, 20, 6 * 3 / 4)
    assert cochran(4, 6, gap=1).rejected == share(power, 10_000)
    for noise in ("skewed", "heavy"):
        assert misfit(cochran(4, 6, noise=noise).within) > 0.3


def test_selection_on_noise():
    found = selection.false_findings(0.05)
    assert found["share"].to_numpy() == share(found["theory"].to_numpy(), 1000)
    assert found["theory"][19] == approx(0.6415, abs=1e-4)
    kept = [bool(selection.on_noise(5, 0.15, seed).stats["selected"]) for seed in range(100)]
    assert np.mean(kept) == share(1 - 0.85**5, 100)


@pytest.mark.parametrize("direction", ["forward", "backward", "stepwise"])
def test_the_steps_end_at_the_selected_model(direction):
    fit = selection.on_patients(direction)
    assert selection.model_after(fit, 99, direction) == fit.stats["selected"]


def test_likelihoods_are_those_of_the_real_fits():
    data, terms = analytics.example("head_injury"), {"outcome": "outcome", "predictors": ["ckbb"]}
    fits = {2: analytics.logistic(data, event=3, **terms), 3: analytics.ordinal(data, **terms)}
    for count, fit in fits.items():
        best = risks.most_likely(count)
        assert best.log_likelihood() == approx(fit.stats["log_likelihood"])
        areas = [np.trapezoid(y, x) for x, y in best.latent(300)]
        assert areas == approx(best.probabilities(np.array([300]))[:, 0], abs=0.003)


def test_kaplan_meier_by_hand():
    assert by_hand(["B"])["survival"][:3].to_list() == approx([0.9, 0.9, 0.9 * 7 / 8])
    assert by_hand(MONTHS)["survival"].min() == 1


def test_a_trial_has_its_hazard_ratio():
    drawn = trial(0.5, 500)
    cox = analytics.cox(drawn.data, time="months", status="died", predictors=["treated"])
    estimate, se = cox.tables["coefficients"].select("estimate", "se").row(0)
    assert estimate == approx(np.log(0.5), abs=4 * se)
    alive = (drawn.data.filter(treated=1)["months"] > 24).mean()
    assert drawn.survival[1, 24] == approx(0.5**0.5) and alive == share(0.5**0.5, 500)


def test_estimates_of_error_meet_in_large_samples():
    errors = two_groups([(0, 0), (2, 0)], 0.5, 500).errors()
    assert list(errors.values()) == [share(stats.norm.cdf(-1), 1000)] * 4


def test_the_real_error_is_that_on_new_subjects():
    found = two_groups([(0, 0), (1, 1)], 0.8, 15, useless=2)
    wrong = []
    for group, centre in enumerate(found.centres, 1):
        new = centre + np.random.default_rng(group).standard_normal((20_000, 4))
        predicted = found.fit.predict({f"x{j + 1}": new[:, j] for j in range(4)})
        wrong.append((predicted.filter("predicted")["group"] != str(group)).mean())
    assert found.priors @ wrong == share(found.errors()["real"], 20_000)
    constant, weights = found.rule
    assert constant + weights[:2] @ found.boundary(3) == approx([0, 0])


def test_useless_variables_flatter_two_estimates():
    runs = [two_groups([(0, 0), (2, 0)], 0.5, 12, 8, seed).errors() for seed in range(40)]
    mean = {name: np.mean([run[name] for run in runs]) for name in runs[0]}
    assert max(mean["resubstitution"], mean["theoretical"]) < mean["real"] - 0.1
    assert mean["leave_one_out"] == approx(mean["real"], abs=0.06)


@pytest.mark.parametrize(
    "call",
    [
        lambda: repeat(10_001),
        lambda: repeat(n=501),
        lambda: cochran(7, 5),
        lambda: trial(1, 10, -1),
    ],
)
def test_sizes_are_capped(call):
    with pytest.raises(InputError, match="whole number"):
        call()
