"""The options common to every regression, and the way from them to a fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Required, TypedDict

from analytics.data.dataset import Dataset
from analytics.data.frames import as_dataset
from analytics.data.variable import Level
from analytics.lazy import lazy
from analytics.messages import InputError, Notice
from analytics.numerics.design import Design, Formula, term_name
from analytics.numerics.families.family import Family
from analytics.numerics.fitting import Fit, Sample
from analytics.numerics.inference import critical_value
from analytics.prediction.procedure import Procedure
from analytics.prediction.selection import Criterion, Direction, Path, Selection

EVENTS_PER_PARAMETER = 10


class Options(TypedDict, total=False):
    predictors: Required[Sequence[str]]
    categorical: Sequence[str]
    reference: Mapping[str, Level]
    log: Sequence[str]
    splines: Mapping[str, int]
    interactions: Sequence[Sequence[str]]
    select: Direction | None
    criterion: Criterion
    p_enter: float
    p_stay: float
    force: Sequence[str | Sequence[str]]
    steps: Mapping[str, float]
    confidence: float


class Fitted(TypedDict):
    """The fields of every regression result."""

    data: Dataset
    notices: tuple[Notice, ...]
    request: "Request"
    procedure: Procedure
    fit: Fit
    path: Path | None


@dataclass(frozen=True)
class Request(Formula):
    select: Direction | None = None
    criterion: Criterion = "p"
    p_enter: float = 0.05
    p_stay: float = 0.05
    force: Sequence[str | Sequence[str]] = ()
    steps: Mapping[str, float] = field(default_factory=dict)
    confidence: float = 0.95

    def __post_init__(self) -> None:
        if not len(self.predictors):
            raise InputError("Choose at least one predictor.", option="predictors")
        critical_value(self.confidence)
        for name, step in self.steps.items():
            self.refuse_stranger(name, "steps")
            if not (1 if name in self.log else 0) < step < 1e300:
                raise InputError(
                    "The step of {column} must be above 0, or above 1 if it multiplies a log term.",
                    option="steps",
                    column=name,
                )

    @lazy
    def selection(self) -> Selection | None:
        if self.select is None:
            return None
        return Selection(self.select, self.criterion, self.p_enter, self.p_stay, self.force)

    def rows(self, data: Any, outcome: Mapping[str, Sequence[str]]) -> Dataset:
        """The rows complete in the predictors and in the outcome's columns, listed by option."""
        for name in (name for names in outcome.values() for name in names):
            if name in self.predictors:
                raise InputError(
                    "{column} is already used for the outcome, so it can't be a predictor too.",
                    option="predictors",
                    column=name,
                )
        return as_dataset(data).complete({**outcome, "predictors": self.predictors})

    def run(self, data: Dataset, family: Family, *notices: Notice, events: int = 0) -> Fitted:
        """`events` is the count that limits how many parameters the data can bear, if any does."""
        sample = Sample(family, *Design.learn(data, self))
        procedure = Procedure(sample, self.selection)
        fit, path = procedure.run()
        found = [*notices, *data.notices, *_aliased(fit), *_separated(fit)]
        if 0 < events < EVENTS_PER_PARAMETER * sample.design.width:
            found.append(
                Notice(
                    "few_events",
                    "With {events} {events:event|events} for {count} "
                    "{count:coefficient|coefficients}, the model may fit chance. About {advised} "
                    "for each are advised: consider fewer predictors.",
                    events=events,
                    count=sample.design.width,
                    advised=EVENTS_PER_PARAMETER,
                )
            )
        found += [path.notice] if path else []
        return Fitted(
            data=data, notices=tuple(found), request=self, procedure=procedure, fit=fit, path=path
        )


def _aliased(fit: Fit) -> list[Notice]:
    spans = fit.sample.design.spans
    names = [term_name(term) for term, span in spans.items() if not fit.basis.kept[span].all()]
    notice = Notice(
        "aliased",
        "{columns}: not estimable, in whole or in part, being constant or determined by earlier "
        "predictors. The model is fitted without what is redundant.",
        columns=names,
    )
    return [notice] if names else []


def _separated(fit: Fit) -> list[Notice]:
    if not fit.is_separated:
        return []
    notice = Notice(
        "separation",
        "{columns} {columns:tells|tell} the outcome of some patients perfectly (separation). "
        "What depends on that has no finite estimate, and the model makes no prediction. "
        "Merge levels, or drop the term.",
        columns=fit.separating_terms(),
    )
    return [notice]
