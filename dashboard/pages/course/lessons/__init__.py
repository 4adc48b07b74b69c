"""Each lesson is a module, and a Markdown file for each language."""

from importlib import import_module

from dashboard.pages.course.lesson import Lesson

_IN_ORDER = (
    "matrices",
    "variables",
    "distance",
    "components",
    "signal",
    "estimators",
    "anova",
    "selection",
    "logistic",
    "survival",
    "discrimination",
    "tables",
)
LESSONS: list[Lesson] = [import_module(f"{__name__}.{name}").LESSON for name in _IN_ORDER]
