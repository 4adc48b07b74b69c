"""Predictions against what happened."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from analytics.language import tr
from dashboard.figures.style import (
    ACCENT,
    GREY,
    Plot,
    Trace,
    axis,
    colour,
    figure,
    line,
    risk_axis,
    whiskers,
)


def calibration_plot(
    curves: pl.DataFrame,
    drawn: Mapping[str, str],
    groups: pl.DataFrame | None,
    is_risk: bool = True,
) -> Plot:
    """`drawn` names the columns of `curves` to draw: the last is solid, and any other dotted."""
    ends = [0, 1] if is_risk else [curves["predicted"].min(), curves["predicted"].max()]
    traces: list[Trace] = [line(ends, ends, GREY, width=1, dash="dash") | {"hoverinfo": "skip"}]
    for i, ((target,), curve) in enumerate(curves.group_by("target", maintain_order=True)):
        for column, name in drawn.items():
            dash = "solid" if column == list(drawn)[-1] else "dot"
            label = f"{target}, {name}" if target else name
            traces.append(
                line(curve["predicted"], curve[column].cast(float), colour(i), label, dash=dash)
            )
        if groups is not None:
            own = groups.filter(pl.col("target").eq_missing(target))
            bars = whiskers(own["observed"], own["ci_low"], own["ci_high"], colour(i))
            points = {"mode": "markers", "marker": {"color": colour(i), "size": 8}, "error_y": bars}
            label = "" if target else tr("Groups of similar risk") if is_risk else tr("Groups")
            traces.append(line(own["predicted"], own["observed"], colour(i), label) | points)
    axes = risk_axis(tr("Predicted risk")), risk_axis(tr("Observed risk"))
    if not is_risk:
        axes = axis(tr("Predicted")), axis(tr("Observed"))
    return Plot(figure(traces, *axes, height=380))


def decision_plot(curve: pl.DataFrame) -> Plot:
    x, best = (
        curve["threshold"],
        float(np.nanmax(curve.select("model", "treat_all").to_numpy(), initial=0.01)),
    )
    traces = [
        line(x, 0 * x, GREY, tr("Treat nobody"), width=1.5),
        line(x, curve["treat_all"], ACCENT, tr("Treat everybody"), width=1.5),
        line(x, curve["model"], colour(0), tr("Follow the model")),
    ]
    y = axis(tr("Net benefit"), range=[-best / 5, best * 1.08])
    return Plot(figure(traces, risk_axis(tr("Threshold of risk")), y, height=380))
