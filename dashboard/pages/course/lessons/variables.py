"""Indicator coding, and one student's marks in three pictures."""

from collections.abc import Iterator

import numpy as np
import polars as pl

import analytics
from analytics.data.factor import Factor
from analytics.data.variable import Variable
from analytics.language import Text, tr
from analytics.teaching.exercises.description import andrews_height, indicator_count, scaled_mark
from analytics.teaching.variables import class_with, indicators
from dashboard.components.blocks import Block, Chart, Row
from dashboard.components.table import (
    Table,
    numbers,
    places,
    words,
)
from dashboard.figures import pictures
from dashboard.figures.patients import Patients
from dashboard.figures.profiles import andrews_curves
from dashboard.figures.style import (
    MAIN,
    Plot,
)
from dashboard.pages.course.controls import Controls
from dashboard.pages.course.lesson import Lesson

_BLOOD_GROUPS = ("O", "A", "B", "AB")


def coding(form: Controls) -> Iterator[Block]:
    groups = {group: group for group in _BLOOD_GROUPS}
    reference = form.one_of("reference", tr("Reference blood group"), groups)
    symptoms = {"fever": tr("Fever"), "cough": tr("Cough"), "pain": tr("Pain")}
    has = form.choices("symptoms", tr("A patient's symptoms"), symptoms, ["fever", "pain"])
    kept = [group for group in groups if group != reference]
    coded = indicators(kept, [[group] for group in groups]).with_columns(
        group=pl.Series(list(groups))
    )
    exclusive = Table(
        "exclusive",
        tr("Levels that exclude each other"),
        coded,
        [words(tr("Blood group"), "group"), *(numbers(group, group) for group in kept)],
        tr("The reference is the row of zeros, so four levels need three indicators."),
        lambda row: row["group"] == reference,
    )
    multiple = Table(
        "multiple",
        tr("Multiple choices"),
        indicators(list(symptoms), [has]),
        [numbers(label, name) for name, label in symptoms.items()],
        tr("Any combination can occur, so each choice needs its own indicator."),
    )
    yield Row([exclusive, multiple])


def marks(form: Controls) -> Iterator[Block]:
    data = analytics.example("exam_marks")
    row = form.count("student", tr("Student"), 2, 1, data.frame.height) - 1
    titles = {name: v.title for name, v in data.variables.items() if v.kind == "quantitative"}
    for name in titles if "student" in form.visit.edited else ():
        form.visit.query.pop(name, None)
    chosen = {
        name: form.slider(name, f"{place}. {title}", data.frame[name][row], 0, 20, 1)
        for place, (name, title) in enumerate(titles.items(), 1)
    }
    fit = class_with(row, chosen)
    scaled = np.array(fit.rows.row(row)[1:])
    portraits = [
        pictures.Portrait(draw(scaled), title, MAIN, is_numbered=True)
        for title, draw in ((tr("Star"), pictures.star), (tr("Face"), pictures.face))
    ]
    drawn = pictures.gallery(portraits, 2)
    drawn["layout"]["height"] = 280
    card = Chart("portraits", tr("A star and a face"), Plot(drawn))
    sides, is_chosen = (tr("This student"), tr("The others")), fit.data.rows == row
    coloured = Factor(Variable("side", "nominal"), sides, np.where(is_chosen, 0, 1))
    curves = andrews_curves(Patients(fit.data, fit.data.rows[:0], coloured), fit)
    curves.figure["layout"]["height"] = 260
    yield Row([card, Chart("andrews", tr("Andrews curves"), curves)])
    key = fit.variables.with_columns(scaled=scaled).with_row_index("place")
    columns = [
        words(tr("Variable"), "variable", titles.__getitem__),
        numbers(tr("Scaled"), "scaled", places(2)),
        words(tr("Face"), "place", lambda place: str(pictures.FEATURES[place])),
        numbers(tr("Term of the curve"), "term", str),
    ]
    yield Table("key", tr("Key"), key, columns)


LESSON = Lesson(
    "variables",
    [coding, marks],
    {
        Text("The whole class as stars"): "/explore?data=exam_marks&tab=profiles&picture=stars",
        Text("Kinds of variable in a real study"): "/data?data=pbc&tab=variables",
    },
    [indicator_count, scaled_mark, andrews_height],
)
