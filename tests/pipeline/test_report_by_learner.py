"""Each learner keeps its colour, and the page can be narrowed to it."""

import re
from itertools import combinations

import pandas as pd
import pytest
from matplotlib.text import Text
from playwright.sync_api import expect

from analysis.documents.figures.drawing import COLOURS, panels, tag_of
from analysis.report import failures, generations
from pipeline.cli import main
from tests.helpers import INLINE, RUNS_ONLY, browser_page, long

pytestmark = pytest.mark.slow

METRICS = "data.max_syllables=4 data.max_light_syllables=4 rule=gla parse=rip,eip seed=0"
SWEEPS = {
    "hidden": f"{METRICS} data.language=range(1,125,25) max_data=20",
    "generations": f"{METRICS} data.language=range(1,125,12) max_data=1000 generations=2",
    "natural": "data=voicing data.max_length=2 data.without=[] data.language=all "
    "rule=perceptron,truncated loser=uniform seed=0",
}
SHOWN = "parts => parts.filter(part => part.getClientRects().length).map(part => part.textContent)"


@pytest.fixture(scope="module")
def page():
    with browser_page() as (page, _):
        yield page


def opened(page, out, *words):
    assert main(["sweep", *words, *INLINE, f"out={out}"]) == 0
    page.goto((out / "report/index.html").as_uri())
    return [box.get_attribute("value") for box in page.locator("#filter input").all()]


@pytest.mark.parametrize("experiment", ["hidden", "natural", long("generations")])
def test_narrowed_to_one_learner_it_shows_nothing_of_the_other(
    page, tmp_path, experiment, monkeypatch
):
    monkeypatch.setattr(failures, "MOST_HIDDEN", 3)
    kept, other = opened(page, tmp_path, f"experiment={experiment}", *SWEEPS[experiment].split())
    page.set_viewport_size({"width": 1440, "height": 900})
    expect(page.locator("#verdict li").first).to_have_class("answer")
    expect(page.locator(".answer").first).to_be_in_viewport(ratio=1)
    for evidence in page.locator(".wide:has(th:text-is('evidence'))").all():
        assert evidence.evaluate("box => box.scrollWidth <= box.clientWidth")
    page.get_by_label(other, exact=True).uncheck()
    lines = page.locator("#verdict li").evaluate_all(SHOWN)
    assert lines and all(kept in line for line in lines)
    texts = page.locator("main :is(td, th, p)").evaluate_all(SHOWN)
    assert kept in texts and not [text for text in texts if other in text]
    # A whole picture would have both learners, and each drawing has parts of this one.
    assert not page.locator("figure > img:visible").count()
    assert page.locator(f"svg [data-tag={tag_of(kept)}]:visible").count()
    assert not page.locator(f"svg [data-tag={tag_of(other)}]:visible").count()
    if experiment == "hidden":
        endings = pd.read_csv(tmp_path / "report/tables/endings.csv", dtype=str)
        table = page.locator(".caption:has([download='ending-languages.csv']) + .wide")
        listed = table.locator("td:first-child").evaluate_all(SHOWN)
        named = endings.set_index("learner")[["language", "ended in"]].stack()
        assert set(named[kept]) <= set(listed) < set(named)


def test_a_learner_has_one_colour_in_every_figure(page, tmp_path):
    """The first learner has one size, and so is not among those whose growth is drawn."""
    words = "rule=edra", "noise=none", "seed=0,1"
    assert main(["sweep", *words, "n=4", "rule.promotion=0.1", *RUNS_ONLY, f"out={tmp_path}"]) == 0
    names = opened(page, tmp_path, *words, "n=4,5", "rule.promotion=0.2,0.3")
    assert len(names) == 3
    for name, colour in zip(names[1:], COLOURS[1:3], strict=True):
        drawn = page.locator(f"svg [data-tag={tag_of(name)}]").evaluate_all(
            "parts => parts.map(part => part.innerHTML).join()"
        )
        assert set(re.findall("stroke: (#[0-9a-f]{6})", drawn)) == {colour.lower()}


def test_the_names_of_languages_do_not_cover_each_other():
    figure, (_, axes) = panels(2)
    same_place = {generations.RANKINGS: 0.1, generations.AT_END: 0.2, "learner": "gla"}
    ends = pd.DataFrame({"language": [f"other {k}" for k in range(12)], **same_place})
    generations._name_commonest(axes, ends)
    figure.draw_without_rendering()
    boxes = list(map(Text.get_window_extent, axes.texts))
    assert len(boxes) == 8 and not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(box.x1 <= figure.bbox.x1 for box in boxes)
