"""The linear and quadratic rules. Scores are log-densities, group × point, up to a constant."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from analytics.arrays import Floats, Ints
from analytics.messages import InputError
from analytics.methods.discriminant.sample import Sample, squares

UNCLASSIFIED = -1
# A variance is none if it is less than this share of the pooled one.
_NO_VARIANCE = 1e-12
# Without a row, a covariance is singular if less than this share of its determinant is left.
_NO_VOLUME = 1e-9


@dataclass(frozen=True, eq=False)
class LinearRule:
    """Fisher's rule, or the logistic one."""

    functions: Floats  # a constant, then a weight for each coordinate; a column a group

    def scores(self, points: Floats) -> Floats:
        return self.functions[1:].T @ points + self.functions[0][:, None]

    def sample_scores(self, sample: Sample) -> Floats:
        return sample.along(self.functions[1:]) + self.functions[0][:, None]


@dataclass(frozen=True, eq=False)
class QuadraticRule:
    centroids: Floats  # coordinate × group
    whitenings: Floats  # a triangular matrix for each group

    @property
    def log_determinants(self) -> Floats:
        return -2 * np.log(self.whitenings.diagonal(axis1=1, axis2=2)).sum(axis=1)

    def squared_distances(self, points: Floats) -> Floats:
        groups = zip(self.whitenings, self.centroids.T, strict=True)
        return np.array([squares(own @ (points - centroid[:, None])) for own, centroid in groups])

    def scores(self, points: Floats) -> Floats:
        return -(self.squared_distances(points) + self.log_determinants[:, None]) / 2

    def sample_scores(self, sample: Sample) -> Floats:
        return self.scores(sample.points)


Rule = LinearRule | QuadraticRule


def choose(scores: Floats, priors: Floats) -> Ints:
    """The most probable group of each point, the first in a tie. A NaN leaves it unclassified."""
    log_priors = np.log(priors)
    best, chosen = scores[0] + log_priors[0], np.zeros(scores.shape[1], dtype=np.intp)
    for k in range(1, len(scores)):  # several times faster than argmax over so short an axis
        score = scores[k] + log_priors[k]
        np.maximum(chosen, k * (score > best), out=chosen)
        np.maximum(best, score, out=best)
    chosen[np.isnan(best)] = UNCLASSIFIED
    return chosen


def linear_rule(sample: Sample) -> LinearRule:
    centroids = sample.space.centroids
    return LinearRule(np.vstack([-squares(centroids) / 2, centroids]))


def linear_left_out(sample: Sample) -> Floats:
    """Each row's scores under the rule fitted without it, by a rank-one downdate."""
    space, codes = sample.space, sample.group.codes
    own = np.arange(len(codes)) + codes * len(codes)
    length, growth = squares(sample.residuals), (space.counts / (space.counts - 1))[codes]
    # With r a row's residual and d its gap from a group's centroid: d·r, and d·d.
    toward = space.centroids.T @ sample.residuals
    product = (length + toward.take(own)) - toward
    distance = space.squared_distances(space.centroids).take(codes, axis=1) + 2 * product - length
    # The row's own centroid moves away from it.
    product.put(own, growth * length)
    distance.put(own, growth * growth * length)
    left = space.df - growth * length
    left[left < _NO_VOLUME * space.df] = np.nan
    distance += product * product * (growth / left)
    distance *= (1 / space.df - 1) / 2
    return distance


def quadratic_rule(sample: Sample) -> QuadraticRule:
    space, size = sample.space, len(sample.columns)
    whitenings = []
    for k, name in enumerate(sample.group.names):
        if space.counts[k] <= size:
            raise InputError(
                "The group “{group}” is too small for the quadratic rule: it has {count} patients "
                "and needs {needed}. Use the linear rule, or fewer variables.",
                option="method",
                group=name,
                count=int(space.counts[k]),
                needed=size + 1,
            )
        root, flat = cholesky(sample.covariances[k])
        if flat is not None:
            raise _singular(sample, k, flat)
        whitenings.append(linalg.solve_triangular(root, np.eye(size), lower=True))
    return QuadraticRule(space.centroids, np.array(whitenings))


def quadratic_left_out(sample: Sample, rule: QuadraticRule) -> Floats:
    """Only the score for the row's own group changes."""
    codes, scores = sample.group.codes, rule.sample_scores(sample)
    own = codes, np.arange(len(codes))
    log_determinant, df = rule.log_determinants[codes], sample.space.counts[codes] - 1
    distance, growth = -2 * scores[own] - log_determinant, 1 + 1 / df
    volume = 1 - growth * distance / df
    volume[volume < _NO_VOLUME] = np.nan
    shrink = np.where(df > 1, 1 - 1 / df, np.nan)
    log_determinant += np.log(volume) - len(sample.columns) * np.log(shrink)
    scores[own] = -(growth**2 * shrink * distance / volume + log_determinant) / 2
    return scores


def cholesky(covariance: Floats) -> tuple[Floats, int | None]:
    """The lower root, and the first column, if any, to which earlier ones leave no variance."""
    root, failed = linalg.lapack.dpotrf(covariance, lower=True)
    done = failed - 1 if failed else len(root)
    flat = np.flatnonzero(root.diagonal()[:done] ** 2 < _NO_VARIANCE)
    return root, int(flat[0]) if len(flat) else done if failed else None


def _singular(sample: Sample, group: int, column: int) -> InputError:
    loading = sample.space.loadings[column]
    names = {"column": sample.columns[column], "group": sample.group.names[group]}
    if loading @ sample.covariances[group] @ loading < _NO_VARIANCE * (loading @ loading):
        return InputError(
            "{column} is constant in the group “{group}”, which the quadratic rule can't allow. "
            "Leave it out, or use the linear rule.",
            option="method",
            **names,
        )
    return InputError(
        "In the group “{group}”, {column} is collinear with the variables before it, which the "
        "quadratic rule can't allow. Leave it out, or use the linear rule.",
        option="method",
        **names,
    )
