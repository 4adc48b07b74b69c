"""Groups on the canonical plane, or along the only axis."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from analytics.language import tr
from dashboard.figures.patients import Patients
from dashboard.figures.style import GREY, Plot, Trace, axis, faded, guide, line

Shades = Mapping[str, str]  # by group, in the order of the groups


def plane_plot(
    patients: Patients,
    tables: Mapping[str, pl.DataFrame],
    regions: pl.DataFrame,
    shades: Shades,
    titles: list[str],
    subject: pl.DataFrame | None,
) -> Plot:
    """`tables` are the result's; `subject` holds the coordinates of a new one."""
    over: list[Trace] = []
    for name, shade in shades.items():
        ellipse, centre = (_xy(tables[t].filter(group=name)) for t in ("ellipses", "centroids"))
        own = {"showlegend": False}
        over.append(line(*ellipse, shade, name, width=1.4) | own)
        over.append(line(*centre, shade, name) | own | _marker("diamond", shade, 13))
    if subject is not None:
        over.append(line(*_xy(subject), GREY, tr("New subject")) | _marker("star", "#ffd84d", 20))
    x, y = map(np.unique, _xy(regions))
    axes = axis(titles[0], range=x[[0, -1]], ticks=""), axis(titles[1], range=y[[0, -1]], ticks="")
    scores = tables["scores"]
    plot = patients.scatter(scores["row"], *_xy(scores), axes, *over, height=440)
    codes = regions["group"].replace_strict(list(shades), range(len(shades))).to_numpy()
    bands = [
        [(i + edge) / len(shades), faded(shade, 0.1)]
        for i, shade in enumerate(shades.values())
        for edge in (0, 1)
    ]
    grid = {"type": "heatmap", "x": x, "y": y, "z": codes.reshape(len(y), len(x))}
    colours = {"colorscale": bands, "zmin": -0.5, "zmax": len(shades) - 0.5, "showscale": False}
    # Last, as a click names a trace by its place. Plotly draws it under the points all the same.
    plot.figure["data"].append(grid | colours | {"hoverinfo": "skip"})
    return plot


def axis_plot(
    patients: Patients,
    scores: pl.DataFrame,
    densities: pl.DataFrame,
    shades: Shades,
    title: str,
    cutoff: float | None,
    subject: float | None,
) -> Plot:
    """`scores` has row, group and score. Each group's patients lie on a strip under the curves."""
    over: list[Trace] = []
    for name, shade in shades.items():
        own, hidden = densities.filter(group=name), {"showlegend": False}
        fill = {"fill": "tozeroy", "fillcolor": faded(shade)}
        over.append(line(own["score"], own["weighted_density"], shade, name) | hidden | fill)
        over.append(
            line(own["score"], own["weighted_normal"], shade, name, width=1.2, dash="dot") | hidden
        )
    top = np.nanmax(densities.select("weighted_density", "weighted_normal").to_numpy())
    if subject is not None:
        over.append(line([subject], [0], GREY, tr("New subject")) | _marker("star", "#ffd84d", 20))
    strip = scores["group"].replace_strict(list(shades), range(len(shades))).to_numpy()
    jitter = np.random.default_rng(0).uniform(-0.3, 0.3, len(strip))
    y_axis = axis(tr("Density × prior"), showticklabels=False, showgrid=False)
    shapes = [] if cutoff is None else [guide(x=cutoff, label=tr("Cut-off"))]
    heights = -0.09 * top * (strip + 0.8 + jitter)
    rows, x, axes = scores["row"], scores["score"], (title, y_axis)
    return patients.scatter(rows, x, heights, axes, *over, hover="x", shapes=shapes, height=400)


def _xy(table: pl.DataFrame) -> tuple[Any, Any]:
    return table["axis_1"].to_numpy(), table["axis_2"].to_numpy()


def _marker(symbol: str, shade: str, size: int) -> Trace:
    outline = {"color": "#1c2733", "width": 1.2}
    marker = {"symbol": symbol, "color": shade, "size": size, "line": outline}
    return {"mode": "markers", "marker": marker}
