"""One colour, marker and line for each learner."""

from collections import Counter

from matplotlib.colors import to_hex, to_rgb

from analysis.documents.figures.drawing import COLOURS, Style, tag_of
from analysis.results.series import Series

MARKERS = "os^DvP<X>h*pd8HoDsPvDX*^"
NOISE_MARKERS = {"none": 0, "uniform": 3, "gaussian": 6}  # how much further on they are
SHADES = [0, -0.5, 0.45, -0.85, 0.25, -0.3]  # towards white, or black
MOST_DISTINCT = 9  # of the colours
# A rule keeps its marker in every report, and its colour where that is distinct.
RULE_ORDER = [
    "perceptron", "truncated", "edra", "gla", "mrcd", "maxent", "rvolume", "rcd", "lp",
    "max_margin", "winnow", "edcd", "exponential", "kernel", "batch_maxent", "nhg", "bcd", "lfcd",
    "averaged", "divisive", "ellipsoid", "mira", "adagrad",
]  # fmt: skip


def rule_style(
    rule: str, noise: str = "none", variant: int = 0, colour: str | None = None
) -> Style:
    """The hue is the rule's. Noise changes the line and marker, and a variant shade and marker."""
    index = RULE_ORDER.index(rule) if rule in RULE_ORDER else len(RULE_ORDER)
    shade = SHADES[variant % len(SHADES)]
    towards = 1 if shade > 0 else 0
    red, green, blue = (
        c + abs(shade) * (towards - c) for c in to_rgb(COLOURS[min(index, len(COLOURS) - 1)])
    )
    colour = colour or to_hex((red, green, blue))
    return {
        "color": colour,
        "marker": MARKERS[(index + variant + NOISE_MARKERS.get(noise, 10)) % len(MARKERS)],
        "markerfacecolor": colour if noise == "none" else "white",
        "linestyle": {"none": "-", "uniform": "--"}.get(noise, "-."),
    }


def series_styles(every: list[Series]) -> dict[Series, Style]:
    """A learner looks the same on all data. Its engine counts only where two ran the same data."""
    alike = Counter((series.label, series.dataset) for series in every)
    identities = {
        series: (series.label, series.engine if alike[series.label, series.dataset] > 1 else "")
        for series in every
    }
    variants: dict[tuple[str, str], int] = {}
    seen: Counter[tuple[str, str]] = Counter()
    for series in sorted(every, key=lambda one: len(one.label)):
        if identities[series] not in variants:
            family = series.rule if series.rule in RULE_ORDER else "", series.noise
            variants[identities[series]] = seen[family]
            seen[family] += 1
    kinds = {series: (series.rule, variants[identities[series]]) for series in every}
    colours = _distinct_colours(list(dict.fromkeys(kinds.values())))
    return {
        series: rule_style(series.rule, series.noise, kind[1], colours.get(kind))
        | {"gid": tag_of(series.name)}
        for series, kind in kinds.items()
    }


def _distinct_colours(kinds: list[tuple[str, int]]) -> dict[tuple[str, int], str]:
    """For rules and their variants, if their usual colours would be alike and there are enough."""
    is_plain = all(rule in RULE_ORDER[:MOST_DISTINCT] and not variant for rule, variant in kinds)
    return {} if is_plain or len(kinds) > MOST_DISTINCT else dict(zip(kinds, COLOURS, strict=False))
