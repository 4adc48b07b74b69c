"""Exploration on tiny cases, awkward data and bad input."""

from datetime import date

import numpy as np
import polars as pl
import pytest

import analytics
from analytics.numerics.normality import shapiro_wilk

RANDOM = np.random.default_rng(1)
DATA = pl.DataFrame({name: RANDOM.normal(size=40) for name in "abc"}).with_columns(
    total=pl.col("a") + pl.col("b"),
    centre=0.1,
    gappy=pl.when(pl.int_range(40) % 4 > 0).then(pl.col("c") ** 2),
    blank=pl.lit(None, pl.Float64),
    no_text=pl.lit(None, pl.String),
    arm=pl.Series(["x", "y", "y", None] * 9 + ["x", "x", "y", "alone"]),
)


def notice(result, code):
    return next(n.message for n in result.notices if n.code == code)


@pytest.mark.parametrize("rows", [1, 2, 3, 4, 40])
@pytest.mark.parametrize(
    ("analysis", "options"),
    [
        ("describe", {"variables": ["a", "b", "total", "centre", "c"]}),
        ("describe", {"variables": ["a"]}),
        ("describe", {"variables": ["centre"]}),
        ("distribution", {"variable": "a", "group": "arm"}),
        ("distribution", {"variable": "centre", "group": "no_text"}),
        ("distribution", {"variable": "arm", "group": "centre"}),
        ("baseline", {"group": "arm", "tests": True}),
        ("baseline", {"selection": [], "tests": True}),
        ("baseline", {"selection": [0], "tests": True, "medians": ["a", "centre", "blank"]}),
        ("scatter", {"x": "a", "y": "b", "group": "arm"}),
        ("scatter", {"x": "centre", "y": "b"}),
        ("scatter", {"x": "a", "y": "centre"}),
        ("cross_table", {"x": "arm", "y": "centre"}),
        ("rao_paradox", {"x": "a", "y": "b"}),
        ("rao_paradox", {"x": "a", "y": "centre"}),
        ("profiles", {"variables": ["a", "centre"]}),
    ],
)
def test_awkward_data_give_finite_numbers_or_nulls(analysis, options, rows):
    result = getattr(analytics, analysis)(DATA[:rows], **options)
    tables = [*result.tables.values(), *([result.explain(0)] if analysis == "describe" else [])]
    for table in tables:
        assert all(column.is_finite().all() for column in table if column.dtype.is_float())
    assert all(np.isfinite(v) for v in result.stats.values() if isinstance(v, float))
    assert str(result.title) in repr(result)


def test_constant_and_aliased_variables_are_named_and_change_no_distance():
    result = analytics.describe(DATA, variables=["a", "centre", "b", "total", "c"])
    plain = analytics.describe(DATA, variables=["a", "b", "c"])
    assert "centre" in notice(result, "constant")
    assert "total" in notice(result, "singular")
    assert dict(result.stats) == pytest.approx(dict(plain.stats))
    np.testing.assert_allclose(result.tables["rows"]["d2"], plain.tables["rows"]["d2"])
    own = plain.tables["variables"].row(2, named=True)
    variables = result.tables["variables"]
    assert variables["multiple_r"].to_list() == pytest.approx([1, None, 1, 1, own["multiple_r"]])
    assert variables["p"].to_list() == pytest.approx([None] * 4 + [own["p"]])
    assert result.tables["covariance"]["centre"].to_list() == [0] * 5
    assert result.tables["correlation"]["centre"].null_count() == 5


def test_too_few_rows_keep_the_matrices_and_flag_nobody():
    result = analytics.describe(DATA[:3], variables=["a", "b", "c"])
    assert "“c”" in notice(result, "too_few_rows")
    assert result.tables["rows"]["d2"].null_count() == 3
    assert result.stats["outliers"] is None
    assert result.tables["covariance"]["a"][0] == pytest.approx(DATA["a"][:3].var())


def test_distances_ignore_units_and_origin():
    moved = DATA.select(pl.col("a") * 1e-9, pl.col("b") + 1e7, pl.col("c") * 1e9)
    expected = analytics.describe(DATA.select("a", "b", "c")).tables["rows"]["d2"]
    np.testing.assert_allclose(analytics.describe(moved).tables["rows"]["d2"], expected, rtol=1e-6)


def test_any_header_is_a_legal_name():
    names = ["variable", "variable_", "row", "^.*$"]
    data = pl.DataFrame(dict(zip(names, RANDOM.normal(size=(4, 9)), strict=True)))
    assert analytics.describe(data).tables["correlation"].columns == ["variable__", *names]
    assert analytics.profiles(data).tables["rows"].columns == ["row_", *names]


