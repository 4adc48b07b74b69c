"""From a model to the parts of its record. Nothing is copied that is not named here."""

from collections.abc import Mapping
from typing import Any

from analytics.calculator import record as v1
from analytics.numerics.codings import Categorical, Numeric, is_two_valued
from analytics.numerics.design import Values
from analytics.prediction.classifier import Classifier
from analytics.prediction.models import CoxModel, LinearModel, LogisticModel, Model, OrdinalModel
from analytics.prediction.rules import QuadraticRule

_FAMILIES: dict[type, v1.Family] = {
    LinearModel: "linear",
    LogisticModel: "logistic",
    OrdinalModel: "ordinal",
    CoxModel: "cox",
    Classifier: "discriminant",
}


def model_parts(
    model: Model | Classifier, values: Values, labels: Mapping[str, str], units: Mapping[str, str]
) -> dict[str, Any]:
    """A Cox model must have been cut down to the times that may be kept."""
    design = model.design if isinstance(model, Classifier) else model.equation.design
    numbers, factors = [], []
    for name, coding in design.codings.items():
        if isinstance(coding, Numeric):
            (low, high), variable = model.scope.ranges[name], coding.variable
            words = labels.get(name) or variable.title, units.get(name, variable.unit)
            two_valued = is_two_valued(values[name])
            numbers.append(v1.Number(name, *words, low, high, two_valued, coding.log, coding.knots))
        else:
            factors.append(_categories(coding, labels))
    own = _rule(model) if isinstance(model, Classifier) else _regression(model, labels)
    family = _FAMILIES[type(model)]
    return {"family": family, "numbers": numbers, "factors": factors, "terms": design.terms} | own


def _categories(coding: Categorical, labels: Mapping[str, str]) -> v1.Categories:
    variable = coding.variable
    names = tuple(map(variable.level_name, coding.levels))
    label = labels.get(variable.name) or variable.title_with_unit
    return v1.Categories(variable.name, label, coding.levels, names, coding.reference)


def _regression(model: Model, labels: Mapping[str, str]) -> dict[str, Any]:
    equation, distance = model.equation, model.scope.distance
    fitted: dict[str, Any] = {
        "parameters": equation.parameters.tolist(),
        "covariance": equation.covariance.tolist(),
        "confidence": model.confidence,
    }
    parts = {"center": equation.center.tolist(), "transform": equation.transform.tolist()}
    if distance:
        names = tuple(coding.variable.name for coding in model.scope.joint)
        fitted["cloud"] = v1.Cloud(names, distance.center.tolist(), distance.whitening.tolist())
    if isinstance(model, LinearModel):
        fitted["sigma"] = model.sigma
    if isinstance(model, OrdinalModel):
        parts["categories"] = _categories(Categorical(model.outcome, model.categories, 0), {})
    if isinstance(model, CoxModel):
        assert model.kept_times is not None
        fitted["times"] = model.kept_times.tolist()
        fitted["strata"] = model.strata and _categories(model.strata, labels)
        fitted["baselines"] = [
            v1.Sums(b.hazard[1:].tolist(), b.variance[1:].tolist(), b.drift[:, 1:].tolist())
            for b in model.baselines
        ]
    return parts | {"regression": fitted}


def _rule(model: Classifier) -> dict[str, Any]:
    space, rule = model.space, model.rule
    arrays = {"priors": model.priors, "centroids": space.centroids, "axes": model.axes}
    if isinstance(rule, QuadraticRule):
        arrays["whitenings"] = rule.whitenings
    else:
        arrays["functions"] = rule.functions
    return {
        "center": space.center[:, None].tolist(),
        "transform": space.whitening.T.tolist(),
        "categories": _categories(model.group, {}),
        "rule": {"method": model.method} | {key: array.tolist() for key, array in arrays.items()},
    }
