"""Fisher's rule between two groups, and three estimates of its error."""

from collections.abc import Iterator

from analytics.language import Text, percent, tr
from analytics.teaching.discrimination import MAX_USELESS, two_groups
from analytics.teaching.exercises.models import hotelling, posterior, theoretical_error
from dashboard.components.blocks import Block, Chart, Facts
from dashboard.figures.style import (
    GREY,
    colour,
    line,
)
from dashboard.figures.teaching import (
    dots,
    plot,
    square_axes,
)
from dashboard.pages.course.controls import Controls
from dashboard.pages.course.lesson import Lesson

_CENTRES, _REACH = {"A": (-1, -0.5), "B": (1, 0.5)}, 5.5


def separating(form: Controls) -> Iterator[Block]:
    centres = [
        [
            form.slider(
                f"{key}.{group}",
                tr("Group {group}, {name}", group=group, name=name),
                at,
                -3,
                3,
                0.1,
            )
            for key, name, at in zip("xy", ("X₁", "X₂"), centre, strict=True)
        ]
        for group, centre in _CENTRES.items()
    ]
    prior = form.slider("prior", tr("Prior of {group}", group="A"), 0.5, 0.05, 0.95, 0.05)
    n = form.count("n", tr("Subjects in each group"), 25, 10, 200, 5)
    useless = form.count("useless", tr("Useless variables"), 0, 0, MAX_USELESS)
    found = two_groups(centres, prior, n, useless, form.seed())
    names = {
        "resubstitution": tr("Error by resubstitution"),
        "theoretical": tr("By normal theory"),
        "leave_one_out": tr("By leave-one-out"),
        "real": tr("Real error of this rule"),
    }
    yield Facts({names[key]: percent(error, 1) for key, error in found.errors().items()})
    x, y = found.boundary(2 * _REACH)
    traces = [line(x, y, GREY, tr("Boundary"))]
    for i, group in enumerate(_CENTRES):
        traces.append(
            dots(found.points[i, :, 0], found.points[i, :, 1], colour(i), group, opacity=0.75)
        )
        traces.append(dots(centres[i][0], centres[i][1], colour(i), size=16, symbol="cross"))
    caption = tr("Crosses mark the true centres. Estimated D² = {d2}.", d2=found.fit.stats["d2"])
    if useless:
        caption += " " + tr("The boundary is drawn with the useless variables at their mean.")
    drawing = plot(traces, *square_axes("X₁", "X₂", _REACH), height=460)
    yield Chart("groups", tr("Two samples, and the rule that they give"), drawing, caption)


LESSON = Lesson(
    "discrimination",
    [separating],
    {
        Text(
            "Versicolor against virginica"
        ): "/discriminant?data=iris&groups.species=versicolor&groups.species=virginica",
        Text("The three species"): "/discriminant?data=iris&tab=functions",
    },
    [theoretical_error, posterior, hotelling],
)
