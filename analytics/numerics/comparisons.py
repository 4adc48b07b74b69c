"""Tests of whether groups differ: in mean, in rank, or in the shares of categories."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from analytics.arrays import Floats, Ints
from analytics.numerics.dispersion import Dispersion, mid_ranks
from analytics.numerics.fisher import exact_p, simulated_p
from analytics.numerics.inference import chi2_test, f_test


class Comparison(NamedTuple):
    """With no test where the data allow none. Two-sample statistics are for first minus second."""

    test: str | None = None
    statistic: float = np.nan
    df: float = np.nan
    df_residual: float = np.nan
    p: float = np.nan


def compare_means(samples: Sequence[Floats]) -> Comparison:
    """Welch's t test, or his analysis of variance: neither takes the variances to be equal."""
    k, n = len(samples), np.array([len(sample) for sample in samples])
    if k < 2 or n.min() < 2:
        return Comparison()
    spreads = [Dispersion.of(sample[None]) for sample in samples]
    mean = np.array([spread.mean[0] for spread in spreads])
    error = np.array([spread.covariance[0, 0] for spread in spreads]) / n
    if k == 2 and error.any():
        t = (mean[0] - mean[1]) / error.sum() ** 0.5
        df = 1 / ((error / error.sum()) ** 2 / (n - 1)).sum()
        return Comparison("welch_t", t, df, p=2 * special.stdtr(df, -abs(t)))
    if not error.all():
        return Comparison()
    share = 1 / error / (1 / error).sum()
    imbalance = ((1 - share) ** 2 / (n - 1)).sum() / (k * k - 1)
    f = ((mean - share @ mean) ** 2 / error).sum() / (k - 1) / (1 + 2 * (k - 2) * imbalance)
    df = 1 / (3 * imbalance)
    return Comparison("welch_anova", f, k - 1, df, f_test(f, k - 1, df).p)


def compare_ranks(samples: Sequence[Floats]) -> Comparison:
    """The Mann-Whitney test for two groups, and Kruskal and Wallis's for more."""
    k, n = len(samples), np.array([len(sample) for sample in samples])
    if k < 2:
        return Comparison()
    ranks = mid_ranks(np.concatenate(samples)) - (n.sum() + 1) / 2
    variance = ranks.var(ddof=1)  # which allows for ties
    if not variance:
        return Comparison()
    sums = np.add.reduceat(ranks, np.cumsum(n) - n)
    if k > 2:
        h = chi2_test((sums**2 / n).sum() / variance, k - 1)
        return Comparison("kruskal_wallis", h.statistic, h.df, p=h.p)
    middle = n.prod() / 2
    if n.max() < 50 and len(set(ranks)) == len(ranks):
        tail = _rank_sum_law(*n)[: round(middle - abs(sums[0])) + 1].sum()
    else:
        tail = special.ndtr((0.5 - abs(sums[0])) / (variance * n.prod() / n.sum()) ** 0.5)
    return Comparison("mann_whitney", middle + sums[0], p=min(2 * tail, 1.0))


def compare_counts(table: Ints) -> Comparison:
    """Pearson's chi-square test, or Fisher's exact test if any expected count is under five."""
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(table.shape) < 2:
        return Comparison()
    expected = expected_counts(table)
    if expected.min() >= 5:
        df = (table.shape[0] - 1) * (table.shape[1] - 1)
        chi2 = chi2_test(((table - expected) ** 2 / expected).sum(), df)
        return Comparison("chi_square", chi2.statistic, df, p=chi2.p)
    if (p := exact_p(table)) is not None:
        return Comparison("fisher", p=p)
    return Comparison("fisher_simulated", p=simulated_p(table))


def expected_counts(table: Ints) -> Floats:
    return np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()


def _rank_sum_law(m: int, n: int) -> Floats:
    """The probability of each value of Mann and Whitney's U, from 0 to m × n."""
    ways = np.zeros((m + 1, m * n + m * (m + 1) // 2 + 1))  # ranks chosen × their sum
    ways[0, 0] = 1
    for rank in range(1, m + n + 1):
        ways[1:, rank:] += ways[:-1, :-rank].copy()
    return ways[m, m * (m + 1) // 2 :] / ways[m].sum()
