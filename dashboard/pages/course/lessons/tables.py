"""Probabilities and quantiles of the normal, χ², t and F laws."""

from collections.abc import Iterator

import polars as pl

from analytics.language import Text, exact, number, tr
from analytics.teaching.exercises.description import chi2_tail, normal_tail, student_quantile
from analytics.teaching.laws import Kind, Law, Tail
from dashboard.components.blocks import Block, Chart, Finding
from dashboard.components.table import (
    Table,
    digits,
    numbers,
)
from dashboard.figures.style import (
    ACCENT,
    Plot,
    axis,
    line,
)
from dashboard.figures.teaching import (
    area,
    plot,
)
from dashboard.pages.course.controls import Controls
from dashboard.pages.course.lesson import Lesson

_LEVELS = (0.9, 0.95, 0.975, 0.99, 0.995, 0.999)
_DEGREES = 1, 100_000


def looking_up(form: Controls) -> Iterator[Block]:
    law = _law(form)
    tails: dict[Tail, str] = {"above": tr("Upper tail"), "below": tr("Lower tail")}
    if law.is_symmetric:
        tails["both"] = tr("Both tails")
    elif "law" in form.visit.edited and form.visit.first("tail") == "both":
        del form.visit.query["tail"]
    tail = form.one_of("tail", tr("Area"), tails)
    wanted = {"quantile": tr("A quantile"), "probability": tr("A probability")}
    if form.one_of("find", tr("Look up"), wanted) == "quantile":
        p = form.number("probability", tr("Probability"), 0.05, within=(0, 1))
        x = law.quantile(p or 0, tail) if form.is_valid else 0
    else:
        x = form.number("value", tr("Value"), 2, within=(-1e6, 1e6)) or 0
    x = abs(x) if tail == "both" else x
    event = {"below": "X ≤ {}", "above": "X > {}", "both": "|X| > {}"}[tail]
    chance = number(law.probability(x, tail), digits=4)
    yield Finding(f"P({event.format(number(x, digits=4))}) = {chance}")
    yield Chart("law", tr("Density"), _shaded(law, x, tail))
    quantiles = pl.DataFrame({exact(level): [law.quantile(level)] for level in _LEVELS})
    columns = [numbers(level, level, digits(4)) for level in quantiles.columns]
    caption = tr("Each heading is the probability below the value.")
    yield Table("quantiles", tr("Usual quantiles"), quantiles, columns, caption)


def _law(form: Controls) -> Law:
    kinds: dict[Kind, str] = {"normal": "N(0, 1)", "chi2": "χ²", "t": "t", "f": "F"}
    kind = form.one_of("law", tr("Law"), kinds)
    if kind == "normal":
        return Law(kind)
    df = form.number("df", tr("Degrees of freedom"), 4, within=_DEGREES) or 1
    if kind != "f":
        return Law(kind, df)
    return Law(
        kind, df, form.number("df2", tr("Those of the denominator"), 20, within=_DEGREES) or 1
    )


def _shaded(law: Law, x: float, tail: Tail) -> Plot:
    low, high = law.span()
    if high < abs(x) < 3 * high:
        low, high = -1.15 * abs(x) if law.is_symmetric else low, 1.15 * abs(x)
    along, density = law.curve(low, high)
    at = min(max(x, along[0]), high)
    stretches = {"below": [(low, at)], "above": [(at, high)], "both": [(low, -at), (at, high)]}
    shaded = [area(*law.curve(*stretch), ACCENT) for stretch in stretches[tail]]
    is_unbounded = law.df < 2 and not law.is_symmetric  # near zero, which would dwarf the tail
    y = axis("", range=[0, 0.6 if is_unbounded else 1.08 * density.max()])
    return plot([*shaded, line(along, density)], axis("x", range=[low, high]), y)


LESSON = Lesson(
    "tables",
    [looking_up],
    {Text("t and F tests of cholesterol"): "/regression?data=cholesterol&tab=coefficients"},
    [normal_tail, student_quantile, chi2_tail],
)
