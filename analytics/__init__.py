"""Multivariate biostatistics, from a table of patients to a checked model."""

from analytics.data.dataset import Dataset
from analytics.data.examples import EXAMPLES, example
from analytics.data.reading import read
from analytics.messages import InputError, Notice
from analytics.methods.cox import cox
from analytics.methods.discriminant import discriminant
from analytics.methods.kaplan_meier import kaplan_meier
from analytics.methods.linear import linear
from analytics.methods.logistic import logistic
from analytics.methods.ordinal import ordinal
from analytics.methods.regression.comparison import compare

__all__ = [
    "EXAMPLES",
    "Dataset",
    "InputError",
    "Notice",
    "compare",
    "cox",
    "discriminant",
    "example",
    "kaplan_meier",
    "linear",
    "logistic",
    "ordinal",
    "read",
]
