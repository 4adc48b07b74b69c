import pytest

import analytics
from analytics.data.frames import as_dataset
from analytics.data.overview import indicator_coding, missing_patterns, overview


def look(values):
    return overview(as_dataset({"x": values}), "x")


def test_bins_and_levels():
    whole = look([1, 1, 3, None])
    assert (whole.counts, whole.edges, whole.missing) == ((2, 0, 1), (0.5, 1.5, 2.5, 3.5), 1)
    assert look([2.5, 2.5]).counts == (2,)
    assert look([None, None]).counts == ()
    words = look(["b", "a", "b"])
    assert (words.levels, words.counts) == (("a", "b"), (1, 2))
    assert look(list("abcdefghij")).others == 2


def test_strays_are_counted_apart():
    seen = look(["1.5", "<1", "2", "<1", "3", "lost"])
    assert (seen.strays, sum(seen.counts), seen.others) == ((("<1", 2), ("lost", 1)), 3, 3)
    dates = overview(analytics.read(b"x\n2021-04-01\n2021-04-17\nlost\n"), "x")
    assert (dates.edges[1], dates.strays) == ("2021-04-02", (("lost", 1),))


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([45, 60, 999, 999, 72], ((999, 2),)),
        ([45, 99, 88, 92], ()),
        ([1, 2, 9, 1], ((9, 1),)),
        ([3.5, -1, 80], ((-1, 1),)),
        (["yes", "no", "Unknown"], (("Unknown", 1),)),
    ],
)
def test_likely_missing_codes(values, codes):
    assert look(values).likely_missing_codes == codes


def test_a_kind_is_only_suggested():
    seen = look([0, 1, 1])
    assert (seen.variable.kind, seen.suggested_kind) == ("quantitative", "binary")


def test_indicator_coding():
    edit = analytics.steps.EditVariable("outcome", reference=2)
    coding = indicator_coding(
        analytics.prepare(analytics.example("head_injury"), [edit]), "outcome"
    )
    assert coding.indicators == ("Good recovery", "Death")
    assert coding.matrix == ((1, 0), (0, 0), (0, 1))


def test_missing_patterns():
    data = as_dataset({"a": [1, None, 1, 1], "b": [None, None, None, 1], "c": [1, 2, 3, 4]})
    found = missing_patterns(data, most=2)
    assert (found.columns, found.is_missing) == (("b", "a"), ((True, False), (True, True)))
    assert (found.counts, found.others, found.complete) == ((2, 1), 1, 1)
