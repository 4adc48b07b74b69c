"""Multivariate biostatistics, from a table of patients to a checked model."""

from analytics.data.dataset import Dataset
from analytics.data.examples import EXAMPLES, example
from analytics.data.reading import read
from analytics.messages import InputError, Notice

__all__ = ["EXAMPLES", "Dataset", "InputError", "Notice", "example", "read"]
