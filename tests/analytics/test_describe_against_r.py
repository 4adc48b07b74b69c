"""The exploratory statistics, against the answers that `describe.R` froze."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import analytics
from analytics.numerics.comparisons import compare_counts
from analytics.numerics.normality import shapiro_wilk
from analytics.numerics.smoothing import normal_quantiles, smooth

REFERENCE = Path(__file__).parents[1] / "reference"
R = json.loads((REFERENCE / "frozen" / "describe.json").read_text())
PBC = pl.read_csv(REFERENCE / "data" / "clinical" / "pbc.csv", infer_schema_length=None)


def close(got, expected, rtol=1e-8, atol=0):
    np.testing.assert_allclose(np.asarray(got, dtype=float), expected, rtol=rtol, atol=atol)


def assert_figures(got, expected):
    for name, value in expected.items():
        if value != {}:  # R's NULL
            close(got[name], value)


def test_one_variable():
    tables = analytics.distribution(PBC, variable="chol", bins=17).tables
    assert_figures(tables["summary"], R["one"]["summary"])
    assert tables["histogram"]["count"].to_list() == R["one"]["counts"]
    close(tables["rows"]["normal_quantile"][:25], R["one"]["quantiles"])
    close(normal_quantiles(PBC["age"][:7].to_numpy()), R["one"]["few_quantiles"], atol=1e-12)
    close(tables["density"]["x"][::16], R["one"]["density_x"])
    # R bins the values too, and before version 4.4 its curve is a thousandth too high.
    peak = max(R["one"]["density_y"])
    close(tables["density"]["density"][::16], R["one"]["density_y"], atol=peak * 2e-3)


@pytest.mark.parametrize("case", R["shapiro"], ids=lambda case: str(case["n"]))
def test_shapiro_wilk(case):
    i = np.arange(1, case["n"] + 1)
    close(shapiro_wilk(np.sin(i) ** 3 + np.cos(i**2)), [case["w"], case["p"]])


@pytest.mark.parametrize(
    ("name", "x", "y", "grid"),
    [
        ("robust", "bili", "albumin", np.arange(1, 21)),
        ("binary", "age", "high", np.arange(30, 76, 5)),
        ("tied", "edema", "age", [0, 0.5, 1]),
    ],
)
def test_smoother_is_lowess(name, x, y, grid):
    data = PBC.with_columns(high=(pl.col("bili") > 5).cast(int))
    curve = analytics.scatter(data, x=x, y=y).tables["smoother"]
    close(np.interp(grid, curve["x"], curve["y"]), R["smoother"][name])


def test_binned_smoother_stays_close_to_lowess():
    i = np.arange(1, 20001)
    x = np.exp(2 * np.sin(i))
    curve = smooth(x, np.sqrt(x) + np.cos(i**2))
    close(np.interp(np.arange(1, 8), *curve), R["smoother"]["large"], rtol=1e-4)


def test_baseline_summaries():
    by_sex = analytics.baseline(PBC, variables=["chol"], group="sex").tables["summary"][1:]
    for name in ("mean", "q3", "missing"):
        close(by_sex[name], R["baseline"][f"chol_{name}"])
    by_stage = analytics.baseline(PBC, variables=["sex"], group="stage").tables["summary"]
    close(by_stage.drop_nulls("group")["share"], R["baseline"]["sex_by_stage"])


@pytest.mark.parametrize(
    ("test", "group", "medians"),
    [
        ("welch_t", "sex", []),
        ("welch_anova", "stage", []),
        ("mann_whitney", "sex", ["chol"]),
        ("kruskal_wallis", "stage", ["chol"]),
    ],
)
def test_baseline_tests(test, group, medians):
    result = analytics.baseline(PBC, variables=["chol"], group=group, medians=medians, tests=True)
    assert result.tables["tests"]["test"].to_list() == [test]
    assert_figures(result.tables["tests"], R["baseline"][test])


def test_mann_whitney_is_exact_in_small_groups():
    result = analytics.baseline(PBC[:30], variables="age", group="sex", medians="age", tests=True)
    assert_figures(result.tables["tests"], R["baseline"]["exact_mann_whitney"])


@pytest.mark.parametrize(
    ("case", "test"),
    list(zip(R["counts"], ["chi_square", *["fisher"] * 4, "fisher_simulated"], strict=True)),
)
def test_counts(case, test):
    comparison = compare_counts(np.array(case["table"]))
    assert comparison.test == test
    four_errors = 4 * (case["p"] / 100_000) ** 0.5
    close(comparison.p, case["p"], atol=four_errors if test == "fisher_simulated" else 0)


def test_cross_table():
    result = analytics.cross_table(PBC.with_columns(high=pl.col("bili") > 1), x="stage", y="high")
    assert_figures(dict(result.stats) | result.tables["cells"].to_dict(), R["cross"])
    assert result.tables["cells"].select("x", "y").row(1) == ("1", "Yes")


def test_line_and_group_ellipse():
    tables = analytics.scatter(PBC, x="chol", y="bili", group="sex").tables
    assert_figures(tables["fits"][0], R["two"]["fit"])
    assert_figures(tables["line"].filter(pl.col("group").is_null())[[0, -1]], R["two"]["band"])
    gap = tables["ellipses"].filter(group="m").select("x", "y").to_numpy() - R["two"]["men_mean"]
    close((gap @ R["two"]["men_inverse"] * gap).sum(axis=1), np.full(121, R["two"]["chi2"]))


def test_rao_paradox():
    tables = analytics.rao_paradox(PBC, x="chol", y="bili").tables
    assert tables["kinds"]["count"].to_list() == R["two"]["kinds"]
    close(tables["box"]["high"], R["two"]["box_high"])


def test_many_variables():
    result, r = analytics.describe(PBC, variables=["bili", "chol", "albumin", "copper"]), R["many"]
    for name in ("cross_products", "inverse", "spearman"):
        close(result.tables[name].drop("variable"), r[name])
    assert_figures(result.tables["variables"], {"f": r["f"], "p": r["p"]})
    close(result.tables["rows"]["normal_quantile"][:25], r["normal_quantile"])
    parts = result.explain(r["row"])
    assert_figures(parts, {name: r[name] for name in ("contribution", "expected", "d2_without")})
    close(parts["share"].sum(), 1)
