"""Survival curves and their comparison between groups."""

from analytics.methods.kaplan_meier.fitting import kaplan_meier, may_be_days
from analytics.methods.kaplan_meier.result import KaplanMeier

__all__ = ["KaplanMeier", "kaplan_meier", "may_be_days"]
