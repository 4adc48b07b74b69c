"""Projections, Pythagoras and Cochran's theorem."""

from collections.abc import Iterator

import numpy as np

import analytics
from analytics.language import Text, number, p_phrase, percent, tr
from analytics.teaching.exercises.models import f_ratio, residual_df, residual_squares
from analytics.teaching.geometry import Noise, Projection, cochran, project
from dashboard.components.blocks import Block, Chart, Facts, Row
from dashboard.figures.distributions import normal_plot
from dashboard.figures.patients import Patients
from dashboard.figures.style import (
    ACCENT,
    GREY,
    MAIN,
    Plot,
    Trace,
    axis,
    colour,
)
from dashboard.figures.teaching import (
    law_plot,
    plot,
)
from dashboard.pages.course.controls import Controls
from dashboard.pages.course.lesson import Lesson

_NAMES, _TOP = ("y₁", "y₂", "y₃"), 8
_MODELS = {"groups": (0, 0, 1), "line": (1, 2, 3)}


def projecting(form: Controls) -> Iterator[Block]:
    x = _MODELS[form.one_of("model", tr("Model"), {"groups": tr("Groups"), "line": tr("A line")})]
    y = [
        form.slider(f"y{i + 1}", _NAMES[i], start, 0, _TOP, 0.5)
        for i, start in enumerate((5, 0, 7))
    ]
    found = project(y, x)
    names = {"model": tr("Model"), "residual": tr("Residual"), "total": tr("Total")}
    model, residual, total = (number(value, 2) for value in found.squares().values())
    yield Facts(
        {"{model} + {residual} = {total}".format(**names): f"{model} + {residual} = {total}"}
    )
    caption = tr("Drag to turn the figure. The residual always meets the plane at a right angle.")
    yield Chart("space", tr("Three observations, one vector"), _space(found, x, names), caption)


def _space(found: Projection, x: tuple[int, ...], names: dict[str, str]) -> Plot:
    def path(points: list[np.ndarray], shade: str, name: str = "", **style: object) -> Trace:
        places = dict(zip("xyz", np.array(points).T, strict=True))
        look = {
            "line": {"color": shade, "width": 7} | style,
            "name": name,
            "showlegend": bool(name),
        }
        return {"type": "scatter3d", "mode": "lines", "hoverinfo": "skip"} | places | look

    origin, ones, across = np.zeros(3), np.ones(3), np.array(x) - np.mean(x)
    across *= 0.4 * _TOP / abs(across).max()
    corners = [-across, across, _TOP * ones + across, _TOP * ones - across]
    plane = {
        "type": "mesh3d",
        "i": [0, 0],
        "j": [1, 2],
        "k": [2, 3],
        "color": MAIN,
        "opacity": 0.14,
    }
    labels = {"mode": "markers+text", "text": ["0", "y", "ȳ", "ŷ"], "textfont": {"size": 16}}
    traces = [
        plane | dict(zip("xyz", np.array(corners).T, strict=True)) | {"hoverinfo": "skip"},
        path([origin, _TOP * ones], GREY, tr("Constants"), width=3, dash="dash"),
        path([origin, found.y], GREY, width=2),
        path([found.mean, found.fitted], MAIN, names["model"]),
        path([found.fitted, found.y], ACCENT, names["residual"]),
        path([found.mean, found.y], colour(2), names["total"]),
        path([origin, *found], GREY) | labels | {"marker": {"size": 3, "color": GREY}},
    ]
    scene = {
        f"{a}axis": axis(name, showspikes=False, dtick=4)
        for a, name in zip("xyz", _NAMES, strict=True)
    }
    camera = {"eye": {"x": 1.95, "y": 0.6, "z": 0.3}, "center": {"z": -0.1}}
    view = {"aspectmode": "data", "camera": camera}
    return plot(traces, scene=scene | view, height=460, dragmode="turntable")


def simulating(form: Controls) -> Iterator[Block]:
    groups = form.count("groups", tr("Groups"), 4, 2, 6)
    n = form.count("n", tr("Subjects in each group"), 6, 2, 20)
    gap = form.slider("gap", tr("Shift of one group, in σ"), 0, 0, 2, 0.1)
    noises: dict[Noise, str] = {
        "normal": tr("Normal noise"),
        "skewed": tr("Skewed noise"),
        "heavy": tr("Heavy-tailed noise"),
    }
    found = cochran(groups, n, gap, form.one_of("noise", tr("Noise"), noises), form.seed())
    yield Facts(
        {
            tr("Average sum of squares, between"): number(found.means[0], 2),
            tr("Average sum of squares, within"): number(found.means[1], 2),
            tr("Their correlation"): number(found.correlation, 2),
            tr("Tests with p < 0.05"): percent(found.rejected, 1),
        }
    )
    between, within = found.df
    yield Row(
        [
            Chart("between", tr("Between groups"), law_plot(found.between, f"χ²({between})")),
            Chart("within", tr("Within groups"), law_plot(found.within, f"χ²({within})")),
            Chart("f", tr("Ratio of mean squares"), law_plot(found.f, f"F({between}, {within})")),
        ]
    )
    fit = analytics.distribution(found.residuals, variable="residual")
    w, p = fit.tables["summary"].select("shapiro_w", "shapiro_p").row(0)
    drawing = normal_plot(Patients(fit.data, fit.data.rows[:0]), fit, tr("Residual"))
    drawing.figure["layout"] |= {"height": 280, "dragmode": False}
    caption = tr("The first sample's residuals. Shapiro-Wilk: W = {w}, {p}.", w=w, p=p_phrase(p))
    yield Chart("normal", tr("Normal plot"), drawing, caption)


LESSON = Lesson(
    "anova",
    [projecting, simulating],
    {
        Text("The ANOVA of health spending"): "/regression?data=health_spending&tab=coefficients",
        Text("Its residuals"): "/regression?data=health_spending&tab=diagnostics",
    },
    [residual_squares, residual_df, f_ratio],
)
