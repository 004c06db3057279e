"""How visitors share the server."""

import threading

import numpy as np
import pytest

pytest.importorskip("bokeh", reason="The extra `lab` is not installed.")

from bokeh.document import Document

import gamedyn as gd
from gamedyn.lab import limits
from gamedyn.lab.page import Page
from gamedyn.lab.visit import Visit
from gamedyn.lab.workers import Workers


def test_a_click_does_not_wait_behind_other_visitors_frames():
    workers, release = Workers(), threading.Event()
    page = Page(Document(), "", workers)
    page.waiting.clear()
    page.visit.open("game=chicken&a=hedge")
    try:
        workers.frame(release.wait)
        page.wire.mailbox.seen = 0  # the browser is ready, so the page queues for a frame
        assert workers.queued == 2
        page.ask(Visit.step, page.message)
        assert page.job.result(timeout=60).frame.round == 2 and workers.queued == 1
    finally:
        release.set()
        workers.stop()


def test_a_crowd_shortens_each_turn():
    visit = Visit()
    visit.open("game=chicken&a=hedge&speed=1e7")
    visit.matches[0].allowance, visit._owed = 1000, 1e6
    visit.tick(share=1 / 20)
    assert visit.round == 51


def test_the_least_effort_that_suffices_is_used():
    for game in limits.library().values():
        assert gd.nash_equilibria(game, limits.effort(game)).complete, game.name
    assert limits.effort(gd.Game(np.zeros((2, 16, 16)))) == min(limits.EFFORTS)
