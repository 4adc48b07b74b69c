"""Principal components: the scree plot, the biplot, the correlation circle and the 3D view."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from analytics.arrays import Floats, Ints
from analytics.language import percent, tr
from analytics.methods.pca.biplot import Biplot
from analytics.methods.pca.components import Components
from dashboard.figures.distributions import by_group
from dashboard.figures.labels import FONT_SIZE, label_size, place_labels
from dashboard.figures.patients import Patients, sample_caveat
from dashboard.figures.picking import Gesture
from dashboard.figures.style import (
    ACCENT,
    GREY,
    GUIDE,
    MAIN,
    Plot,
    Trace,
    axis,
    faded,
    figure,
    line,
)

MOST_ARROWS = 20
MOST_AXES = 30
_ARROW = "#6f7c8a"
# The height of a chart, and the least room that it leaves for drawing, in pixels.
_WIDE, _NARROW = (580, np.array([570, 470])), (420, np.array([270, 290]))


def component_name(number: int) -> str:
    return tr("PC{number}", number=str(number))


def scree_plot(fit: Components) -> Plot:
    table, noise = fit.components.head(MOST_AXES), fit.parallel.head(MOST_AXES)
    x = np.arange(1, table.height + 1)
    bars = {"type": "bar", "x": x, "y": table["eigenvalue"].to_numpy(), "name": tr("Eigenvalue")}
    kaiser = line([0.5, len(x) + 0.5], [fit.kaiser_limit] * 2, GREY, tr("Kaiser’s rule"))
    dotted = {"mode": "lines+markers"}
    traces = [
        bars | {"marker": {"color": faded(MAIN, 0.8)}, "hoverinfo": "y+name"},
        line(x, table["cumulative"], ACCENT, tr("Cumulative share")) | dotted | {"yaxis": "y2"},
        kaiser | {"line": GUIDE | {"width": 1.6}},
        line(x, noise["noise_limit"], "#b0569b", tr("Parallel analysis"), dash="dot") | dotted,
    ]
    share = {"overlaying": "y", "side": "right", "range": [0, 1.04], "showgrid": False}
    share |= {"tickformat": ".0%", "hoverformat": ".1%", "tickmode": "linear", "dtick": 0.25}
    across = axis(tr("Component"), dtick=1 + len(x) // 15, showgrid=False)
    up = axis(tr("Eigenvalue"), rangemode="tozero")
    return Plot(figure(traces, across, up, yaxis2=share, height=380))


def biplot(patients: Patients, plane: Biplot, labels: Mapping[str, str], ellipses: bool) -> Plot:
    rows, arrows = plane.rows, _longest(plane.variables)
    aside, levels = plane.supplementary_rows, plane.supplementary_levels.head(MOST_ARROWS)
    tips = _xy(arrows) * plane.stretch
    contours = {
        name: _xy(part)
        for name, part in (by_group(plane.ellipses) if ellipses else {}).items()
        if name is not None
    }
    points = np.vstack([_xy(rows), _xy(aside)])
    every = np.vstack([points, tips, *contours.values()])
    low, high = every.min(axis=0), every.max(axis=0)
    margin = 0.07 * (high - low).max()
    over = [
        line(contour[:, 0], contour[:, 1], patients.shade(name), name, width=1.4)
        | {"showlegend": False}
        for name, contour in contours.items()
    ]
    over.append(_arrows(tips, 0.25 * margin))
    if aside.height:
        rings = _xy(aside)[:: aside.height // 1000 + 1]
        over.append(_symbols(rings, tr("Supplementary patients"), "circle-open"))
    if levels.height:
        over.append(_symbols(_xy(levels), tr("Supplementary categories"), "diamond"))
    names = [labels[name] for name in arrows["variable"]] + levels["level"].to_list()
    layout = _labelled(np.vstack([tips, _xy(levels)]), names, low - margin, high + margin)
    axes = _equal_axes(plane, low - margin, high + margin)
    sources = np.r_[rows["row"].to_numpy(), aside["row"].to_numpy()].astype(np.intp)
    plot = patients.scatter(sources, points[:, 0], points[:, 1], axes, *over, **layout)
    return replace(
        plot, caveat=" ".join(filter(None, [plot.caveat, _arrow_caveat(plane.variables)]))
    )


def correlation_circle(plane: Biplot, labels: Mapping[str, str]) -> Plot:
    arrows, turn = _longest(plane.circle), np.linspace(0, 2 * np.pi, 121)
    tips, is_extra = _xy(arrows), arrows["supplementary"].to_numpy()
    traces = [line(np.cos(turn), np.sin(turn), GREY, width=1), _arrows(tips[~is_extra], 0.05, MAIN)]
    if is_extra.any():
        traces.append(_arrows(tips[is_extra], 0.05, ACCENT, tr("Supplementary variables")))
    corner, names = np.array([1.25, 1.15]), [labels[name] for name in arrows["variable"]]
    layout = _labelled(tips, names, -corner, corner)
    traces = [trace | {"hoverinfo": "skip"} for trace in traces]
    drawing = figure(traces, *_equal_axes(plane, -corner, corner), **layout)
    return Plot(drawing, caveat=_arrow_caveat(plane.circle))


def space_plot(patients: Patients, space: Biplot, labels: Mapping[str, str]) -> Plot:
    """Plotly can't mark points as selected in 3D, so the others get a fainter trace."""
    rows, points = space.data.rows, space.rows.select("x", "y", "z").to_numpy()
    drawn = patients.sample(rows, *points.T)
    is_lit = patients.is_selected(rows) | (not len(patients.selected))
    traces, owners = list[Trace](), list[Ints]()
    for name, shade, members in patients.groups(rows[drawn]):
        for wanted, opacity in ((True, 0.85), (False, 0.15)):
            part = drawn[members][is_lit[drawn[members]] == wanted]
            owners.append(rows[part])
            marks = {
                "mode": "markers",
                "marker": {"color": shade, "size": 3.5, "opacity": opacity},
                "text": patients.names(rows[part]),
                "name": name or "",
                "legendgroup": name,
                "showlegend": bool(name) and wanted == is_lit[drawn[members]].any(),
            }
            traces.append(_in_space(points[part]) | marks)
    arrows = _longest(space.variables)
    tips = arrows.select("x", "y", "z").to_numpy() * space.stretch
    shafts = np.stack([0 * tips, tips, np.nan * tips], axis=1).reshape(-1, 3)
    names = [text for name in arrows["variable"] for text in ("", labels[name], "")]
    style = {"mode": "lines+text", "line": {"color": _ARROW, "width": 3}, "hoverinfo": "skip"}
    traces.append(_in_space(shafts) | style | {"text": names, "showlegend": False})
    scene: dict[str, Any] = {
        f"{name}axis": axis(title, showgrid=True, gridcolor=GREY, showspikes=False, nticks=5)
        for name, title in zip("xyz", _axis_titles(space), strict=True)
    }
    scene["aspectmode"] = "data"
    near, far = (
        scene | {"camera": {"eye": {"x": 0.5 * away, "y": -away, "z": 0.5 * away}}}
        for away in (1.8, 2.7)
    )

    def pick(gesture: Gesture) -> Ints:
        return gesture.among(owners)

    caveat = sample_caveat(len(drawn), len(rows))
    narrow, legend = {"scene": far, "height": 420}, {"itemsizing": "constant"}
    shown = figure(traces, scene=near, height=560, legend=legend, meta={"narrow": narrow})
    return Plot(shown, pick, caveat=caveat)