def test_rows_are_those_of_the_source():
    result = analytics.describe(DATA, variables=["a", "gappy"])
    assert result.tables["rows"]["row"].to_list() == [i for i in range(40) if i % 4]
    assert result.explain(5)["value"][0] == DATA["a"][5]
    rows = analytics.scatter(DATA, x="a", y="gappy", group="arm").tables["rows"]
    assert rows["group"].to_list() == DATA["arm"].gather(rows["row"]).to_list()


def test_a_selection_is_compared_with_the_rest_on_each_variables_own_rows():
    data = pl.DataFrame(
        {"x": [1, 3, None, 10, 20], "sex": ["f", None, "m", "m", "m"], "seen": date(2020, 1, 1)}
    )
    summary = analytics.baseline(data, selection=[0, 1, 2]).tables["summary"]
    assert summary.select("variable", "group", "n", "missing", "mean")[:3].rows() == [
        ("x", None, 4, 1, 8.5),
        ("x", "Selected", 2, 1, 2),
        ("x", "Others", 2, 0, 15),
    ]
    men = summary.filter(level="m").select("count", "share", "missing")
    assert men.rows() == [(3, 0.75, 1), (1, 0.5, 1), (2, 1, 0)]


def test_an_impossible_test_and_rows_without_a_group_are_reported():
    result = analytics.baseline(DATA, variables=["a"], group="arm", tests=True)
    assert "“a”" in notice(result, "no_test")
    assert "9 rows" in notice(result, "ungrouped")
    assert result.tables["groups"].rows() == [(None, 40), ("alone", 1), ("x", 11), ("y", 19)]


def test_a_decimal_on_an_edge_opens_its_bin():
    data = pl.DataFrame({"x": [0.1, 0.2, 0.3, 0.3, 0.6, 0.7]})
    histogram = analytics.distribution(data, variable="x", bins=6).tables["histogram"]
    assert histogram["count"].to_list() == [1, 1, 2, 0, 0, 1, 1]
    assert histogram["density"].sum() * 0.1 == pytest.approx(1)


def test_a_far_value_is_outside_the_whiskers_and_adds_few_bins():
    tables = analytics.distribution(pl.DataFrame({"x": [1, 2, 3, 4, 10**9]}), variable="x").tables
    assert tables["summary"]["whisker_high"][0] == 4
    assert tables["rows"]["outlier"].to_list() == [False] * 4 + [True]
    assert tables["histogram"].height < 100


def test_shapiro_wilk_gives_nothing_past_its_range():
    assert np.isnan(shapiro_wilk(RANDOM.normal(size=5001))).all()


def test_profiles_and_andrews_curves_by_hand():
    data = pl.DataFrame({"a": [0, 10, 5], "b": [1, 3, 5], "c": [7, 7, 7], "d": [2, 4, 3]})
    result = analytics.profiles(data)
    assert result.tables["rows"].row(1) == (1, 1, 0.5, 0.5, 1)
    assert result.tables["variables"]["term"].to_list() == ["1/√2", "sin t", "cos t", "sin 2t"]
    t, value = result.andrews([1]).select("t", "value").to_numpy().T
    expected = 0.5**0.5 + np.sin(t) / 2 + np.cos(t) / 2 + np.sin(2 * t)
    np.testing.assert_allclose(value, expected)


def test_variables_on_a_line_have_a_box_but_no_ellipse():
    result = analytics.rao_paradox(DATA.with_columns(b=2 * pl.col("a")), x="a", y="b")
    assert "“b”" in notice(result, "singular")
    assert result.tables["ellipse"].is_empty()
    assert result.tables["kinds"]["count"].null_count() == 4
    assert result.tables["box"]["low"].null_count() == 0


@pytest.mark.parametrize(
    ("call", "option", "word"),
    [
        (lambda: analytics.describe(DATA, variables=[]), "variables", "at least one"),
        (lambda: analytics.describe(DATA, variables=["arm"]), "variables", "arm"),
        (lambda: analytics.describe(DATA, variables=["a", "blank"]), "variables", "blank"),
        (lambda: analytics.describe(DATA, level=99), "level", "between"),
        (lambda: analytics.describe(DATA, variables=["gappy"]).explain(4), "row", "Row 5"),
        (lambda: analytics.distribution(DATA, variable="a", bins=0), "bins", "500"),
        (lambda: analytics.scatter(DATA, x="a", y="a"), "y", "different"),
        (lambda: analytics.baseline(DATA, group="arms"), "group", "arm"),
        (lambda: analytics.baseline(DATA, group="arm", selection=[1]), "selection", "either"),
    ],
)
def test_a_mistake_names_its_option(call, option, word):
    with pytest.raises(analytics.InputError, match=word) as refusal:
        call()
    assert refusal.value.option == option
