"""An axis turned by hand until it is the first principal component."""

from collections.abc import Iterator

import numpy as np

from analytics.language import Text, number, percent, tr
from analytics.teaching.clouds import Sepals, direction
from analytics.teaching.exercises.description import (
    axis_variance,
    component_correlation,
    plane_quality,
)
from dashboard.components.blocks import Block, Chart, Facts, Row
from dashboard.figures.style import (
    ACCENT,
    GREY,
    axis,
    faded,
    line,
)
from dashboard.figures.teaching import (
    cursor_plot,
    dots,
    plot,
    segments,
    square_axes,
)
from dashboard.pages.course.controls import Controls
from dashboard.pages.course.lesson import Lesson

_MILLIMETRES = {"mm": (1.0, 1.0), "length": (10.0, 1.0), "width": (1.0, 10.0), "sd": None}


def turning(form: Controls) -> Iterator[Block]:
    angle = form.slider("angle", tr("Angle (degrees)"), 120, 0, 180, 1)
    choices = {
        "mm": tr("Both in millimetres"),
        "length": tr("Length in centimetres"),
        "width": tr("Width in centimetres"),
        "sd": tr("Both standardised"),
    }
    sepals = Sepals.measured(_MILLIMETRES[form.one_of("units", tr("Units"), choices)])
    (best, most, total), caught = sepals.first_axis(), sepals.variance(angle)
    form.setter("best", tr("Go to the first component"), {"angle": round(best, 1)})
    yield Facts(
        {
            tr("Variance along your axis"): number(caught, 2),
            tr("Share of the total"): percent(caught / total, 1),
            tr("First eigenvalue"): number(most, 2),
        }
    )
    points, feet, reach = sepals.points, sepals.projected(angle), 1.15 * abs(sepals.points).max()
    x, y = np.outer(direction(angle), [-2 * reach, 2 * reach])
    traces = [
        segments(list(points), list(feet), faded(GREY, 0.5)),
        line(x, y, ACCENT),
        dots(feet[0], feet[1], ACCENT, size=5),
        dots(points[0], points[1]),
    ]
    axes = square_axes(tr("Sepal length"), tr("Sepal width"), reach)
    angles = np.arange(0, 181, 2)
    x_axis, y_axis = (
        axis(tr("Angle (degrees)"), dtick=45),
        axis(tr("Variance"), range=[0, 1.05 * total]),
    )
    curve = cursor_plot(angles, sepals.variance(angles), (angle, caught), x_axis, y_axis)
    curve.figure["layout"]["height"] = 380
    yield Row(
        [
            Chart("cloud", tr("Fifty setosa irises, centred"), plot(traces, *axes, height=380)),
            Chart("variance", tr("Variance at every angle"), curve),
        ]
    )


LESSON = Lesson(
    "components",
    [turning],
    {
        Text("Setosa, on covariances"): "/pca?data=setosa&matrix=covariance&tab=variables",
        Text("Setosa, on correlations"): "/pca?data=setosa&tab=variables",
    },
    [plane_quality, axis_variance, component_correlation],
)
