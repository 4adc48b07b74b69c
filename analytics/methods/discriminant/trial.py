"""One kind of rule, fitted to a sample and tried on its rows."""

from collections.abc import Callable
from dataclasses import dataclass

from analytics.arrays import Floats, Ints
from analytics.lazy import lazy
from analytics.messages import Notice
from analytics.methods.discriminant import rules
from analytics.methods.discriminant.multinomial import Multinomial
from analytics.methods.discriminant.sample import Sample
from analytics.prediction.rules import UNCLASSIFIED, Method, Rule, choose

METHODS: tuple[Method, ...] = ("linear", "quadratic", "logistic")


@dataclass(frozen=True, eq=False)
class Trial:
    sample: Sample
    priors: Floats
    rule: Rule
    left_out_scores: Callable[[], Floats | Notice]  # or why there are none
    model: Multinomial | None = None

    @classmethod
    def of(cls, sample: Sample, method: Method, priors: Floats) -> "Trial":
        if method == "logistic":
            model = Multinomial.of(sample)
            return cls(sample, priors, model.rule, model.left_out, model)
        if method == "quadratic":
            rule = rules.quadratic_rule(sample)
            return cls(sample, priors, rule, lambda: rules.quadratic_left_out(sample, rule))
        return cls(sample, priors, rules.linear_rule(sample), lambda: rules.linear_left_out(sample))

    @lazy
    def apparent(self) -> Ints:
        return choose(rules.sample_scores(self.rule, self.sample), self.priors)

    @property
    def left_out(self) -> Ints | None:
        return None if isinstance(self._left_out, Notice) else self._left_out

    @property
    def notice(self) -> Notice | None:
        """What is lacking from leave-one-out."""
        if isinstance(self._left_out, Notice):
            return self._left_out
        if not (count := int((self._left_out == UNCLASSIFIED).sum())):
            return None
        return Notice(
            "unclassified",
            "In leave-one-out, {count} {count:patient is|patients are} unclassified, which counts "
            "as an error: without {count:this patient|one of them}, the rule can't be fitted.",
            count=count,
        )

    @lazy
    def _left_out(self) -> Ints | Notice:
        scores = self.left_out_scores()
        return scores if isinstance(scores, Notice) else choose(scores, self.priors)
