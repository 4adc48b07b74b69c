"""From a record to the model that predicts, checking that its parts fit together."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from analytics.arrays import Floats
from analytics.calculator import record as v1
from analytics.calculator.file import damaged
from analytics.calculator.times import MAX_TIMES
from analytics.data.factor import MAX_LEVELS
from analytics.data.variable import Variable
from analytics.numerics.codings import KNOT_QUANTILES, Categorical, Coding, Numeric
from analytics.numerics.design import MAX_COLUMNS, Design
from analytics.numerics.mahalanobis import Mahalanobis
from analytics.prediction import models
from analytics.prediction.classifier import Classifier
from analytics.prediction.rules import LinearRule, QuadraticRule, Rule, Space
from analytics.prediction.scope import Scope

MAX_LABEL, MAX_PROSE, MAX_HORIZONS, MAX_BINS = 200, 2000, 6, 40
MAX_PREDICTORS = 100


def restore(record: v1.Record) -> models.Model | Classifier:
    _check_card(record)
    design = _design(record)
    center = _array(record.center, "center", design.width, None)
    transform = _array(record.transform, "transform", design.width, None)
    _require(0 < transform.shape[1] <= design.width, "transform")
    strata = record.regression and record.regression.strata
    _require(center.shape[1] == (len(strata.levels) if strata else 1), "center")
    ranges = {number.name: (number.low, number.high) for number in record.numbers}
    if record.family == "discriminant":
        return _classifier(record, design, center, transform, Scope(ranges, (), None))
    fitted, size = record.regression, transform.shape[1]
    if fitted is None or record.rule or not 0 < fitted.confidence < 1:
        raise damaged("regression")
    _require(record.family == "cox" or not (strata or fitted.times), "regression")
    outcome = _outcome(record) if record.family == "ordinal" else None
    lead = len(outcome.levels) - 1 if outcome else int(record.family != "cox")
    parameters = _array(fitted.parameters, "parameters", lead + size)
    _require((np.diff(parameters[:lead]) > 0).all(), "parameters")
    covariance = _array(fitted.covariance, "covariance", lead + size, lead + size)
    _require((covariance.diagonal() >= 0).all(), "covariance")
    equation = models.Equation(design, center, transform, parameters, covariance)
    shared = equation, Scope(ranges, *_cloud(record, fitted.cloud)), fitted.confidence
    if outcome:
        return models.OrdinalModel(*shared, outcome.variable, outcome.levels)
    if record.family == "linear":
        _require(fitted.sigma is not None and fitted.sigma >= 0, "sigma")
        _require(record.card.patients > size + 1 and not record.card.counts, "patients")
        return models.LinearModel(*shared, fitted.sigma or 0, record.card.patients - size - 1)
    _require(len(record.card.counts) == 1, "counts")
    if record.family == "logistic":
        return models.LogisticModel(*shared)
    _require(len(fitted.baselines) == center.shape[1], "baselines")
    _require(not strata or strata.name not in design.codings, "strata")
    times = np.array(fitted.times)
    _require(0 < len(times) <= MAX_TIMES and times[0] >= 0 and (np.diff(times) > 0).all(), "times")
    baselines = tuple(_baseline(sums, times, size) for sums in fitted.baselines)
    return models.CoxModel(*shared, _factor(strata) if strata else None, baselines, times)


def _check_card(record: v1.Record) -> None:
    card, external = record.card, record.card.external
    _require(max(map(len, (card.title, card.outcome, card.unit))) <= MAX_LABEL, "card")
    prose = card.population, card.notes, external.population if external else ""
    _require(max(map(len, prose)) <= MAX_PROSE, "card")
    _require(card.patients > 0 and all(0 < n <= card.patients for n in card.counts), "counts")
    times = record.regression.times if record.regression else ()
    _require(bool(card.horizons) == (record.family == "cox"), "horizons")
    _require(list(card.horizons) == [t for t in times if t > 0 and t in card.horizons], "horizons")
    _require(len(card.horizons) <= MAX_HORIZONS, "horizons")
    for check in (card.bootstrap, external):
        _require(not check or len(check.measures) <= MAX_BINS, "measures")
    _require(not external or len(external.calibration) <= MAX_BINS, "calibration")
    for bins in record.distributions:
        _require(1 < len(bins.edges) == len(bins.counts) + 1 <= MAX_BINS, "distributions")
        _require(min(bins.counts) >= 0 and sum(bins.counts) == card.patients, "distributions")
        _require((np.diff(bins.edges) > 0).all(), "distributions")


def _design(record: v1.Record) -> Design:
    described: dict[str, Coding] = {number.name: _number(number) for number in record.numbers}
    described |= {factor.name: _factor(factor) for factor in record.factors}
    names = [term[0] for term in record.terms if len(term) == 1]
    _require(sorted(names) == sorted(described), "terms")
    _require(len(names) == len(record.numbers) + len(record.factors), "terms")
    _require(0 < len(names) <= MAX_PREDICTORS, "terms")
    _require(len(set(map(frozenset, record.terms))) == len(record.terms), "terms")
    _require(all(0 < len(t) < 3 and set(t) <= described.keys() for t in record.terms), "terms")
    design = Design({name: described[name] for name in names}, record.terms)
    _require(len(design.terms) <= MAX_COLUMNS and design.width <= MAX_COLUMNS, "terms")
    return design


def _number(number: v1.Number) -> Numeric:
    _require(number.low <= number.high and (number.low > 0 or not number.log), "low")
    _require(len(number.knots) in (0, *KNOT_QUANTILES), "knots")
    _require((np.diff(number.knots) > 0).all(), "knots")
    variable = Variable(number.name, "quantitative", number.label, number.unit)
    return Numeric(variable, number.log, number.knots)


def _factor(factor: v1.Categories) -> Categorical:
    levels = factor.levels
    _require(len(set(levels)) == len(levels) == len(factor.names) <= MAX_LEVELS, "levels")
    _require(len(set(map(type, levels))) == 1 and 0 <= factor.reference < len(levels), "levels")
    names = dict(zip(levels, factor.names, strict=True))
    variable = Variable(factor.name, "nominal", factor.label, order=levels, level_names=names)
    return Categorical(variable, levels, factor.reference)


def _outcome(record: v1.Record) -> Categorical:
    if not (record.categories and 1 < len(record.categories.levels) == len(record.card.counts)):
        raise damaged("categories")
    return _factor(record.categories)


def _cloud(
    record: v1.Record, cloud: v1.Cloud | None
) -> tuple[tuple[Numeric, ...], Mahalanobis | None]:
    if cloud is None:
        return (), None
    numbers, size = {number.name: _number(number) for number in record.numbers}, len(cloud.names)
    _require(0 < size == len(numbers.keys() & set(cloud.names)), "cloud")
    whitening = _array(cloud.whitening, "cloud", None, size)
    _require(len(whitening) <= size and len(whitening) < record.card.patients, "cloud")
    center, kept = _array(cloud.center, "cloud", size), np.asarray(whitening.any(axis=0))
    joint = tuple(Numeric(numbers[name].variable, numbers[name].log) for name in cloud.names)
    return joint, Mahalanobis(center, whitening, kept, record.card.patients)


def _baseline(sums: v1.Sums, times: Floats, size: int) -> models.Baseline:
    count = len(times)
    hazard = np.append(0, _array(sums.hazard, "hazard", count))
    _require((np.diff(hazard) >= 0).all(), "hazard")
    variance = np.append(0, _array(sums.variance, "variance", count))
    drift = np.pad(_array(sums.drift, "drift", size, count), ((0, 0), (1, 0)))
    return models.Baseline(np.append(-np.inf, times), hazard, variance, drift, float(times[-1]))


def _classifier(
    record: v1.Record, design: Design, center: Floats, transform: Floats, scope: Scope
) -> Classifier:
    saved, group, size = record.rule, _outcome(record), design.width
    if saved is None or record.regression or transform.shape[1] != size:
        raise damaged("rule")
    count = len(group.levels)
    priors = _array(saved.priors, "priors", count)
    _require((priors > 0).all(), "priors")
    centroids = _array(saved.centroids, "centroids", size, count)
    space = Space(center[:, 0], transform.T, centroids, np.array(record.card.counts))
    rule: Rule
    if saved.method == "quadratic":
        rule = QuadraticRule(centroids, _array(saved.whitenings, "whitenings", count, size, size))
    else:
        rule = LinearRule(_array(saved.functions, "functions", size + 1, count))
    axes = _array(saved.axes, "axes", size, None)
    _require(axes.size > 0, "axes")
    return Classifier(design, group, saved.method, priors, space, rule, axes, scope)


def _array(values: Sequence[Any], key: str, *shape: int | None) -> Floats:
    """None stands for any length."""
    try:
        array = np.array(values, dtype=float)
    except ValueError:  # rows of different lengths
        raise damaged(key) from None
    _require(array.ndim == len(shape), key)
    _require(all(own in (size, None) for own, size in zip(shape, array.shape, strict=True)), key)
    return array


def _require(holds: bool | np.bool_, key: str) -> None:
    if not holds:
        raise damaged(key)
