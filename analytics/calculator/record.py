"""Version 1 of the model file. These field names are its keys, so none may ever change."""

from dataclasses import dataclass
from typing import Literal

from analytics.data.strict import Checked
from analytics.data.variable import Level

Vector = tuple[float, ...]
Matrix = tuple[Vector, ...]
Family = Literal["linear", "logistic", "ordinal", "cox", "discriminant"]


@dataclass(frozen=True)
class Number(Checked):
    name: str
    label: str
    unit: str
    low: float
    high: float
    two_valued: bool  # whether the study had only `low` and `high`
    log: bool
    knots: Vector


@dataclass(frozen=True)
class Categories(Checked):
    name: str
    label: str
    levels: tuple[Level, ...]
    names: tuple[str, ...]
    reference: int


@dataclass(frozen=True)
class Cloud(Checked):
    """How some numbers go together, for Mahalanobis distances."""

    names: tuple[str, ...]
    center: Vector
    whitening: Matrix


@dataclass(frozen=True)
class Sums(Checked):
    """One stratum's sums over its events, up to each kept time."""

    hazard: Vector
    variance: Vector
    drift: Matrix


@dataclass(frozen=True)
class Regression(Checked):
    parameters: Vector
    covariance: Matrix
    confidence: float
    cloud: Cloud | None = None
    sigma: float | None = None
    strata: Categories | None = None
    times: Vector = ()
    baselines: tuple[Sums, ...] = ()


@dataclass(frozen=True)
class Rule(Checked):
    method: Literal["linear", "quadratic", "logistic"]
    priors: Vector
    centroids: Matrix
    axes: Matrix
    functions: Matrix = ()
    whitenings: tuple[Matrix, ...] = ()


@dataclass(frozen=True)
class Bins(Checked):
    edges: Vector
    counts: tuple[int, ...]


@dataclass(frozen=True)
class Measure(Checked):
    metric: str
    value: float
    apparent: float | None = None


@dataclass(frozen=True)
class Bootstrap(Checked):
    resamples: int
    failed: int
    measures: tuple[Measure, ...]


@dataclass(frozen=True)
class External(Checked):
    population: str
    patients: int
    horizon: float | None
    measures: tuple[Measure, ...]
    calibration: tuple[tuple[int, float, float], ...]  # by bin: patients, predicted, observed


@dataclass(frozen=True)
class Card(Checked):
    title: str
    outcome: str
    unit: str  # of a linear model's outcome, or of a Cox model's times
    population: str
    notes: str
    patients: int
    counts: tuple[int, ...]  # of events, or in each category
    horizons: Vector = ()
    bootstrap: Bootstrap | None = None
    external: External | None = None


@dataclass(frozen=True)
class Record(Checked):
    family: Family
    card: Card
    numbers: tuple[Number, ...]
    factors: tuple[Categories, ...]
    terms: tuple[tuple[str, ...], ...]
    center: Matrix
    transform: Matrix
    categories: Categories | None = None  # of the outcome
    regression: Regression | None = None
    rule: Rule | None = None
    distributions: tuple[Bins, ...] = ()  # of the study's predictions, for each target
