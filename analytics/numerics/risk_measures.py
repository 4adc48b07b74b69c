"""How well risks of a yes-or-no outcome tell patients apart."""

from typing import Any

import numpy as np

from analytics.arrays import Flags, Floats
from analytics.numerics.concordance import Pairs, ranks


def roc(y: Flags, risk: Floats) -> dict[str, Floats]:
    """From the threshold that calls nobody positive down to the one that calls everybody."""
    rank = ranks(risk)
    thresholds = np.full(rank.max() + 2, np.inf)
    np.minimum.at(thresholds, rank, risk)
    found = [np.bincount(rank[rows], minlength=len(thresholds))[::-1].cumsum() for rows in (y, ~y)]
    return {
        "threshold": thresholds[::-1],
        "sensitivity": found[0] / found[0][-1],
        "specificity": 1 - found[1] / found[1][-1],
    }


def delong_se(y: Flags, pairs: Pairs) -> float:
    if min(y.sum(), (~y).sum()) < 2:
        return np.nan
    placement = (pairs.concordant + pairs.tied / 2) / sum(pairs)
    return float(np.sqrt(sum(placement[rows].var(ddof=1) / rows.sum() for rows in (y, ~y))))


def classification(y: Flags, positive: Flags) -> dict[str, Any]:
    true_negative, false_positive, false_negative, true_positive = map(
        int, np.bincount(2 * y + positive, minlength=4)
    )

    def share(right: int, wrong: int) -> float | None:
        return right / (right + wrong) if right + wrong else None

    return {
        "true_positive": true_positive,
        "false_positive": false_positive,
        "false_negative": false_negative,
        "true_negative": true_negative,
        "sensitivity": share(true_positive, false_negative),
        "specificity": share(true_negative, false_positive),
        "ppv": share(true_positive, false_positive),
        "npv": share(true_negative, false_negative),
        "accuracy": share(true_positive + true_negative, false_positive + false_negative),
    }
