"""The rows themselves, under what a user should know before trusting them."""

from collections.abc import Iterator

from analytics.data.overview import columns_with_likely_codes
from analytics.language import Text, tr
from analytics.messages import Notice
from dashboard.components.blocks import Block, Note, Panel
from dashboard.components.grid import grid
from dashboard.components.markup import static, tag
from dashboard.components.render import prose
from dashboard.components.view import View
from dashboard.pages.data.variables import editor_address

_UNFOLDED = 4


def blocks(view: View) -> Iterator[Block]:
    notes = [*_likely_codes(view), *(_note(view, notice) for notice in view.data.notices)]
    notes.sort(key=lambda note: note.tone != "warning")
    yield from notes[:_UNFOLDED]
    if rest := notes[_UNFOLDED:]:
        more = tag("summary", tr("{count} more {count:notice|notices}", count=len(rest)))
        folded = tag("details", more, tag("div", map(prose, rest), class_="stack"), class_="fold")
        yield Panel(static(folded, id="notices"))
    yield grid(view)


def _note(view: View, notice: Notice) -> Note:
    if notice.code != "stray_cells":
        return Note(view.say(notice.text), "info")
    editor = editor_address(view, notice.params["column"])
    return Note(view.say(notice.text), "warning", (tr("Mend these cells"), editor))


def _likely_codes(view: View) -> Iterator[Note]:
    names = view.visit.services.cache.get(
        view.source.owner,
        (view.source.version, "codes"),
        lambda: columns_with_likely_codes(view.data),
        lambda found: 100 * len(found),
    )
    if names:
        text = Text("Some values of {columns} look like codes for a missing value.", columns=names)
        yield Note(view.say(text), "warning", (tr("Check them"), editor_address(view, names[0])))
