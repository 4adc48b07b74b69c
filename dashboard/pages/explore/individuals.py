"""Pictures of individuals: a line or a small drawing each, with a key to the variables."""

from collections.abc import Callable, Iterator
from math import ceil

import numpy as np
import polars as pl
from markupsafe import Markup

import analytics
from analytics.arrays import Floats, Ints
from analytics.language import tr
from analytics.methods.describe.pictures import Profiles
from dashboard.components.blocks import Block, Chart, Fields, Note, Panel
from dashboard.components.markup import static, tag
from dashboard.components.options import Options
from dashboard.components.table import Table, numbers, words
from dashboard.components.view import View
from dashboard.figures import pictures
from dashboard.figures.profiles import andrews_curves, parallel_coordinates
from dashboard.pages.explore.common import measure, other_notices, titles, variable_column

Draw = Callable[[Floats, bool], Markup]
PAGE_SIZE = 40
_MOST_VARIABLES = 20
_DRAWINGS: dict[str, Draw] = {
    "stars": pictures.star,
    "glyphs": pictures.glyph,
    "faces": pictures.face,
    "bars": pictures.profile,
}


def profiles(view: View) -> Iterator[Block]:
    form, names = view.form(), view.keywords["variables"]
    kinds = {
        "parallel": tr("Parallel coordinates"),
        "andrews": tr("Andrews curves"),
        "stars": tr("Stars"),
        "glyphs": tr("Glyphs"),
        "faces": tr("Chernoff faces"),
        "bars": tr("Profiles"),
    }
    kind = form.choice("picture", tr("Picture"), kinds, "parallel", strict=False) or "parallel"
    fit = view.run(analytics.profiles, **view.keywords)
    most = {"faces": len(pictures.FEATURES), "andrews": len(names)}.get(kind, _MOST_VARIABLES)
    key = fit.variables.head(most)
    if kind == "parallel":
        narrows = form.toggle("narrow", tr("Each brush narrows the selection"))
        plot = parallel_coordinates(view.patients, fit, titles(view, names[:most]), narrows)
        hint = tr("Drag along an axis to select the patients in that range.")
        shown: Block = Chart("parallel", kinds[kind], plot, hint)
    elif kind == "andrews":
        hint = tr("Each curve sums these terms, weighted by the patient’s scaled values.")
        shown = Chart("andrews", kinds[kind], andrews_curves(view.patients, fit), hint)
    else:
        shown = _gallery(
            view, fit, _page(view, form, fit), kinds[kind], _DRAWINGS[kind], key.height
        )
    yield Fields(form)
    yield from other_notices(view, fit)
    if len(names) > most:
        yield Note(tr("The first {count} variables are drawn.", count=most), "info")
    yield shown
    yield _key(view, key, kind)


def _page(view: View, form: Options, fit: Profiles) -> Ints:
    """The positions to draw."""
    places = np.arange(fit.n)
    if len(view.patients.selected) and form.toggle("lit", tr("Selected patients first")):
        places = np.argsort(~view.patients.is_selected(fit.data.rows), kind="stable")
    pages = ceil(fit.n / PAGE_SIZE)
    page = 1.0
    if pages > 1:
        label = tr("Page, of {count}", count=pages)
        page = form.slider("page", label, 1, 1, pages, 1)
    return places[(int(page) - 1) * PAGE_SIZE :][:PAGE_SIZE]


def _gallery(view: View, fit: Profiles, places: Ints, title: str, draw: Draw, count: int) -> Panel:
    patients, rows = view.patients, fit.data.rows[places]
    values = fit.rows[places][:, 1 : count + 1].to_numpy()
    groups = patients.groups(rows)
    shades = {place: shade for _, shade, members in groups for place in members.tolist()}

    def toggle(argument: object) -> None:
        clicked = rows[rows.astype(str) == str(argument)]
        view.visit.workspace.select(view.source, np.setxor1d(patients.selected, clicked))

    action, lit = view.visit.on("picture", toggle), patients.is_selected(rows)
    buttons = (
        tag(
            "button",
            pictures.svg(draw(values[i], False), shades[i]),
            name,
            data_action=action,
            data_argument=rows[i],
            aria_pressed=str(lit[i]).lower(),
        )
        for i, name in enumerate(patients.names(rows))
    )
    key = draw is not pictures.face and tag(
        "div", pictures.svg(draw(np.ones(count), True), "var(--muted)"), tr("Key")
    )
    legend = (
        tag("span", tag("i", style=f"background:{shade}"), name)
        for name, shade, _ in groups
        if name
    )
    card = static(
        tag("h3", title),
        tag("p", legend, class_="legend"),
        tag("div", key, buttons, class_="gallery dimmed" if len(patients.selected) else "gallery"),
        tag("p", tr("Click a picture to select the patient, or to let go."), class_="caption"),
        id="gallery",
        class_="card",
    )
    return Panel(card)


def _key(view: View, variables: pl.DataFrame, kind: str) -> Table:
    def part(place: int) -> str:
        if kind == "andrews":
            return variables["term"][place]
        return str(pictures.FEATURES[place] if kind == "faces" else place + 1)

    columns = [
        words(tr("Drawn as"), "place", part),
        variable_column(view),
        numbers(tr("Smallest (0)"), "min", measure),
        numbers(tr("Largest (1)"), "max", measure),
    ]
    return Table("key", tr("Key"), variables.with_row_index("place"), columns)
