"""Each answer, found again from the numbers that the question quotes."""

from inspect import signature
from math import exp, sqrt

import numpy as np
import pytest
from scipy import stats

from analytics.teaching.exercises import Exercise, description, draw, models

logistic = stats.logistic.cdf
SOLUTIONS = {
    description.product_entry: lambda a, b: sum(a[1] * b[:, 0]),
    description.determinant: lambda p, q, r, s: p * s - q * r,
    description.eigenvalue: lambda trace, det: (trace + sqrt(trace**2 - 4 * det)) / 2,
    description.mahalanobis: lambda r, z: 2 * z * z / (1 - r),
    description.axis_variance: lambda p, q, r: 0.36 * p + 0.96 * q + 0.64 * r,
    description.normal_tail: lambda x, mean, sd: stats.norm.sf(x, mean, sd),
    description.student_quantile: lambda df: stats.t.isf(0.025, df),
    description.chi2_tail: lambda x, df: stats.chi2.sf(x, df),
    models.residual_squares: lambda a, b: (a - b) ** 2 / 2,
    models.f_ratio: lambda n, p: stats.f.isf(p, 1, n - 2),
    models.risk: lambda b0, b1, x: 1 / (1 + exp(-b0 - b1 * x)),
    models.middle_category: lambda first, second, index: np.ptp(logistic([first, second], index)),
    models.product_limit: lambda n: (1 - 1 / n) * (1 - 1 / (n - 2)),
    models.theoretical_error: lambda d2: stats.norm.sf(sqrt(d2) / 2),
    models.posterior: lambda prior, score: 1 / (1 + (1 - prior) / prior / exp(score)),
}


@pytest.mark.parametrize("question", SOLUTIONS)
def test_answers(question):
    solution = SOLUTIONS[question]
    for seed in range(20):
        exercise = draw(question, seed)
        found = solution(*(exercise.values[name] for name in signature(solution).parameters))
        assert exercise.answer == pytest.approx(found)
        assert exercise.accepts(float(f"{found:.3g}")) and exercise.accepts(round(found, 3))


def test_tolerance():
    assert Exercise(1.0049).accepts(1.00) and not Exercise(2.228).accepts(2.262)
    assert Exercise(0.0228).accepts(0.023) and not Exercise(0.0228).accepts(0.02)
    assert not Exercise(200).accepts(201)
