"""The whole way from rows to a rule, selection included, so that it can be repeated."""

from dataclasses import dataclass, replace

import numpy as np

from analytics.arrays import Flags, Floats, Ints
from analytics.data.factor import Factor
from analytics.messages import InputError
from analytics.methods.discriminant.sample import Sample
from analytics.methods.discriminant.trial import Trial
from analytics.methods.discriminant.wilks_scorer import WilksScorer
from analytics.numerics.design import Design, Term, Values
from analytics.prediction.bootstrap import Draw, Replicate
from analytics.prediction.rules import UNCLASSIFIED, Method, choose
from analytics.prediction.selection import Path, Selection


@dataclass(frozen=True, eq=False)
class Procedure:
    candidates: Design
    values: Values
    group: Factor
    method: Method
    priors: Floats
    selection: Selection | None

    def select(self) -> tuple[Design, Path | None]:
        if self.selection is None:
            return self.candidates, None
        scorer = WilksScorer.of(self.candidates, self.values, self.group)
        path = self.selection.search(scorer, self.candidates.terms)
        return self.candidates.keeping(path.terms), path

    def fit(self, design: Design) -> Trial:
        return Trial.of(Sample.of(design, self.values, self.group), self.method, self.priors)

    def folds(self, count: int, seed: int) -> Ints:
        """Each row's fold, dealt at random within each group."""
        codes = self.group.codes
        order = np.lexsort((np.random.default_rng(seed).random(len(codes)), codes))
        folds = np.empty_like(order)
        folds[order] = np.arange(len(order)) % count
        return folds

    def hold_out(self, rows: Flags) -> tuple[Ints, tuple[Term, ...]]:
        """The groups given to these rows by a rule made from the others, and its variables."""
        group = replace(self.group, codes=self.group.codes[~rows])
        training = replace(self, values=self._values(~rows), group=group)
        return training._assign(self._values(rows), int(rows.sum()))

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.candidates.terms

    def replicate(self, draw: Draw) -> Replicate | None:
        """The error of a rule made from a resample, on that resample and on the study."""
        rows, codes = draw(), self.group.codes
        training = replace(
            self, values=self._values(rows), group=replace(self.group, codes=codes[rows])
        )
        if not training.group.counts.all():
            return None
        groups, terms = training._assign(self.values, len(codes))
        wrong = groups != codes
        if (groups == UNCLASSIFIED).any():
            return None
        return Replicate({"error": wrong[rows].mean()}, {"error": wrong.mean()}, terms)

    def _assign(self, values: Values, count: int) -> tuple[Ints, tuple[Term, ...]]:
        design = self.select()[0]
        if not design.terms:
            return np.full(count, self.priors.argmax()), ()
        try:
            trial = self.fit(design)
        except InputError:
            return np.full(count, UNCLASSIFIED), design.terms
        points = trial.sample.space.locate(design.matrix(values, count))
        return choose(trial.rule.scores(points), self.priors), design.terms

    def _values(self, rows: Flags | Ints) -> Values:
        return {name: values[rows] for name, values in self.values.items()}
