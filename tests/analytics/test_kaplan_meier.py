import datetime
import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import analytics
from analytics import InputError, kaplan_meier
from analytics.language import speaking

REFERENCE = Path(__file__).parents[1] / "reference"
R = json.loads((REFERENCE / "frozen" / "kaplan_meier.json").read_text())
SMALL = {"t": [0, 2, 2, 3, 5, 8], "s": [1, 1, 0, 1, 0, 0], "g": list("aaabbb")}


def study(name):
    return analytics.read(REFERENCE / "data" / "clinical" / f"{name}.csv")


def veteran(**options):
    return kaplan_meier(study("veteran"), time="time", status="status", **options)


def small(changes=None, **options):
    return kaplan_meier(pl.DataFrame(SMALL | (changes or {})), time="t", status="s", **options)


def assert_as_r(got, name):
    for column, wanted in R[name].items():
        values = np.array(got[column], dtype=float)
        np.testing.assert_allclose(values, np.array(wanted, dtype=float), 1e-8, err_msg=column)


def notice(fit, code):
    return next(found.message for found in fit.notices if found.code == code)


@pytest.mark.parametrize(
    "name",
    [
        "life_table",
        "at_times",
        "restricted_means",
        "restricted_mean_differences",
        "expected",
        "pairwise",
    ],
)
def test_tables_agree_with_r(name):
    fit = veteran(group="celltype", times=[30, 51, 100, 180], horizon=150, confidence=0.9)
    assert_as_r(fit.tables[name], name)


def test_stratified_and_trend_tests_agree_with_r():
    fit = veteran(group="celltype", strata=["trt", "prior"])
    assert_as_r(fit.stats, "stratified")
    assert "stratified" in str(fit.test_name)
    assert "trend" not in fit.stats
    assert_as_r(veteran(group="karno", strata="trt").stats, "trend")


def test_median_follow_up_agrees_with_r():
    fit = kaplan_meier(study("lung"), time="time", status="status", event=2, group="sex")
    assert fit.stats["median_follow_up"] == R["follow_up"]["all"]
    assert fit.tables["groups"]["median_follow_up"].to_list() == R["follow_up"]["groups"]


def test_competing_events_give_incidences_and_no_survival():
    fit = kaplan_meier(study("pbc"), time="time", status="status", event=2, censored=0, group="sex")
    assert_as_r(fit.tables["incidence"], "incidence")
    assert_as_r(fit.stats, "cause_specific")
    assert "Cause-specific" in str(fit.test_name)
    assert "25 patients" in notice(fit, "competing_events")
    columns = {column for found in fit.tables.values() for column in found.columns}
    assert not columns & {"survival", "risk", "median"}
    assert fit.at(0).select("incidence", "ci_low", "ci_high").rows() == [(0, 0, 0)] * 2


def test_a_curve_by_hand_with_a_tie_and_an_event_at_zero():
    fit = small(horizon=4)
    assert fit.stats["events"] == 3
    assert "3 events among 6" in notice(fit, "event")
    found = fit.at([0, 1, 2, 2.5, 3, 8, 8.1])
    assert found["at_risk"].to_list() == [6, 5, 5, 3, 3, 1, 0]
    assert found["survival"][:-1].to_list() == pytest.approx(np.array([15, 15, 12, 12, 8, 8]) / 18)
    assert found["survival"][-1] is None
    assert fit.tables["restricted_means"]["estimate"][0] == pytest.approx(10 / 6 + 2 / 3 + 4 / 9)
    assert fit.tables["marks"]["time"].to_list() == [2, 5, 8]
    assert fit.tables["steps"]["time"].to_list() == [0, 0, 2, 3, 8]
    assert fit.tables["at_risk"]["time"].to_list() == list(range(9))


@pytest.mark.parametrize("time", [0.1 + 0.2, 0.7 - 0.4])
def test_a_chosen_time_meets_one_equal_but_for_round_off(time):
    fit = kaplan_meier(pl.DataFrame({"t": [time, 1], "s": [1, 0]}), time="t", status="s")
    assert fit.at(0.3).select("at_risk", "survival").row(0) == (2, 0.5)


