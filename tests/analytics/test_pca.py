"""Principal components, against the answers that `pca.R` froze and on awkward data."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import polars.selectors as cs
import pytest

import analytics

REFERENCE = Path(__file__).parents[1] / "reference"
R = json.loads((REFERENCE / "frozen" / "pca.json").read_text())
PBC = pl.read_csv(REFERENCE / "data" / "clinical" / "pbc.csv", infer_schema_length=None)
ACTIVE = ["age", "bili", "albumin", "platelet"]
COMPLETE = PBC.select(ACTIVE).drop_nulls()
SCALES = pytest.mark.parametrize(("scale", "key"), [(True, "scaled"), (False, "unscaled")])


def assert_starts_with(table, expected):
    np.testing.assert_allclose(table.select(cs.float())[: len(expected)], expected, rtol=1e-7)


@SCALES
def test_tables_with_supplementary_rows_and_variables(scale, key):
    fit = analytics.pca(
        PBC,
        variables=ACTIVE,
        scale=scale,
        supplementary=["chol", "sex"],
        supplementary_rows=range(5),
    )
    for name, expected in R[key].items():
        assert_starts_with(fit.tables[name], expected)
    assert_starts_with(fit.predict(PBC[:5]), R[key]["supplementary_rows"])


@pytest.mark.parametrize("scaling", R["biplots"])
def test_biplot_scalings(scaling):
    fit = analytics.pca(PBC, variables=ACTIVE, supplementary=["sex", "chol"])
    tables = fit.biplot((3, 1), scaling=scaling, group="sex").tables
    for name, expected in R["biplots"][scaling].items():
        assert_starts_with(tables[name].select("x", "y"), expected)
    centres = tables["centres"][1:].select("x", "y")
    assert_starts_with(tables["supplementary_levels"], centres)
    contour = tables["ellipses"].filter(group="m")[1:]
    assert_starts_with(contour.select("x", "y").mean(), centres[1])
    assert tables["circle"]["x"][:4].to_list() == fit.tables["correlations"]["PC3"].to_list()
    assert tables["circle"].filter("supplementary")["variable"].to_list() == ["chol"]


def test_a_full_biplot_gives_back_the_data():
    data = COMPLETE.drop("age")
    biplot = analytics.pca(data, scale=False).biplot((1, 2, 3), scaling="symmetric")
    points, arrows = (biplot.tables[t].select(*"xyz").to_numpy() for t in ("rows", "variables"))
    np.testing.assert_allclose(points @ arrows.T + data.mean().to_numpy(), data)
    np.testing.assert_allclose(biplot.tables["rows"]["cos2"], 1)


@pytest.mark.parametrize(
    ("key", "data", "scale"),
    [
        ("graded", pl.DataFrame(COMPLETE.to_numpy() * [1e-4, 1e4, 1e-3, 1e2]), False),
        ("wide", PBC.select(*ACTIVE, "chol", "copper")[:4], True),
    ],
)
def test_badly_scaled_and_wide_data(key, data, scale):
    tables = analytics.pca(data, scale=scale).tables
    np.testing.assert_allclose(tables["components"]["eigenvalue"], R[key]["eigenvalues"], rtol=1e-7)
    np.testing.assert_allclose(tables["loadings"][:, 1:], R[key]["loadings"], atol=1e-9)
    scores = np.array(R[key]["rows"])
    round_off = np.finfo(float).eps * abs(scores).max()  # R's own error in the smallest scores
    np.testing.assert_allclose(tables["rows"][:6, 1:], scores, rtol=1e-7, atol=round_off)


def test_tiny_eigenvalues_keep_their_digits():
    units = np.array([1e-12, 1e12, 1, 1e-6])
    fit = analytics.pca(pl.DataFrame(COMPLETE.to_numpy() * units), scale=False)
    determinant = np.linalg.det(np.cov(COMPLETE.to_numpy().T)) * units.prod() ** 2
    np.testing.assert_allclose(fit.tables["components"]["eigenvalue"].product(), determinant, 1e-10)
    scores = fit.tables["rows"].drop("row").to_numpy()
    np.testing.assert_allclose(np.corrcoef(scores.T), np.eye(4), atol=1e-9)


def test_many_rows_match_a_plain_decomposition():
    x = (
        np.random.default_rng(1).normal(size=(10_000, 5)).cumsum(axis=1)
        + np.arange(10_000)[:, None] / 999
    )
    fit = analytics.pca(pl.DataFrame(x), scale=False)
    left, lengths, _ = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)
    np.testing.assert_allclose(abs(fit.scores.T), abs(left * lengths), atol=1e-9)


def test_the_origin_does_not_matter():
    moved, plain = analytics.pca(COMPLETE + 1e7), analytics.pca(COMPLETE)
    np.testing.assert_allclose(moved.tables["rows"], plain.tables["rows"], atol=1e-6)


@SCALES
def test_parallel_analysis_matches_noise_drawn_row_by_row(scale, key):
    first, again = (analytics.pca(COMPLETE[:30], scale=scale).tables["parallel"] for _ in range(2))
    assert first.equals(again)
    for name, expected in R["noise"][key].items():
        np.testing.assert_allclose(first[name], expected, rtol=0.05)  # 1,000 draws


def test_both_guides_find_two_planted_factors():
    random = np.random.default_rng(1)
    x = np.repeat(random.normal(size=(300, 2)), 4, axis=1) + random.normal(size=(300, 8))
    stats = analytics.pca(pl.DataFrame(x)).stats
    assert (stats["kaiser_components"], stats["parallel_components"]) == (2, 2)


def test_equal_loadings_make_the_first_variable_positive():
    for names in (["bili", "albumin"], ["albumin", "bili"], ["age", "bili"]):
        first = analytics.pca(PBC, variables=names).tables["loadings"].row(0)
        assert first[1:] == pytest.approx([0.5**0.5] * 2)


def test_scores_land_on_their_source_rows():
    fit = analytics.pca(PBC, variables=[*ACTIVE, "chol"])
    everyone = fit.predict(PBC)
    assert everyone.height == PBC.height
    np.testing.assert_allclose(everyone.drop_nulls(), fit.tables["rows"], atol=1e-12)


def test_aliased_and_constant_variables_are_named_and_give_empty_components():
    data = COMPLETE.with_columns(months=pl.col("age") * 12, centre=0.1)
    fit = analytics.pca(data, scale=False)
    assert {n.code: n.params["columns"] for n in fit.notices} == {
        "constant": ["centre"],
        "singular": ["months"],
    }
    eigenvalues = fit.tables["components"]["eigenvalue"]
    assert eigenvalues[4:].to_list() == [0, 0]
    np.testing.assert_allclose(
        eigenvalues[:4], np.linalg.eigvalsh(np.cov(data.to_numpy().T))[:1:-1]
    )


@pytest.mark.parametrize("rows", [2, 3, 7, 50])
def test_awkward_data_give_finite_numbers_or_nulls(rows):
    data = PBC[:rows].with_columns(
        months=pl.col("age") * 12,
        centre=0.1,
        site=1,
        blank=pl.lit(None, pl.Float64),
        no_text=pl.lit(None, pl.String),
    )
    extras = ["sex", "site", "blank", "no_text"]
    fit = analytics.pca(
        data, variables=[*ACTIVE, "months", "centre"], scale=False, supplementary=extras
    )
    for result in [fit, fit.biplot(group="stage")] if rows > 2 else [fit]:
        for table in result.tables.values():
            assert all(column.is_finite().all() for column in table if column.dtype.is_float())
        assert np.isfinite(list(result.stats.values())).all()
        assert str(result.title) in repr(result)


@pytest.mark.parametrize(
    ("call", "option", "word"),
    [
        (lambda: analytics.pca(COMPLETE.with_columns(centre=0.1)), "variables", "centre"),
        (lambda: analytics.pca(COMPLETE[:1]), "variables", "two rows"),
        (lambda: analytics.pca(PBC, variables=ACTIVE, supplementary="age"), "supplementary", "age"),
        (lambda: analytics.pca(COMPLETE).biplot((1, 5)), "axes", "1 to 4"),
        (lambda: analytics.pca(COMPLETE).biplot((2, 2)), "axes", "different"),
        (lambda: analytics.pca(COMPLETE).biplot(scaling="gabriel"), "scaling", "distance"),
        (lambda: analytics.pca(COMPLETE).predict({"age": [50]}), "patients", "bili"),
    ],
)
def test_a_mistake_names_its_option(call, option, word):
    with pytest.raises(analytics.InputError, match=word) as refusal:
        call()
    assert refusal.value.option == option
