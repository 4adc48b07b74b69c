"""Random tables, written in random dialects, read back the same."""

import csv
import io
from datetime import date, timedelta
from random import Random

import pytest

import analytics

WORDS = ["décédé", "alive", "None", "a, b", "c; d", '5" tall', "two\nlines", "l’été", "x|y"]


def random_column(random, rows, decimal, date_format):
    """Values and their cells. The first shows the decimal mark or the date order."""
    kind = random.choice(["whole", "decimal", "word", "date", "record"])
    if kind == "whole":
        values = [random.randint(-99, 10 ** random.randint(1, 7)) for _ in range(rows)]
        space = random.choice(["", " ", "\xa0"])
        cells = [f"{value:,}".replace(",", space) for value in values]
    elif kind == "decimal":
        values = [0.5] + [round(random.gauss(0, 50), random.randint(1, 4)) for _ in range(rows - 1)]
        minus = random.choice("-−")
        cells = [str(value).replace(".", decimal).replace("-", minus) for value in values]
    elif kind == "date":
        days = [0] + [random.randint(-9000, 900) for _ in range(rows - 1)]
        values = [date(2021, 4, 25) + timedelta(day) for day in days]
        cells = [value.strftime(date_format) for value in values]
    elif kind == "record":
        cells = values = [f"{random.randint(1, 999):05}" for _ in range(rows)]
    else:
        cells = values = random.choices(WORDS, k=rows)
    gaps = [row > 1 and random.random() < 0.15 for row in range(rows)]
    return (
        [None if gap else value for gap, value in zip(gaps, values, strict=True)],
        [random.choice(["", "NA", "."]) if gap else c for gap, c in zip(gaps, cells, strict=True)],
    )


@pytest.mark.parametrize("seed", range(150))
def test_round_trip(seed):
    random = Random(seed)
    rows, decimal = random.randint(2, 30), random.choice(".,")
    date_format = random.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y"])
    names = random.sample(["âge", "poids, kg", "NA", "dose (µg)", "a;b", "x"], random.randint(1, 6))
    ids = list(range(1, rows + 1))
    columns = {"id": (ids, list(map(str, ids)))}
    columns |= {name: random_column(random, rows, decimal, date_format) for name in names}
    lines = [list(columns), *map(list, zip(*(cells for _, cells in columns.values()), strict=True))]
    padding, before, after = (random.choice([0, 0, 1]) for _ in range(3))
    lines = [[""] * before + [c + " " * padding for c in line] + [""] * after for line in lines]
    lines.insert(random.randint(2, len(lines)), [])
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=random.choice(",;\t|"),
        lineterminator=random.choice(["\n", "\r\n"]),
        quoting=random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ).writerows(random.choice([[], [["Étude rénale"], []]]) + lines)
    content = text.getvalue().encode(random.choice(["utf-8", "utf-8-sig", "utf-16"]))
    if "−" not in text.getvalue() and random.random() < 0.5:
        content = text.getvalue().encode("cp1252")
    read = analytics.read(content).frame.to_dict(as_series=False)
    assert read == {name: values for name, (values, _) in columns.items()}
