"""A rule tried on patients who had no part in making it."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral

import numpy as np
import polars as pl

from analytics.arrays import Floats, Ints
from analytics.data.dataset import Dataset
from analytics.language import Text
from analytics.messages import InputError, Notice
from analytics.methods.discriminant.confusion import Confusion
from analytics.methods.discriminant.procedure import Procedure
from analytics.numerics.design import patient_values
from analytics.prediction.classifier import Classifier
from analytics.prediction.rules import UNCLASSIFIED, choose
from analytics.result import Result, frame, stat, table

MAX_FOLDS = 100


@dataclass(frozen=True, repr=False, eq=False)
class Assessment(Result):
    confusion: Confusion
    priors: Floats

    title = Text("Classification of other patients")
    headline = ("n", "error", "classification")

    @stat
    def error(self) -> float:
        return self.confusion.error

    @stat
    def weighted_error(self) -> float:
        return float(self.priors @ self.confusion.group_errors)

    @table
    def classification(self) -> pl.DataFrame:
        found = self.confusion
        return frame(**found.cells, count=found.counts, share=found.shares.ravel())

    @table
    def groups(self) -> pl.DataFrame:
        found = self.confusion
        return frame(
            group=found.names,
            n=found.sizes,
            error=found.group_errors,
            unclassified=found.unclassified,
        )

    @table
    def rows(self) -> pl.DataFrame:
        found = self.confusion
        actual = found.names.gather(found.actual)
        return frame(row=self.data.rows, actual=actual, predicted=found.predicted_names)


@dataclass(frozen=True, repr=False, eq=False)
class CrossValidation(Assessment):
    fold: Ints  # of each row
    kept: dict[str, int]  # in how many folds each variable was in the rule

    title = Text("Cross-validation")

    @stat
    def folds(self) -> int:
        return int(self.fold.max()) + 1

    @table
    def selected(self) -> pl.DataFrame:
        counts = np.array(list(self.kept.values()))
        return frame(term=list(self.kept), folds=counts, share=counts / self.folds)


def evaluate(classifier: Classifier, used: Dataset) -> Assessment:
    predicted = choose(classifier.rule.scores(classifier.locate(used)), classifier.priors)
    confusion = Confusion(classifier.names, patient_values(used, classifier.group), predicted)
    return Assessment(used, used.notices, confusion, classifier.priors)


def cross_validate(
    data: Dataset,
    procedure: Procedure,
    folds: int,
    seed: int,
    progress: Callable[[float], None] | None,
) -> CrossValidation:
    group, limit = procedure.group, min(MAX_FOLDS, data.frame.height)
    if not (isinstance(folds, Integral) and 2 <= folds <= limit):
        raise InputError(
            "The number of folds is a whole number from 2 to {limit}.", option="folds", limit=limit
        )
    if not (isinstance(seed, Integral) and seed >= 0):
        raise InputError("The seed of the folds is a whole number, zero or more.", option="seed")
    fold, predicted = procedure.folds(folds, seed), np.empty_like(group.codes)
    kept = dict.fromkeys(procedure.candidates.codings, 0)
    for k in range(folds):
        predicted[fold == k], terms = procedure.hold_out(fold == k)
        for (name,) in terms:
            kept[name] += 1
        if progress:
            progress((k + 1) / folds)
    failed = Notice(
        "unclassified",
        "In {count} {count:fold|folds}, the rule can't be fitted. The patients held out are then "
        "unclassified, which counts as an error.",
        count=len(np.unique(fold[predicted == UNCLASSIFIED])),
    )
    notices = (*data.notices, failed) if failed.params["count"] else data.notices
    confusion = Confusion(pl.Series(group.names), group.codes, predicted)
    return CrossValidation(data, notices, confusion, procedure.priors, fold, kept)
