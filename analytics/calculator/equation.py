"""A calculator's equation in the predictors' own units, for its card."""

from dataclasses import dataclass

import numpy as np

from analytics.arrays import Floats
from analytics.calculator.calculator import Calculator
from analytics.language import exact, percent, tr
from analytics.numerics.codings import Categorical, Coding, Numeric
from analytics.prediction.classifier import Classifier
from analytics.prediction.models import CoxModel, LinearModel, OrdinalModel
from analytics.prediction.rules import LinearRule


@dataclass(frozen=True)
class WrittenEquation:
    sentences: list[str]
    columns: list[str]
    rows: list[tuple[str, Floats]]  # a term, and its number in each column


def written(calculator: Calculator) -> WrittenEquation:
    forecaster, model = calculator.forecaster, calculator.model
    codings = forecaster.design.codings
    terms = [
        " × ".join(_factor(codings[name], part) for name, part in zip(term, parts, strict=True))
        for term, parts in forecaster.design.labels
    ]
    knots = [
        tr(
            "{name} is a restricted cubic spline (Harrell's), with knots at {knots}.",
            name=_factor(coding, None),
            knots=[exact(float(f"{knot:.6g}")) for knot in coding.knots],
        )
        for coding in codings.values()
        if isinstance(coding, Numeric) and coding.knots
    ]
    if isinstance(model, Classifier):
        return _rule(model, terms)
    assert forecaster.slopes is not None
    weights = forecaster.transform @ forecaster.slopes
    origins, lead = (
        weights @ forecaster.center,
        model.equation.parameters[: -len(forecaster.slopes)],
    )
    rows, targets = list(zip(terms, weights, strict=True)), calculator.targets
    if isinstance(model, CoxModel):
        formula = tr("Risk = 1 − exp(−exp(score + the constant for that time)).")
        strata = model.strata
        names = [f", {strata.variable.level_name(v)}" for v in strata.levels] if strata else [""]
        for name, origin, baseline in zip(names, origins, model.baselines, strict=True):
            with np.errstate(divide="ignore"):
                constants = np.log(baseline.hazard[baseline.places(forecaster.horizons)]) - origin
            rows += [
                (tr("Constant for {what}", what=time + name), constant)
                for time, constant in zip(targets, constants, strict=True)
            ]
    elif isinstance(model, OrdinalModel):
        formula = tr("Chance of a category or lower = 1 / (1 + exp(score − its constant)).")
        rows += [
            (tr("Constant for {what}", what=category), cut + origins[0])
            for category, cut in zip(targets, lead, strict=False)
        ]
    else:
        formula = tr("Risk = 1 / (1 + exp(−score − constant)).")
        formula = tr("Estimate = score + constant.") if isinstance(model, LinearModel) else formula
        rows.append((tr("Constant"), lead[0] - origins[0]))
    score = tr("The score is the sum of each value times its coefficient; a choice counts as 1.")
    table = [(name, np.array([weight])) for name, weight in rows]
    return WrittenEquation([formula, score, *knots], [tr("Coefficient")], table)


def _rule(model: Classifier, terms: list[str]) -> WrittenEquation:
    names = model.names.to_list()
    shares = tr(
        "Before any value is known, the groups are taken to have these chances: {priors}.",
        priors=[f"{name} {percent(p)}" for name, p in zip(names, model.priors, strict=True)],
    )
    if not isinstance(model.rule, LinearRule):
        formula = tr(
            "Each group's chance is proportional to a normal density with its own mean and "
            "covariance, which the model file holds."
        )
        return WrittenEquation([formula, shares], [], [])
    functions = model.space.in_columns(model.rule.functions)
    functions[0] += np.log(model.priors)
    formula = tr("Each group's chance is proportional to exp(its score + its constant).")
    score = tr("The score is the sum of each value times its coefficient; a choice counts as 1.")
    rows = [*zip(terms, functions[1:], strict=True), (tr("Constant"), functions[0])]
    return WrittenEquation([formula, score, shares], names, rows)


def _factor(coding: Coding, part: str | None) -> str:
    title = coding.variable.title
    if isinstance(coding, Categorical):
        return f"{title} = {part}"
    return (f"ln({title})" if coding.log else title) + (part or "")
