"""Principal component analysis."""

from analytics.methods.pca.analysis import pca

__all__ = ["pca"]
