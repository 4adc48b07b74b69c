"""Signal against noise, and least squares as maximum likelihood."""

from collections.abc import Iterator

import numpy as np

from analytics.language import Text, number, p_value, tr
from analytics.teaching.exercises.models import fitted_intercept, fitted_slope, likeliest_variance
from analytics.teaching.signal import INTERCEPT, SIGMA, SIZE, SLOPE, group_sample, line_sample
from dashboard.components.blocks import Block, Chart, Facts, Finding, Row
from dashboard.figures.style import (
    ACCENT,
    GREY,
    Trace,
    axis,
    labelled_axis,
    line,
)
from dashboard.figures.teaching import (
    cursor_plot,
    dots,
    plot,
    segments,
)
from dashboard.pages.course.controls import Controls
from dashboard.pages.course.lesson import Lesson

_MEANS = {"A": 15, "B": 20, "C": 25}


def sampling(form: Controls) -> Iterator[Block]:
    is_line = (
        form.one_of("signal", tr("Signal"), {"line": tr("A line"), "groups": tr("Groups")})
        == "line"
    )
    if is_line:
        slope = form.slider("slope", tr("Slope"), SLOPE, -4, 4, 0.1)
        intercept = form.slider("intercept", tr("Intercept"), INTERCEPT, 0, 50, 1)
    else:
        means = [
            form.slider(f"mean.{name}", tr("Mean of {group}", group=name), mean, 0, 40, 1)
            for name, mean in _MEANS.items()
        ]
    sigma = form.slider("sigma", tr("Noise σ"), SIGMA, 0.5, 20, 0.5)
    n = form.count("n", tr("Subjects") if is_line else tr("Subjects in each group"), SIZE, 3, 100)
    seed = form.seed()
    sample = (
        line_sample(slope, intercept, sigma, n, seed)
        if is_line
        else group_sample(means, sigma, n, seed)
    )
    stats, x = sample.fit.stats, sample.x
    yield Finding(
        tr("The F test detects a signal in this sample.")
        if stats["p"] < 0.05
        else tr("In this sample, the F test can't tell a signal from noise.")
    )
    estimates = {tr("Estimated σ"): number(stats["sigma"], 2), "R²": number(stats["r2"], 2)}
    yield Facts(estimates | {"F": number(stats["f"], 1), "p": p_value(stats["p"])})

    def level(y: np.ndarray, shade: str, name: str, dash: str) -> Trace:
        if is_line:
            return line(x, y, shade, name, dash=dash)
        return segments(
            (x[::n] - 0.35, y[::n]), (x[::n] + 0.35, y[::n]), shade, name, dash=dash, width=2.2
        )

    spread = 0 if is_line else np.tile(np.linspace(-0.25, 0.25, n), len(_MEANS))
    traces = [
        level(sample.signal, GREY, tr("Signal"), "dash"),
        level(
            sample.fit.rows["fitted"].to_numpy(), ACCENT, tr("Estimated from the sample"), "solid"
        ),
        dots(x + spread, sample.y),
    ]
    # The axis stays put, or more noise would look the same as less.
    y_axis = axis("y", range=[min(-10, sample.y.min() - 3), max(55, sample.y.max() + 3)])
    x_axis = "x" if is_line else labelled_axis(list(_MEANS))
    yield Chart("sample", tr("One sample"), plot(traces, x_axis, y_axis))


def fitting(form: Controls) -> Iterator[Block]:
    slope = form.slider("a", tr("Your slope"), -1, -5, 1, 0.05)
    intercept = form.slider("b", tr("Your intercept"), 30, 20, 50, 0.25)
    sample = line_sample()
    best_intercept, best_slope = sample.fit.tables["coefficients"]["estimate"]
    form.setter("best", tr("Go to the best line"), {"a": best_slope, "b": best_intercept})
    criteria = {
        "squares": (tr("Sum of squared residuals"), sample.squares),
        "likelihood": (tr("Log-likelihood"), sample.log_likelihood),
    }
    yield Facts(
        {
            title: tr(
                "{value} (best: {best})",
                value=number(criterion(slope, intercept), 1),
                best=number(criterion(best_slope, best_intercept), 1),
            )
            for title, criterion in criteria.values()
        }
    )
    x, yours, slopes = sample.x, intercept + slope * sample.x, np.linspace(-5, 1, 121)
    traces = [segments((x, sample.y), (x, yours)), line(x, yours, ACCENT), dots(x, sample.y)]
    drawing = plot(traces, "x", axis("y", range=[0, 50]), height=260)
    charts = [Chart("line", tr("Your line and its residuals"), drawing)]
    for key, (title, criterion) in criteria.items():
        here = slope, criterion(slope, intercept)
        curve = cursor_plot(slopes, criterion(slopes, intercept), here, tr("Slope"), None)
        charts.append(Chart(key, title, curve))
    yield Row(charts)


LESSON = Lesson(
    "signal",
    [sampling, fitting],
    {Text("Health spending against age"): "/regression?data=health_spending"},
    [fitted_slope, fitted_intercept, likeliest_variance],
)
