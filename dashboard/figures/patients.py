"""Patients as marks: their names, their group's colour, and whether they are selected."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from analytics import Dataset
from analytics.arrays import Flags, Floats, Ints
from analytics.data.factor import Factor
from analytics.language import tr
from analytics.lazy import lazy
from dashboard.figures.picking import Gesture
from dashboard.figures.style import GREY, MAIN, Plot, Trace, colour, figure

MOST_DRAWN = 4000
_MOST_AS_SVG = 600


@dataclass(frozen=True, eq=False)
class Patients:
    """Methods take source rows, which must be rows of `data`."""

    data: Dataset
    selected: Ints  # source rows, in order
    colour_by: Factor | None = None

    def places(self, rows: Any) -> Ints:
        return np.searchsorted(self.data.rows, np.asarray(rows))

    @lazy
    def identifier(self) -> str | None:
        return next((n for n, v in self.data.variables.items() if v.kind == "identifier"), None)

    def names(self, rows: Any) -> list[str]:
        if self.identifier is None:
            word = tr("Row")
            return [f"{word} {row + 1}" for row in np.asarray(rows).tolist()]
        title = self.data.variables[self.identifier].title
        values = self.data.frame[self.identifier].gather(self.places(rows))
        return [f"{title} {'?' if value is None else value}" for value in values]

    def is_selected(self, rows: Any) -> Flags:
        return np.isin(rows, self.selected)

    def groups(self, rows: Ints) -> list[tuple[str | None, str, Ints]]:
        """The name and colour of each group, and its positions among `rows`."""
        if self.colour_by is None:
            return [(None, MAIN, np.arange(len(rows)))]
        codes = self.colour_by.codes[self.places(rows)]
        known = [
            (name, colour(i), np.flatnonzero(codes == i))
            for i, name in enumerate(self.colour_by.names)
        ]
        every = [*known, (tr("Missing"), GREY, np.flatnonzero(codes < 0))]
        return [group for group in every if len(group[2])]

    def sample(self, rows: Ints, *coordinates: Floats, most: int = MOST_DRAWN) -> Ints:
        """The positions to draw: a random share, some of the selection, and isolated points."""
        if len(rows) <= most:
            return np.arange(len(rows))
        rng, chosen = np.random.default_rng(0), np.flatnonzero(self.is_selected(rows))
        side, cell = (
            max(int((most / 2) ** (1 / max(len(coordinates), 1))), 1),
            np.zeros(len(rows), int),
        )
        for values in coordinates:
            share = (values - values.min()) / (np.ptp(values) or 1)
            cell = cell * side + np.minimum(share * side, side - 1).astype(int)
        one_a_cell = np.zeros(cell.max() + 1, dtype=int)
        one_a_cell[cell] = np.arange(len(rows))
        at_random = rng.choice(len(rows), most // 2, replace=False)
        return np.unique(
            np.concatenate([at_random, one_a_cell, rng.permutation(chosen)[: most // 8]])
        )

    def marks(self, rows: Ints, shade: str, name: str | None, crowd: int) -> Trace:
        """What any trace of one point a patient has. `crowd` is how many the chart draws."""
        size = 7 if crowd <= 300 else 5 if crowd <= 1500 else 4
        trace = {
            "name": name or "",
            "legendgroup": name,
            "showlegend": bool(name),
            "text": self.names(rows),
            "hoverinfo": "text+x+y",
            "marker": {"color": shade, "size": size, "opacity": 0.75},
            "selected": {"marker": {"opacity": 1, "size": size + 2}},
            "unselected": {"marker": {"opacity": 0.15}},
        }
        lit = np.flatnonzero(self.is_selected(rows)).tolist()
        return trace | ({"selectedpoints": lit} if len(self.selected) else {})

    def scatter(
        self, rows: Any, x: Any, y: Any, axes: tuple[Any, Any], *over: Trace, **layout: Any
    ) -> Plot:
        """A point for each patient, under the traces `over`. A lasso takes undrawn points too."""
        x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
        known = np.isfinite(x) & np.isfinite(y)
        rows, x, y = np.asarray(rows)[known], x[known], y[known]
        drawn = self.sample(rows, x, y)
        kind = {"type": "scatter" if len(drawn) <= _MOST_AS_SVG else "scattergl", "mode": "markers"}
        groups = [(name, shade, drawn[part]) for name, shade, part in self.groups(rows[drawn])]
        traces = [
            kind | {"x": x[part], "y": y[part]} | self.marks(rows[part], shade, name, len(drawn))
            for name, shade, part in groups
        ]

        def pick(gesture: Gesture) -> Ints:
            if len(gesture.clicked) == 2 and 0 <= gesture.clicked[0] < len(groups):
                trace, point = gesture.clicked
                return rows[groups[trace][2][point : point + 1]]
            return rows[gesture.encloses(x, y)]

        lines = [trace | {"type": kind["type"], "hoverinfo": "skip"} for trace in over]
        drawing = figure([*traces, *lines], *axes, dragmode="lasso", **layout)
        return Plot(drawing, pick, caveat=sample_caveat(len(drawn), len(rows)))


def sample_caveat(drawn: int, total: int) -> str | None:
    if drawn == total:
        return None
    return tr(
        "{drawn} of {total} patients are drawn; statistics and selections use them all.",
        drawn=drawn,
        total=total,
    )
