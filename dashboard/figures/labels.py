"""Places for labels, near what they name and clear of each other. Lengths are in pixels."""

import numpy as np

from analytics.arrays import Floats

FONT_SIZE = 12
_TURNS = np.radians([0, *(side * turn for turn in range(20, 181, 20) for side in (1, -1))])
_GAPS = np.array([3, 10, 20, 32, 48, 68, 92, 120])


def label_size(text: str) -> tuple[float, float]:
    """A little more than common sans-serif fonts need."""
    ems = (
        0.35 if c in " iljtf.,()" else 0.95 if c in "mwMW…" else 0.75 if c.isupper() else 0.63
        for c in text
    )
    return FONT_SIZE * sum(ems) + 4, FONT_SIZE + 6


def place_labels(tips: Floats, sizes: Floats, low: Floats, high: Floats) -> Floats:
    """The centre of each label, inside the frame from `low` to `high`; NaN if there is no room.

    `tips` end arrows from the origin. Earlier labels choose first, and prefer to lie straight on.
    """
    centres = np.full(tips.shape, np.nan)
    turn, gap = (grid.ravel() for grid in np.meshgrid(_TURNS, _GAPS))
    shafts = (np.linspace(0.15, 1, 18)[:, None, None] * tips).reshape(-1, 2)
    for i, (tip, half) in enumerate(zip(tips, sizes / 2, strict=True)):
        angle = np.arctan2(tip[1], tip[0]) + turn
        way = np.c_[np.cos(angle), np.sin(angle)]
        to_edge = 1 / (abs(way) / half).max(axis=1)
        tried = np.clip(tip + way * (gap + to_edge)[:, None], low + half, high - half)
        collides = (abs(tried[:, None] - centres) < half + sizes / 2).all(axis=2).any(axis=1)
        hidden = (abs(tried[:, None] - shafts) < half).all(axis=2).sum(axis=1)
        if not collides.all():
            cost = gap + 8 * abs(turn) + 30 * (hidden > 0) + 4 * hidden
            centres[i] = tried[np.where(collides, np.inf, cost).argmin()]
    return centres
