"""From a fit to its calculator, by way of the two privacy rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import inf
from numbers import Real
from os import PathLike
from typing import Any, TypedDict, Unpack

import numpy as np

from analytics.arguments import checked
from analytics.arrays import Ints
from analytics.calculator.calculator import Calculator
from analytics.calculator.forecast import Forecaster
from analytics.calculator.privacy import (
    FEWEST,
    Column,
    binned,
    refuse_rare,
    refuse_rare_event,
    refuse_rare_sums,
    refuse_singled_out,
)
from analytics.calculator.record import Bootstrap, Card, External, Measure, Record
from analytics.calculator.recording import model_parts
from analytics.calculator.restoring import MAX_HORIZONS, MAX_LABEL, MAX_PREDICTORS, MAX_PROSE
from analytics.calculator.times import Timeline
from analytics.data.dataset import Dataset
from analytics.data.factor import Factor
from analytics.data.outcomes import Event
from analytics.data.variable import Variable
from analytics.language import tr
from analytics.lazy import lazy
from analytics.messages import InputError
from analytics.numerics.codings import Categorical
from analytics.numerics.design import Values
from analytics.prediction.bootstrap import Validation
from analytics.prediction.classifier import Classifier
from analytics.prediction.models import CoxModel, Model
from analytics.result import Result

_EXTERNAL_METRICS = ("c", "r2", "rmse", "error", "calibration_slope", "brier")


class Details(TypedDict, total=False):
    title: str
    outcome: str
    unit: str  # of a linear model's outcome, or of a Cox model's times
    population: str
    notes: str
    labels: Mapping[str, str]
    units: Mapping[str, str]
    times: Sequence[float]
    validation: Validation
    external: tuple[str, Result]  # who was studied, and what `evaluate` gave


@dataclass(frozen=True, eq=False)
class Study:
    """What a fit tells of its patients, so that it can be judged safe to share."""

    model: Model | Classifier
    rows: Ints  # in the source
    values: Values  # with the strata
    outcome: Variable
    unit: str = ""
    categories: Factor | None = None
    event: Event | None = None
    timeline: Timeline | None = None
    usual_horizons: Sequence[float] = field(default_factory=list)

    @lazy
    def forecaster(self) -> Forecaster:
        return Forecaster.of(self.model, ())

    @property
    def outcome_name(self) -> str:
        levels = self.event.levels if self.event else ()
        names = " / ".join(map(self.outcome.level_name, levels))
        return (
            self.outcome.title
            if names in ("", "1", tr("Yes"))
            else tr("{label}: {value}", label=self.outcome.title, value=names)
        )

    def horizons(self, times: Sequence[float] | None = None) -> list[float]:
        """Those asked for if they keep to the second rule, and by default some that do."""
        if times is not None and not self.timeline:
            raise InputError("Only a Cox model predicts at given times.", option="times")
        if not self.timeline:
            return []
        if times is None:
            return self.timeline.defaults(self.usual_horizons)
        asked = np.ravel(times).tolist()
        if not (0 < len(asked) <= MAX_HORIZONS and all(_is_time(time) for time in asked)):
            raise InputError(
                "Give 1 to {limit} horizons, each above zero.", option="times", limit=MAX_HORIZONS
            )
        return self.timeline.checked(list(map(float, asked)))

    @property
    def counts(self) -> tuple[int, ...]:
        """Of events, or by category."""
        if self.event:
            return (self.event.count,)
        return tuple(self.categories.counts.tolist()) if self.categories else ()

    def refuse_rare(self) -> None:
        codings = self.forecaster.codings
        if not self.forecaster.transform.size or len(codings) > MAX_PREDICTORS:
            raise InputError(
                "A calculator takes 1 to {limit} predictors that vary.",
                option="predictors",
                limit=MAX_PREDICTORS,
            )
        columns = {name: (coding, self.values[name]) for name, coding in codings.items()}
        crossed = [[columns[n] for n in term] for term in self.forecaster.design.terms if term[1:]]
        outcome: list[Column] = []
        if groups := self.categories:
            outcome = [(Categorical(groups.variable, groups.levels, 0), groups.codes)]
        if isinstance(self.model, Classifier) and self.model.method == "quadratic":
            # Each group has a covariance matrix of its own.
            crossed += [[*outcome, column] for column in columns.values()]
        refuse_rare([*outcome, *columns.values()], crossed)
        if self.event:
            refuse_rare_event(self.outcome.name, self.event.happened, not self.timeline)
        # Strata and the outcome's categories have sums of their own, as a term does.
        design = self.forecaster.design
        terms = [[columns[name] for name in term] for term in design.terms]
        apart = [*outcome, *(columns[name] for name in columns if name not in design.codings)]
        refuse_rare_sums([*terms, *([column] for column in apart)])
        n = len(self.rows)
        stratum = self.forecaster.stratum(self.values, n)
        refuse_singled_out(design.matrix(self.values, n), stratum, self.rows)


class Shareable:
    """A result whose model can be saved."""

    data: Dataset

    @lazy
    def study(self) -> Study:
        raise NotImplementedError

    @checked
    def calculator(self, **details: Unpack[Details]) -> Calculator:
        """The model alone, with its card. Refused if it could give a patient away."""
        study, outcome = self.study, details.get("outcome") or self.study.outcome_name
        study.refuse_rare()
        validated = details["validation"].data if "validation" in details else self.data
        if not validated.frame.equals(self.data.frame):
            raise InputError(
                "This validation is of another model. Give what this fit’s validate returned.",
                option="validation",
            )
        horizons = tuple(study.horizons(details.get("times")))
        model, n = study.model, len(study.rows)
        if isinstance(model, CoxModel) and study.timeline:
            model = model.keeping(study.timeline.filled(horizons))
        labels, units = details.get("labels", {}), details.get("units", {})
        card = Card(
            _limited(details.get("title") or outcome[:MAX_LABEL], "title"),
            _limited(outcome, "outcome"),
            _limited(details.get("unit", study.unit), "unit"),
            _limited(details.get("population", ""), "population", MAX_PROSE),
            _limited(details.get("notes", ""), "notes", MAX_PROSE),
            n,
            study.counts,
            horizons,
            _bootstrap(details["validation"]) if "validation" in details else None,
            _external(*details["external"]) if "external" in details else None,
        )
        for option, texts in (("labels", labels), ("units", units)):
            for text in texts.values():
                _limited(text, option)
        estimates = Forecaster.of(model, horizons).for_values(study.values, n).estimate
        parts = model_parts(model, study.values, labels, units)
        return Calculator(Record(card=card, distributions=tuple(map(binned, estimates.T)), **parts))

    def save(self, path: str | PathLike[str], **details: Unpack[Details]) -> None:
        """Write the model file, which `load_model` reads."""
        self.calculator(**details).save(path)


def _is_time(time: Any) -> bool:
    return isinstance(time, Real) and 0 < float(time) < inf


def _limited(text: str, option: str, longest: int = MAX_LABEL) -> str:
    if len(text) > longest:
        raise InputError("Use at most {count} characters.", option=option, count=longest)
    return text


def _bootstrap(validation: Validation) -> Bootstrap:
    rows = validation.performance.select("metric", "corrected", "apparent").drop_nulls().rows()
    return Bootstrap(validation.resamples, validation.failed, tuple(Measure(*row) for row in rows))


def _external(population: str, evaluation: Result) -> External:
    stats, bins = evaluation.stats, evaluation.tables.get("calibration")
    measures = [Measure(m, stats[m]) for m in _EXTERNAL_METRICS if stats.get(m) is not None]
    rows = []
    if bins is not None and bins["target"].is_null().all():
        rows = bins.select("n", "predicted", "observed").drop_nulls().rows()
    return External(
        _limited(population, "external", MAX_PROSE),
        evaluation.n,
        stats.get("horizon"),
        tuple(measures),
        tuple(row for row in rows if row[0] >= FEWEST),
    )
