"""Looking at the data before modelling them: one variable, two, or many."""

from analytics.methods.describe.baseline_table import baseline
from analytics.methods.describe.many_variables import describe
from analytics.methods.describe.one_variable import distribution
from analytics.methods.describe.pictures import profiles
from analytics.methods.describe.rao import rao_paradox
from analytics.methods.describe.two_variables import cross_table, scatter

__all__ = [
    "baseline",
    "cross_table",
    "describe",
    "distribution",
    "profiles",
    "rao_paradox",
    "scatter",
]
