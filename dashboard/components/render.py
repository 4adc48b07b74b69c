"""Blocks as Dash components."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from dash import html
from dash.development.base_component import Component
from markupsafe import Markup

from analytics import InputError
from analytics.arrays import Ints
from dashboard.components.blocks import (
    Block,
    Button,
    Chart,
    Facts,
    Fields,
    Finding,
    Note,
    Panel,
    Row,
    Tabs,
)
from dashboard.components.form import Form
from dashboard.components.markup import Element, static, tag
from dashboard.components.table import Table
from dashboard.figures.patients import lights_apart
from dashboard.figures.picking import Gesture
from dashboard.figures.style import escaped
from dashboard.visit import Visit


@dataclass(frozen=True)
class Renderer:
    visit: Visit
    labels: Mapping[str, str] = field(default_factory=dict)  # of the columns, for messages
    select: Callable[[Ints, bool], object] | None = None  # takes rows, and whether they add

    def stack(self, blocks: Iterable[Block], id: str, beside: Form | None = None) -> Component:
        """An InputError ends the blocks. It shows at its field, here or `beside`, or else last."""
        gathered: list[Block] = []
        try:
            gathered.extend(blocks)
        except InputError as error:
            message, column = error.text.render(self.labels), error.params.get("column")
            forms = [block.form for block in gathered if isinstance(block, Fields)]
            if not any(form.blame(error.option, message, column) for form in forms):
                if beside and beside.blame(error.option, message, column):
                    message = beside.complaint
                gathered.append(Note(message, "warning"))
        return html.Div(self._each(gathered, id), id=id, className="stack")

    def _each(self, blocks: Iterable[Block], id: str) -> list[Component]:
        return [self._draw(block, f"{id}-{i}") for i, block in enumerate(blocks)]

    def _draw(self, block: Block, id: str) -> Component:
        match block:
            case Finding() | Note() | Facts():
                return static(prose(block), id=id)
            case Table():
                title = tag("h3", block.title)
                return static(title, block.markup(), id=f"table:{block.key}", class_="card wide")
            case Chart():
                return self._chart(block)
            case Fields():
                controls = [declared.draw() for declared in block.form.fields]
                return html.Div(controls, id=f"{id}-fields", className="fields")
            case Button():
                action = self.visit.on(block.key, lambda _: block.press())
                button = tag("button", block.label, class_="button", data_action=action)
                return static(button, id=id, class_="action")
            case Row():
                return html.Div(self._each(block.blocks, id), id=f"{id}-row", className="row")
            case Tabs():
                return self._tabs(block)
            case Panel():
                return block.component

    def _chart(self, chart: Chart) -> Component:
        plot, key, action = chart.plot, f"chart:{chart.key}", None
        if (pick := plot.pick) and (select := self.select):

            def picked(argument: object) -> None:
                gesture = Gesture.parse(argument)
                select(pick(gesture), gesture.adds)

            action = self.visit.on(key, picked)
        elif follow := plot.follow:
            action = self.visit.on(key, lambda argument: follow(Gesture.parse(argument)))
        caption = " ".join(filter(None, [chart.caption, plot.caveat]))
        figure, lit = lights_apart(plot.figure)
        parts = [
            static(tag("h3", chart.title), id=f"{key}:title"),
            Element(
                "Chart", id=key, figure=escaped(figure), lit=lit, label=chart.title, action=action
            ),
            static(caption and tag("p", caption, class_="caption"), id=f"{key}:caption"),
        ]
        return html.Div(parts, id=f"{key}:card", className="card")

    def _tabs(self, block: Tabs) -> Component:
        name = block.option
        open_tab = next((t for t in block.tabs if t.key == self.visit.first(name)), block.tabs[0])
        buttons = (
            tag(
                "button",
                tab.title,
                id=f"{name}-{tab.key}",
                role="tab",
                aria_selected=str(tab is open_tab).lower(),
                tabindex=0 if tab is open_tab else -1,
                data_option=name,
                value=tab.key,
            )
            for tab in block.tabs
        )
        bar = static(tag("div", buttons, role="tablist"), id=f"{name}-bar", class_="tab-bar")
        panel = self.stack(_deferred(open_tab.blocks), f"panel:{open_tab.key}", open_tab.beside)
        return html.Div([bar, html.Div(panel, role="tabpanel")], id=f"{name}s", className="tabs")


def prose(block: Finding | Note | Facts) -> Markup:
    if isinstance(block, Finding):
        return tag("p", block.text, class_="finding")
    if isinstance(block, Note):
        remedy = block.remedy and tag("a", block.remedy[0], href=block.remedy[1], class_="button")
        return tag("p", tag("span", block.text), remedy, class_=f"note {block.tone}")
    facts = (tag("div", tag("dt", name), tag("dd", value)) for name, value in block.values.items())
    return tag("dl", facts, class_="facts")


def _deferred(blocks: Callable[[], Iterable[Block]]) -> Iterable[Block]:
    yield from blocks()
