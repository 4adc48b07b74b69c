"""Statistics beyond the case files, against the answers that regression.R froze."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from pytest import approx

import analytics

REFERENCE = Path(__file__).parents[1] / "reference"
R = json.loads((REFERENCE / "frozen" / "regression.json").read_text())
BIRTHS = {"predictors": ["age", "lwt", "race", "smoke"], "categorical": ["race"]}


def clinical(name):
    return analytics.read(REFERENCE / "data" / "clinical" / f"{name}.csv")


def column(fit, table, name, count=None):
    return fit.tables[table][name].to_list()[:count]


def test_linear():
    fit, r = analytics.linear(clinical("birthwt"), outcome="bwt", **BIRTHS), R["linear"]
    for name in ("aic", "bic", "shapiro_p"):
        assert fit.stats[name] == approx(r[name])
    assert column(fit, "collinearity", "gvif") == approx(r["gvif"])
    assert column(fit, "standardised", "standardised") == approx(r["standardised"])
    assert column(fit, "standardised", "partial_r") == approx(r["partial_r"])
    assert column(fit, "rows", "standardised_residual", 25) == approx(r["standardised_residual"])


def test_hc3_changes_errors_and_tests():
    fit = analytics.linear(clinical("birthwt"), outcome="bwt", hc3=True, **BIRTHS)
    assert column(fit, "coefficients", "se") == approx(R["linear"]["hc3_se"])
    assert column(fit, "terms", "statistic") == approx(R["linear"]["hc3_f"])


def test_a_main_effect_is_tested_and_shown_with_its_interaction():
    fit = analytics.linear(
        clinical("birthwt"),
        outcome="bwt",
        predictors=["age", "smoke", "lwt"],
        interactions=[("age", "smoke")],
    )
    assert column(fit, "terms", "statistic")[0] == approx(R["linear"]["with_interaction_f"])
    effect = fit.tables["effects"].filter(term="age", by="smoke", at="1")
    assert effect.select("step", "estimate").row(0) == approx((10, R["linear"]["age_in_smokers"]))


def test_nested_models_get_a_test():
    data = clinical("birthwt")
    small = analytics.linear(data, outcome="bwt", predictors=["age", "lwt"])
    comparison = analytics.compare(small, analytics.linear(data, outcome="bwt", **BIRTHS))
    assert comparison.stats["statistic"] == approx(R["linear"]["nested_f"])
    assert column(comparison, "models", "aic")[1] == approx(R["linear"]["aic"])


def test_best_subsets():
    predictors = ["m", "so", "ed", "po1", "po2", "u1", "u2", "gdp", "ineq", "prob"]
    best = analytics.linear(clinical("uscrime"), outcome="y", predictors=predictors).best_subsets(1)
    for name in ("r2", "adjusted_r2", "cp"):
        assert best[name].to_list() == approx(R["linear"][f"subsets_{name}"])


def test_logistic():
    fit, r = analytics.logistic(clinical("birthwt"), outcome="low", **BIRTHS), R["logistic"]
    for name in ("aic", "bic", "wald"):
        assert fit.stats[name] == approx(r[name])
    assert [fit.stats["c_low"], fit.stats["c_high"]] == approx(r["c_interval"])
    assert column(fit, "collinearity", "gvif") == approx(r["gvif"])
    for name in ("leverage", "cooks_distance", "residual"):
        assert column(fit, "rows", name, 25) == approx(r[name])
    rates = fit.classify(0.3)
    assert [rates[name] for name in ("sensitivity", "specificity", "ppv", "npv")] == approx(
        r["rates"]
    )
    race = fit.tables["effects"].filter(term="race")
    assert race["is_reference"].to_list() == [True, False, False]
    assert race["unadjusted_ratio"].to_list() == approx([None, *r["unadjusted_race"]])
    roc = fit.tables["roc"]
    assert np.trapezoid(roc["sensitivity"], 1 - roc["specificity"]) == approx(fit.stats["c"])


def test_spline_coefficients_are_harrells():
    fit = analytics.logistic(
        clinical("birthwt"), outcome="low", predictors=["lwt"], splines={"lwt": 4}
    )
    assert column(fit, "coefficients", "estimate") == approx(R["logistic"]["spline"])


def test_firth_has_profile_intervals_and_penalised_tests():
    data = analytics.read(REFERENCE / "data" / "traps" / "separation.csv")
    fit = analytics.logistic(data, outcome="died", predictors=["age", "pupils"], firth=True)
    row = fit.tables["coefficients"].row(2, named=True)
    assert [row["ci_low"], row["ci_high"]] == approx(R["firth"]["interval"])
    assert row["statistic"] ** 2 == approx(R["firth"]["lr"])
    assert column(fit, "terms", "statistic")[1] == approx(R["firth"]["lr"])


def test_ordinal():
    fit = analytics.ordinal(
        clinical("housing"),
        outcome="sat",
        order=["Low", "Medium", "High"],
        predictors=["infl", "type", "cont"],
    )
    r = R["ordinal"]
    assert fit.stats["aic"] == approx(r["aic"])
    assert column(fit, "proportional_odds", "statistic") == approx(r["proportional_odds"])
    assert fit.tables["thresholds"].select("estimate", "se").row(0) == approx(
        (r["gap"], r["gap_se"])
    )
    upper_cut = fit.tables["by_cut"].filter(~pl.col("is_reference"), cut="Medium | High")
    assert upper_cut["estimate"].to_list() == approx(r["above_medium"])
    predicted = fit.predict({"infl": ["High"], "type": ["Tower"], "cont": ["Low"]})
    assert predicted["ci_low"].to_list() == approx(r["interval"][0])
    assert predicted["ci_high"].to_list() == approx(r["interval"][1])


@pytest.mark.parametrize("ties", ["efron", "breslow"])
def test_cox(ties):
    fit = analytics.cox(
        clinical("veteran"),
        time="time",
        status="status",
        predictors=["karno", "age", "trt"],
        strata="celltype",
        ties=ties,
    )
    r = R["cox"][ties]
    for name in ("aic", "bic", "c_se"):
        assert fit.stats[name] == approx(r[name])
    assert [fit.stats[name] for name in ("concordant", "discordant", "tied")] == r["counts"]
    for name in ("residual", "deviance_residual", "cooks_distance"):
        assert column(fit, "rows", name, 25) == approx(r[name])
    assert sorted(fit.schoenfeld(0)["estimate"]) == approx(r["schoenfeld"])
    assert fit.profiles.typical == {"karno": 60, "age": 62, "trt": 1}
    baseline = fit.tables["baseline"].filter(stratum="adeno")
    assert baseline["cumulative_hazard"].to_list() == approx(r["baseline"])
