"""The path of a selection, step by step."""

from collections.abc import Callable, Iterator, Mapping

import polars as pl

from analytics.language import tr
from analytics.result import Result
from dashboard.components.blocks import Block, Chart, Note, Row, Tab
from dashboard.components.table import Column, Record, Table, numbers, p_values, places
from dashboard.figures.regression import path_plot


def selection_tab(
    result: Result,
    terms: Mapping[str, str],
    statistic: str,
    criterion: str,
    column: str = "criterion",
) -> Tab:
    """`terms` are labels by name; `statistic` heads its column, and `criterion` heads `column`."""

    def move(row: Record) -> str:
        if row["action"] == "start":
            return tr("Start")
        return f"{'+' if row['action'] == 'add' else '−'}\xa0{terms[row['term']]}"

    def blocks() -> Iterator[Block]:
        if "steps" not in result.tables:
            yield Note(tr("Choose a method under “Selection of terms” to follow it step by step."))
            return
        steps, candidates = (
            result.tables[name].with_columns(criterion=column) for name in ("steps", "candidates")
        )
        columns = [
            numbers(tr("Step"), "step"),
            Column(tr("Move"), move, is_text=True),
            numbers(statistic, "statistic", places(2)),
            numbers(tr("df"), "df"),
            p_values(),
            numbers(criterion, "criterion", places(1 if column == "criterion" else 4)),
        ]
        plot = path_plot(steps, _each(move, steps), candidates, _each(move, candidates), criterion)
        yield Row([Table("steps", tr("Steps"), steps, columns), Chart("path", tr("Path"), plot)])
        caption = tr(
            "The move made at each step is highlighted. At the last, none was good enough."
        )
        title = tr("Every candidate at each step")
        yield Table("candidates", title, candidates, columns, caption, lambda row: row["chosen"])

    return Tab("selection", tr("Selection"), blocks)


def _each(say: Callable[[Record], str], table: pl.DataFrame) -> list[str]:
    return [say(row) for row in table.iter_rows(named=True)]
