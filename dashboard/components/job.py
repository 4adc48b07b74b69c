"""A button that starts a long job, then its progress, with a way to cancel."""

from collections.abc import Generator
from hashlib import sha256
from typing import Any

from analytics.language import language, percent, tr
from dashboard.components.blocks import Block, Button, Note, Panel
from dashboard.components.markup import static, tag
from dashboard.state.jobs import Work
from dashboard.visit import Visit

_PATIENCE = 0.25  # seconds; a job that ends sooner never shows its progress


def job(
    visit: Visit, name: str, label: str, inputs: Any, work: Work
) -> Generator[Block, None, Any]:
    """`result = yield from job(...)` is None until the work is done for these very `inputs`."""
    jobs, owner = visit.services.jobs, visit.workspace.owner
    key = sha256(repr((name, inputs, language())).encode()).hexdigest()
    found = jobs.get(owner, key)
    if found and not found.ended.is_set():
        visit.effects["refresh"] = 400
        cancel = visit.on(f"{name}:cancel", lambda _: jobs.cancel(owner, key))
        bar = (
            tag("progress", value=f"{found.share:.2f}", aria_label=label),
            tag("span", percent(found.share)),
        )
        # Apart from the bar, so that it stays under the pointer while the bar is redrawn.
        button = tag("button", tr("Cancel"), class_="button", data_action=cancel)
        yield Panel(static(bar, id=f"{name}:progress", class_="progress"))
        yield Panel(static(button, id=f"{name}:cancel"))
        return None
    if found and not found.problem:
        return found.result
    if found and found.problem:
        yield Note(found.problem, "warning")
    yield Button(name, label, lambda: jobs.start(owner, key, work).ended.wait(_PATIENCE))
    return None
