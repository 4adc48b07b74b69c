import json
import math
from datetime import date

import numpy as np
import pytest

from analytics import InputError, prepare, steps
from analytics.data.frames import as_dataset
from analytics.language import speaking

DATA = as_dataset(
    {
        "age": [40, 60, None, 20],
        "dose": [1.0, 4.0, 0.0, 999.0],
        "crp": ["1.5", "<5", "2", "lost"],
        "pain": ["mild", "bad", "none", None],
        "signs": ["cough; Fever", "fever", None, "rash"],
        "start": [date(2020, 1, 1)] * 4,
        "end": [date(2020, 1, 8), date(2020, 1, 15), None, date(2020, 1, 1)],
        "serial": [44289, 20210425, None, 44290],
        "^n$": [1, 2, 3, 4],
    }
)
SOME = steps.pack_rows([3, 1])
ORDERED = steps.EditVariable("pain", kind="ordinal", order=["none", "mild", "bad"])


def stored(step):
    return steps.step_from_json(json.loads(json.dumps(step.to_json(), allow_nan=False)))


@pytest.mark.parametrize(
    ("step", "name", "values"),
    [
        (steps.Transform("x", "age", "log"), "x", [math.log(40), math.log(60), None, math.log(20)]),
        (steps.Transform("x", "dose", "log10", shift=1), "x", [math.log10(2), math.log10(5), 0, 3]),
        (steps.Transform("x", "dose", "root"), "x", [1, 2, 0, 999**0.5]),
        (steps.Transform("x", "age", "power", 0), "x", [1, 1, None, 1]),
        (steps.Transform("x", "age", "standardise"), "x", [0, 1, None, -1]),
        (steps.Combine("x", ["age", "dose", "^n$"], "sum"), "x", [42, 66, None, 1023]),
        (steps.Combine("x", ["age", "^n$"], "difference"), "x", [39, 58, None, 16]),
        (steps.Combine("x", ["age", "^n$"], "product"), "x", [40, 120, None, 80]),
        (steps.Combine("x", ["age", "^n$"], "ratio"), "x", [40, 30, None, 5]),
        (steps.TimeBetween("x", "start", "end", "weeks"), "x", [1, 2, None, 0]),
        (steps.Cut("x", "age", [60, 40]), "x", ["40 – < 60", "≥ 60", None, "< 40"]),
        (
            steps.Cut("x", "age", groups=2, upper_inclusive=True),
            "x",
            ["≤ 40", "> 40", None, "≤ 40"],
        ),
        (
            steps.MergeLevels("x", "pain", {"any": ["mild", "bad"]}),
            "x",
            ["any", "any", "none", None],
        ),
        (steps.SplitChoices("signs"), "signs: Fever", [1, 1, None, 0]),
        (steps.EditVariable("dose", missing_codes=["999", 0]), "dose", [1, 4, None, None]),
        (steps.EditVariable("^n$", missing_codes=[2.0, 3.5, "x"]), "^n$", [1, None, 3, 4]),
        (steps.EditVariable("crp", missing_codes=["<5", "lost"]), "crp", [1.5, None, 2, None]),
        (
            steps.EditVariable("serial", kind="date"),
            "serial",
            [date(2021, 4, 3), date(2021, 4, 25), None, date(2021, 4, 4)],
        ),
        (steps.MendCells("crp", {"<5": "2,5"}, others_missing=True), "crp", [1.5, 2.5, 2, None]),
        (steps.MendCells("crp", {"<5": 3}), "crp", ["1.5", "3", "2", "lost"]),
        (steps.MarkRows(SOME, "x"), "x", [0, 1, 0, 1]),
        (steps.AddColumns.of([3, 0], {"x": [0.25, -2]}), "x", [-2, None, None, 0.25]),
    ],
)
def test_values(step, name, values):
    before = DATA.frame.clone()
    assert stored(step) == step
    assert prepare(DATA, [stored(step)]).frame[name].to_list() == [
        pytest.approx(v, rel=1e-15) if isinstance(v, float) else v for v in values
    ]
    assert DATA.frame.equals(before)
    assert not step.is_filter
    with speaking("fr"):
        french = str(step.describe())
    assert french != str(step.describe())