def _in_space(points: Floats) -> Trace:
    return {"type": "scatter3d", "hoverinfo": "text"} | dict(zip("xyz", points.T, strict=True))


def _xy(table: pl.DataFrame) -> Floats:
    return table.select("x", "y").to_numpy().astype(float)


def _longest(variables: pl.DataFrame) -> pl.DataFrame:
    length = pl.col("x") ** 2 + pl.col("y") ** 2
    known = variables.filter(length > 0)
    return known.sort(length, descending=True, maintain_order=True).head(MOST_ARROWS)


def _arrow_caveat(variables: pl.DataFrame) -> str | None:
    if variables.height <= MOST_ARROWS:
        return None
    return tr("Only the {count} longest arrows are drawn.", count=MOST_ARROWS)


def _arrows(tips: Floats, head: float, shade: str = _ARROW, name: str | None = None) -> Trace:
    ends = tips[:, 0] + 1j * tips[:, 1]
    back = ends / abs(ends) * np.minimum(head, abs(ends) / 2)
    barbs = ends - back * np.exp(0.4j), ends - back * np.exp(-0.4j)
    gap = ends * np.nan
    path = np.c_[0 * ends, ends, gap, barbs[0], ends, barbs[1], gap].ravel()
    return line(path.real, path.imag, shade, name, width=1.6)


def _symbols(points: Floats, name: str, symbol: str) -> Trace:
    marker = {"symbol": symbol, "size": 12, "color": _ARROW}
    return line(points[:, 0], points[:, 1], name=name) | {"mode": "markers", "marker": marker}


def _axis_titles(plane: Biplot) -> list[str]:
    shares = zip(plane.numbers, plane.axes["share"], strict=True)
    return [f"{component_name(number)} ({percent(share, 1)})" for number, share in shares]


def _equal_axes(plane: Biplot, low: Floats, high: Floats) -> tuple[Any, Any]:
    zero = {"zeroline": True, "zerolinecolor": faded(GREY, 0.5), "showgrid": False}
    x, y = (
        axis(title, range=[low[i], high[i]], **zero) for i, title in enumerate(_axis_titles(plane))
    )
    return x, y | {"scaleanchor": "x", "scaleratio": 1}


def _labelled(tips: Floats, names: list[str], low: Floats, high: Floats) -> dict[str, Any]:
    """Labels are centred in the data's units, so a larger chart only moves them further apart."""
    names = [name if len(name) <= 26 else name[:25] + "…" for name in names]
    sizes = np.array([label_size(name) for name in names]).reshape(-1, 2)

    def layout(height: int, room: Floats) -> dict[str, Any]:
        scale = (room / (high - low)).min()
        middle = (low + high) / 2 * scale
        centres = place_labels(tips * scale, sizes, middle - room / 2, middle + room / 2)
        gaps = (abs(centres - tips * scale) - sizes / 2).max(axis=1)
        leader = {"axref": "x", "ayref": "y", "arrowwidth": 0.7, "arrowcolor": GREY, "standoff": 2}
        annotations = [
            {"text": name, "font": {"size": FONT_SIZE, "weight": 550}, "borderpad": 0}
            | (
                {"x": tip[0], "y": tip[1], "ax": x, "ay": y, "arrowhead": 0} | leader
                if gap > 12
                else {"x": x, "y": y, "showarrow": False}
            )
            for name, tip, (x, y), gap in zip(names, tips, centres / scale, gaps, strict=True)
            if np.isfinite(x)
        ]
        return {"annotations": annotations, "height": height}

    return layout(*_WIDE) | {"meta": {"narrow": layout(*_NARROW)}}
