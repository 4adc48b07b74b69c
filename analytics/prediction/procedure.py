"""All that is done to a sample to reach a regression, so that resampling can do it again."""

from dataclasses import dataclass

from analytics.arrays import Ints
from analytics.numerics.fitting import Fit, Sample
from analytics.prediction.selection import Path, Selection


@dataclass(frozen=True, eq=False)
class Procedure:
    sample: Sample  # with every candidate term
    selection: Selection | None

    def run(self, rows: Ints | None = None) -> tuple[Fit, Path | None]:
        sample = self.sample if rows is None else self.sample.take(rows)
        full = sample.fit()
        if self.selection is None:
            return full, None
        path = self.selection.search(full.solution.scorer, sample.design.terms)
        return sample.keeping(path.terms).fit(), path