@pytest.mark.parametrize(
    ("step", "rows"),
    [
        (steps.Filter("age", ">=", [40]), [0, 1]),
        (steps.Filter("age", "between", ["19,5", 40]), [0, 3]),
        (steps.Filter("age", "missing"), [2]),
        (steps.Filter("age", "is", [40, "60"]), [0, 1]),
        (steps.Filter("pain", "is_not", ["mild"]), [1, 2]),
        (steps.Filter("pain", "<=", ["mild"]), [0, 2]),
        (steps.Filter("signs", "contains", ["FEVER"]), [0, 1]),
        (steps.Filter("end", ">", ["2020-01-08"]), [1]),
        (steps.KeepRows(SOME), [1, 3]),
        (steps.ExcludeRows(SOME), [0, 2]),
    ],
)
def test_filters_keep_source_rows(step, rows):
    assert step.is_filter
    assert str(step.describe()).startswith(("Only", "Without"))
    assert prepare(DATA, [ORDERED, stored(step)]).rows.tolist() == rows


def test_computed_columns_land_exactly_on_their_rows_after_a_filter():
    scores = np.random.default_rng(1).normal(size=3)
    added = stored(steps.AddColumns.of([0, 1, 2], {"PC1": scores}))
    assert prepare(DATA, [steps.KeepRows(SOME), added]).frame["PC1"].to_list() == [scores[1], None]


def test_editing_levels():
    edit = steps.EditVariable("pain", label="Pain", level_names={"bad": "Severe"}, reference="mild")
    data = prepare(DATA, [ORDERED, edit])
    assert data.factor("pain").names == ["none", "mild", "Severe"]
    assert data.variables["pain"].reference == "mild"
    assert str(edit.describe()) == "“pain”: label “Pain”, levels named and reference “mild”"
    assert len(prepare(DATA, [steps.EditVariable("crp", "nominal")]).factor("crp").levels) == 4


@pytest.mark.parametrize(
    ("step", "word"),
    [
        (steps.Transform("x", "dose", "log"), "row 3"),
        (steps.Transform("age", "dose", "root"), "already"),
        (steps.Transform("x", "crp", "root"), "<5"),
        (steps.Combine("x", ["^n$", "dose"], "ratio"), "row 3"),
        (steps.TimeBetween("x", "age", "end"), "dates"),
        (steps.EditVariable("pain", "binary"), "3 different"),
        (steps.EditVariable("pain", "quantitative"), "mild"),
        (steps.EditVariable("pain", reference="awful"), "awful"),
        (steps.MendCells("crp", {"<5": "low"}), "not a number"),
        (steps.Filter("age", ">", [99]), "No row"),
        (steps.Filter("agee", "present"), "Did you mean"),
        ({"step": "eval"}, "known"),
        ({"step": "cut", "name": "x"}, "column"),
        ({"step": "cut", "name": "x", "column": "age", "breaks": [True]}, "breaks"),
        ({"step": "cut", "name": "x", "column": "age", "breaks": [math.nan]}, "breaks"),
        ({"step": "cut", "name": "x", "column": "age", "groups": 10**9}, "classes"),
        ({"step": "edit", "column": "age", "colour": "red"}, "colour"),
        ({"step": "keep_rows", "rows": "AAAA"}, "set of rows"),
        ({"step": "add_columns", "rows": SOME, "columns": [["x", ""]]}, "one number"),
    ],
)
def test_a_refusal_says_which_step(step, word):
    with pytest.raises(InputError, match=word) as error:
        prepare(DATA, [ORDERED, step])
    assert error.value.index == 1


def test_stored_steps_stay_readable():
    kept = [
        {"step": "exclude_rows", "rows": "eJwLAAAAUQBR"},
        {"step": "add_columns", "rows": "eJxrAAAAgQCB", "columns": [["x", "AAAAAAAA+D8="]]},
    ]
    assert prepare(DATA, kept).frame.select("age", "x").rows() == [(40, 1.5), (None, None)]
    assert len(steps.pack_rows(np.arange(100_000))) < 100
