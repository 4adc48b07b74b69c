"""Cox's proportional-hazards regression."""

from typing import Any, Literal, Unpack

import numpy as np

from analytics.arguments import checked
from analytics.data.factor import Factor
from analytics.data.outcomes import FollowUp, Levels, follow_up, follow_up_columns
from analytics.messages import InputError, Notice
from analytics.methods.cox.result import Cox
from analytics.methods.regression.request import Options, Request
from analytics.numerics.families.hazards import Hazards

__all__ = ["Cox", "cox"]


@checked
def cox(
    data: Any,
    *,
    time: str,
    status: str | None = None,
    event: Levels = None,
    censored: Levels = None,
    start: str | None = None,
    strata: str | None = None,
    ties: Literal["efron", "breslow"] = "efron",
    **options: Unpack[Options],
) -> Cox:
    """With `start`, `time` is the end date. Without `status`, times such as `25*` are censored."""
    if ties not in ("efron", "breslow"):
        raise InputError("Ties are handled as efron or breslow.", option="ties")
    request = Request(**options)
    if strata and strata in (time, status, start, *request.predictors):
        raise InputError(
            "{column} defines the strata, so it can't be a predictor or the outcome too.",
            option="predictors" if strata in request.predictors else "strata",
            column=strata,
        )
    columns = follow_up_columns(time, status, start) | ({"strata": [strata]} if strata else {})
    used = request.rows(data, columns)
    followed = follow_up(used, time, status, event, censored, start)
    if not followed.event.count:
        raise InputError(
            "No row used has the event in {column}, so there is nothing to explain.",
            option="status",
            column=status or time,
        )
    layers = used.factor(strata, "strata") if strata else None
    family = Hazards(
        followed.time, followed.event.happened, layers.codes if layers else None, ties == "efron"
    )
    notices = [followed.event.notice, *_competing(followed), *_idle_strata(layers, followed)]
    fitted = request.run(used, family, *notices, events=followed.event.count)
    outcome = {"time": time, "status": status, "start": start}
    return Cox(**fitted, columns=outcome, follow_up=followed, strata=layers, family=family)


def _competing(followed: FollowUp) -> list[Notice]:
    notice = Notice(
        "competing_events",
        "{count} {count:patient|patients} had a competing event, so the hazard ratios are "
        "cause-specific, and the model gives no patient's risk.",
        count=int(followed.competing.sum()),
    )
    return [notice] if followed.competing.any() else []


def _idle_strata(strata: Factor | None, followed: FollowUp) -> list[Notice]:
    if strata is None:
        return []
    is_idle = (strata.counts == 1) | (np.bincount(strata.codes, followed.event.happened) == 0)
    notice = Notice(
        "idle_stratum",
        "In {column}, {levels} {levels:has|have} a single patient or no event, and "
        "{levels:adds|add} nothing to the fit. Consider merging levels.",
        column=strata.variable.name,
        levels=[strata.names[i] for i in np.flatnonzero(is_idle)],
    )
    return [notice] if is_idle.any() else []
