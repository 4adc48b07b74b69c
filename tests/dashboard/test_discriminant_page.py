from math import log
from pathlib import Path

import pytest

DATA = Path(__file__).parents[1] / "reference/data"
PAIR = "/discriminant?groups.species=versicolor&groups.species=virginica"


def flower(*sizes):
    names = ("sepal_length", "sepal_width", "petal_length", "petal_width")
    return "&".join(f"patient.{name}={size}" for name, size in zip(names, sizes, strict=True))


def test_two_species_give_the_courses_figures(client):
    screen = client.open(PAIR)
    assert "Patients 100" in screen.text and "D² 14.22" in screen.text
    assert "Theoretical error 3.0%" in screen.text


@pytest.mark.parametrize(
    "priors", ["slider&prior=80", "typed&prior.species.versicolor=4&prior.species.virginica=1"]
)
def test_the_cut_off_moves_with_the_priors(client, priors):
    (cutoff,) = client.open(f"{PAIR}&priors={priors}").figures["groups"]["layout"]["shapes"]
    assert cutoff["x0"] == pytest.approx(log(20 / 80))


@pytest.mark.parametrize("method", ["linear", "quadratic", "logistic"])
@pytest.mark.parametrize("address", [PAIR, "/discriminant?data=head_injury"])
def test_every_tab_takes_every_rule(client, address, method):
    first = client.open(f"{address}&method={method}&select=stepwise&priors=equal")
    assert not first.errors and "optimistic" in first.text
    for tab in first.tabs:
        assert not client.open(f"{first.address}&tab={tab}").is_apology


def test_a_cell_selects_its_patients(client):
    screen = client.open("/discriminant", action="cell:leave_one_out", argument="5")
    assert "2 patients selected" in screen.text
    assert len(screen.lit("groups")) == 2
    refused = client.open("/discriminant", action="cell:apparent", argument="99")
    assert refused.reply["message"]["problem"] and "2 patients selected" in refused.text


def test_a_rule_that_cannot_be_fitted_says_why_beside_the_others(client):
    text = client.open("/discriminant?tab=rules").text
    assert "Quadratic 2.0% 2.7%" in text and "“setosa” is separated" in text


@pytest.mark.parametrize(
    ("options", "field", "words"),
    [
        ("groups.species=setosa", "groups.species", "at least two"),
        ("priors=typed&prior.species.setosa=0", "prior.species.setosa", "above zero"),
        ("variables=", "variables", "at least one"),
        ("group=sepal_length", "group", "at most 30"),
    ],
)
def test_a_mistake_gets_a_sentence_at_its_field(client, options, field, words):
    screen = client.open(f"/discriminant?{options}")
    assert words in screen.errors[field] and not screen.figures


@pytest.mark.parametrize("address", ["/discriminant?", PAIR])
def test_a_new_subject_is_drawn_and_warned_about_when_far(client, address):
    near = client.open(f"{address}&tab=subject", flower(59, 28, 42, 13))
    assert "group is “versicolor”" in near.text and "far from every" not in near.text
    assert "New subject" in [trace.get("name") for trace in near.figures["subject"]["data"]]
    assert "far from every group" in client.open(near.address, flower(78, 22, 32, 24)).text


def test_cross_validation_counts_what_each_fold_selected(client):
    text = client.open("/discriminant?select=forward&tab=folds").text
    assert "Petal length 10 100%" in text


def test_a_second_data_set_gets_its_matrix(client):
    test, train = (
        client.upload((DATA / f"clinical/pima_{name}.csv").read_bytes())
        for name in ("test", "train")
    )
    variables = "&".join(
        f"variables={v}" for v in ("npreg", "glu", "bp", "skin", "bmi", "ped", "age")
    )
    assert not client.open(f"/discriminant?data={train}").errors
    address = f"/discriminant?data={train}&{variables}&tab=second&other={test}"
    # As MASS's lda: 67 errors among 332.
    assert "Patients 332 Error 20.2%" in client.open(address).text
    chosen = client.open(address, action="cell:other", argument="1")
    assert "25 patients selected" in chosen.reply["message"]["text"]


def test_groups_left_out_are_left_out_of_the_second_data_set_too(client):
    key = client.upload((DATA / "textbook/iris.csv").read_bytes())
    text = client.open(f"{PAIR}&data=iris&tab=second&other={key}").text
    assert "Patients 100 Error 3.0%" in text