def test_a_horizon_past_a_follow_up_gives_no_mean():
    fit = small(group="g", horizon=6)
    assert fit.tables["restricted_means"]["estimate"].to_list() == [None, pytest.approx(5)]
    assert "at most 2" in notice(fit, "past_follow_up")
    assert small(group="g").stats["horizon"] == 2


def test_dates_can_be_shown_in_years():
    start = datetime.date(2000, 1, 1)
    ends = [start + datetime.timedelta(1461 * time) for time in SMALL["t"]]
    fit = small({"t": ends, "from": [start] * 6}, start="from", days_as="years")
    assert fit.tables["curve"]["time"].to_list() == [0, 8, 12]
    with speaking("fr"):
        assert str(fit.unit) == "ans"
    rectal = analytics.example("rectal_cancer")
    with pytest.raises(InputError, match="only days"):
        kaplan_meier(rectal, time="months", status="died", days_as="years")


def test_idle_groups_and_strata_are_named():
    changes = {"s": [1, 1, 0, 0, 0, 0], "site": ["x", "y", "y", "y", "y", "y"]}
    fit = small(changes, group="g", strata="site")
    assert "group b has no event" in notice(fit, "no_events")
    assert "stratum x has a single" in notice(fit, "stratum_of_one")
    alone = small({"g": ["a"] * 6}, group="g")
    assert "nothing is compared" in notice(alone, "one_group")
    assert "logrank" not in alone.stats


def test_a_group_never_at_risk_at_an_event_has_no_degree_of_freedom():
    changes = {"t": [1, 1, 2, 3, 5, 8], "s": [0, 0, 1, 1, 1, 0], "g": list("aabcbc")}
    fit = small(changes, group="g")
    last = fit.tables["pairwise"].row(-1, named=True)
    assert fit.stats["logrank_df"] == 1
    assert fit.stats["logrank"] == pytest.approx(last["statistic"])
    assert fit.tables["pairwise"]["holm_p"].to_list() == [None, None, last["p"]]


@pytest.mark.parametrize(
    ("changes", "options", "option"),
    [
        ({"s": [0] * 6}, {}, "event"),
        ({}, {"strata": "g"}, "strata"),
        ({}, {"group": "g", "strata": "g"}, "strata"),
        ({}, {"times": [-1]}, "times"),
        ({}, {"times": ["soon"]}, "times"),
        ({}, {"horizon": 0}, "horizon"),
        ({}, {"days_as": "weeks"}, "days_as"),
        ({}, {"confidence": 95}, "confidence"),
    ],
)
def test_refusals_name_their_option(changes, options, option):
    with pytest.raises(InputError) as refusal:
        small(changes, **options)
    assert refusal.value.option == option


def test_a_thinned_curve_stays_within_a_thousandth_of_the_whole():
    random = np.random.default_rng(1)
    data = pl.DataFrame({"t": random.exponential(size=50_000), "s": random.random(50_000) < 0.7})
    tables = kaplan_meier(data, time="t", status="s").tables
    whole, steps = tables["life_table"], tables["steps"]
    assert max(steps.height, tables["marks"].height) < 5000
    drawn = whole.select("time").join_asof(steps, on="time")
    for name in ("survival", "ci_low", "hazard", "log_log"):
        assert (drawn[name] - whole[name]).abs().max() <= (
            steps[name].max() - steps[name].min()
        ) / 1000


@pytest.mark.parametrize("seed", range(40))
def test_tiny_studies_give_every_table_without_nan(seed):
    random = np.random.default_rng(seed)
    t, s, g = random.integers(0, 3, size=(3, seed % 7 + 1))
    s[0] = 1
    data = pl.DataFrame({"t": t, "s": s, "g": g})
    censored = [0] if 0 in s else []
    fit = kaplan_meier(data, time="t", status="s", event=1, censored=censored, group="g")
    assert dict(fit.stats)["events"] == (s == 1).sum()
    assert fit.tables["groups"]["n"].sum() == len(t)
    for found in fit.tables.values():
        assert all(c.is_finite().all() for c in found if c.dtype.is_float())
