"""A figure that is drawn once and played back, and results that are remembered."""

import io
import os
import shutil
import subprocess
import threading
import time

import numpy as np
import pytest
from loky.backend.queues import Queue
from matplotlib.image import imread

from analysis import remembering
from analysis.documents.figures.drawing import legend, panels, picture, sideways, tag_of
from analysis.documents.figures.recording import Recording, saved
from analysis.parallel import processes
from analysis.remembering import remembered
from analysis.report import sketches
from analysis.report.sketches import drawn, sketch

pytestmark = pytest.mark.slow


def varied_figure():
    figure, (left, right) = panels(2, height=2)
    left.plot([1, 2, 3], [1e-3, 5, 1e12], "o--", label="ʃã → tʰ", gid=tag_of("one"))
    left.plot([1, 2], [1, 9], "s", transform=sideways(left, 0, 3), gid=tag_of("two"))
    left.set(yscale="log", ylabel="errors", xlim=(1, 2.5))
    right.scatter([0, 1, 2], [0, 1, 2], [10, 80, 300], alpha=0.5)
    right.fill([0, 2, 2], [0, 0, 1], hatch="///", facecolor="yellow")
    right.vlines([0.5, 1.5], -5, 5)
    right.annotate("far", (1, 1), (0.2, 1.8), arrowprops={"arrowstyle": "->"})
    right.set(ylim=(0, 2))
    return legend(figure)


def test_the_playback_has_the_pixels_that_matplotlib_draws():
    figure = varied_figure()
    played = Recording(figure).saved("png", 150)
    figure.set_layout_engine("none")
    # Text is measured without the hints of one resolution, so it may move by a pixel.
    for part in figure.findobj(lambda part: hasattr(part, "get_text")):
        part.set_alpha(0)
    figure.legends[0].set_visible(False)
    ours = imread(io.BytesIO(Recording(figure).saved("png", 150)))
    theirs = imread(io.BytesIO(saved(figure, "png", 150)))
    assert (abs(ours - theirs).max(axis=2) > 0.1).mean() < 0.0005
    assert (abs(ours - imread(io.BytesIO(played))).max(axis=2) > 0.1).mean() > 0.003


def test_each_format_has_the_text_and_the_svg_has_the_learners(tmp_path):
    made = picture("varied", "", varied_figure())
    assert made.learners == ["one", "two"]
    assert f'data-tag="{tag_of("two")}"' in made.svg and "10¹²<" in made.svg
    if shutil.which("pdftotext") is None:
        pytest.skip("there is no pdftotext on PATH")
    text = subprocess.check_output(["pdftotext", "-", "-"], input=made.pdf).decode()
    assert "ʃã → tʰ" in text and "errors" in text


def test_an_assistant_draws_the_same_bytes_and_a_dead_one_loses_nothing():
    def blocks():
        return ["first", sketch("varied", "", varied_figure()), "last"]

    alone = drawn(blocks(), None)
    with processes(1) as assistant:
        assert alone[1] == assistant.submit(sketches._draw, blocks()[1], {}).result()
        assert drawn(blocks(), assistant) == alone
    assert drawn(blocks(), assistant) == alone
    assert np.shape(imread(io.BytesIO(alone[1].png)))[1] == 1275


def test_a_result_is_worked_out_again_for_another_key_source_or_damage(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    answers = iter([b"1", b"2", b"3", b"4", b"5"])

    def ask(key):
        return remembered("test", key, lambda: next(answers))

    assert ask("a") == ask("a") == b"1"
    (kept,) = tmp_path.iterdir()
    kept.write_bytes(kept.read_bytes() + b"0")
    assert [ask("a"), ask("b"), ask("a")] == [b"2", b"3", b"2"]
    monkeypatch.setattr(remembering, "source_digest", lambda: "edited")
    assert ask("a") == b"4"
    (kept,) = tmp_path.iterdir()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(kept))  # where no folder can be made
    assert ask("a") == b"5"


@pytest.mark.long
def test_a_process_that_grows_is_not_started_again():
    def hold(megabytes):
        time.sleep(1.1)  # loky looks once a second
        os.held = b"x" * megabytes * 10**6
        return os.getpid()

    with processes(1) as pool:
        assert pool.submit(hold, 320).result() == pool.submit(hold, 0).result()


def test_no_thread_outlives_a_pool(monkeypatch):
    def slow_feed(*arguments, feed=Queue._feed):
        feed(*arguments)
        time.sleep(0.3)

    monkeypatch.setattr(Queue, "_feed", staticmethod(slow_feed))
    before = set(threading.enumerate())
    with processes(1) as pool:
        assert pool.submit(abs, -1).result() == 1
    assert set(threading.enumerate()) <= before
