"""A small drawing for each patient, from values scaled to run from 0 to 1.

Each returns the inside of an SVG that spans −50 to 50, in the colour of the text around it.
"""

import numpy as np
from markupsafe import Markup

from analytics.arrays import Floats
from analytics.language import Text

FEATURES = (
    Text("Width of the face"),
    Text("Smile"),
    Text("Size of the eyes"),
    Text("Length of the nose"),
    Text("Slant of the eyebrows"),
    Text("Height of the face"),
    Text("Width of the mouth"),
    Text("Space between the eyes"),
    Text("Size of the ears"),
    Text("Direction of the gaze"),
)


def svg(drawing: Markup, shade: str) -> Markup:
    frame = Markup('<svg viewBox="-50 -50 100 100" style="color:{}" aria-hidden="true">{}</svg>')
    return frame.format(shade, drawing)


def star(values: Floats, numbered: bool = False) -> Markup:
    """Rays go clockwise from the top."""
    ways = _directions(np.arange(len(values)) * 2 * np.pi / len(values))
    tips = ways * (6 + (28 if numbered else 40) * values[:, None])
    outline = "M" + "L".join(map(_point, tips)) + "Z"
    rays = "".join(f"M0 0L{_point(tip)}" for tip in tips)
    return _path(outline, "body") + _path(rays, "ray") + _numbers(ways * 43, numbered)


def glyph(values: Floats, numbered: bool = False) -> Markup:
    """Anderson's: a disc, with rays from left to right."""
    ways, centre = _directions(np.linspace(-1.1, 1.1, len(values))), np.array([0, 22])
    roots, tips = (
        centre + 11 * ways,
        centre + ways * (13 + (26 if numbered else 38) * values[:, None]),
    )
    rays = "".join(f"M{_point(a)}L{_point(b)}" for a, b in zip(roots, tips, strict=True))
    return _oval(0, 22, 11, 11, "body") + _path(rays) + _numbers(centre + ways * 49, numbered)


def profile(values: Floats, numbered: bool = False) -> Markup:
    """Bars from left to right."""
    step = 90 / len(values)
    lefts = np.arange(len(values)) * step - 45
    bars = "".join(
        f"M{left:.1f} 34v{-2 - 72 * value:.1f}h{step:.1f}V34Z"
        for left, value in zip(lefts, values, strict=True)
    )
    places = np.c_[lefts + step / 2, np.full(len(values), 44)]
    return _path(bars, "body") + _numbers(places, numbered)


def face(values: Floats, numbered: bool = False) -> Markup:
    """Chernoff's. Values drive `FEATURES` in order; a feature without one stays average."""
    padded = np.r_[values, np.full(len(FEATURES), 0.5)][: len(FEATURES)]
    width, smile, eye, nose, slant, height, mouth, space, ear, gaze = padded
    half, eye, apart, lips = 27 + 14 * width, 3 + 4 * eye, 9 + 7 * space, 7 + 9 * mouth
    parts = [
        _oval(0, 0, half, 36 + 11 * height, "body"),
        _path(f"M0 -8l-3 {6 + 13 * nose:.1f}h6Z"),
        _path(
            f"M{-lips:.1f} {24 - 6 * smile:.1f}q{lips:.1f} {26 * smile - 13:.1f} {2 * lips:.1f} 0"
        ),
    ]
    for side in (-1, 1):
        x, tilt = side * apart, 8 * slant - 4
        parts += [
            _oval(side * (half + 1.5 + 2.5 * ear), 0, 1.5 + 2.5 * ear, 4 + 6 * ear, "body"),
            _oval(x, -11, eye, 0.8 * eye),
            _oval(x + (gaze - 0.5) * eye, -11, 0.9, 0.9),
            _path(f"M{x - 5 * side:.1f} {tilt - 22:.1f}l{10 * side} {-2 * tilt:.1f}"),
        ]
    return Markup().join(parts)


def _directions(angles: Floats) -> Floats:
    return np.c_[np.sin(angles), -np.cos(angles)]


def _point(point: Floats) -> str:
    return f"{point[0]:.1f} {point[1]:.1f}"


def _path(moves: str, kind: str = "") -> Markup:
    return Markup('<path d="{}" class="{}"/>').format(moves, kind)


def _oval(x: float, y: float, across: float, up: float, kind: str = "") -> Markup:
    shape = Markup('<ellipse cx="{:.1f}" cy="{:.1f}" rx="{:.1f}" ry="{:.1f}" class="{}"/>')
    return shape.format(x, y, across, up, kind)


def _numbers(places: Floats, numbered: bool) -> Markup:
    text = Markup('<text x="{:.1f}" y="{:.1f}">{}</text>')
    return Markup().join(text.format(x, y, j + 1) for j, (x, y) in enumerate(places) if numbered)
