"""One visitor's page: it turns clicks into work for other threads, and shows the frames that return."""

import base64
import logging
import time
from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any

from bokeh.document import Document
from bokeh.models import Div

from gamedyn.errors import GamedynError
from gamedyn.lab.address import write_address
from gamedyn.lab.controls import GameControls, MoveControls, OptionControls
from gamedyn.lab.demos import DEMOS, demo_of
from gamedyn.lab.downloads import DOWNLOADS
from gamedyn.lab.frames import Camera, Frame
from gamedyn.lab.markup import part
from gamedyn.lab.pictures import Pictures
from gamedyn.lab.seats import LineUpControls
from gamedyn.lab.settings import Settings
from gamedyn.lab.visit import Visit
from gamedyn.lab.widgets import Action, Kit, tell
from gamedyn.lab.wire import Wire
from gamedyn.lab.workers import Workers

FRAME_SECONDS = 0.08
LONGEST_REST_SECONDS, NAP_SECONDS = 3, 0.25
PATIENCE_MILLISECONDS = 400
MAX_WAITING = 20
FAULT = "Something went wrong in the lab, and its terminal has the details. Try another set-up."

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    frame: Frame | None
    words: str
    refused: bool
    seconds: float = 0


class Page:
    def __init__(self, document: Document, query: str, workers: Workers) -> None:
        self.document, self.workers = document, workers
        self.visit, self.camera, self.wire = Visit(), Camera(), Wire(document, self._go_on)
        self.kit, self.address = Kit(self.ask, self.wire), ""
        self.waiting: deque[tuple[Action, Div]] = deque()
        self.job: Future[Outcome] | None = None
        self.shown: Frame | None = None
        self.told: list[Div] = []
        self.file: list[str] = []
        self.next_frame, self.timer_set, self.closed, self.asked = 0.0, False, False, False
        workers.make_way(self)
        self._build()
        self.waiting.append((partial(Visit.open, query=query), self.message))
        document.on_session_destroyed(lambda context: setattr(self, "closed", True))

    def _build(self) -> None:
        kit = self.kit
        self.message, saving = kit.message(), kit.message()
        self.story, self.recipes, self.counter = kit.html(), kit.html(), kit.html("counter", "Starting…")
        self.demos = [
            kit.button(demo.title, partial(Visit.begin, settings=demo.settings), self.message, "chip")
            for demo in DEMOS
        ]
        self.play = kit.button(
            "Play", lambda visit: visit.set_playing(not visit.playing), self.message, "primary run"
        )
        self.step = kit.button("Step", Visit.step, self.message)
        reset = kit.button("Reset", Visit.reset, self.message)
        speed, view = (
            OptionControls(kit, "wrap", "speed"),
            OptionControls(kit, "view", "nearest", "regret", "paths"),
        )
        options = OptionControls(kit, "pairs", "you", "play", "seed", "rounds")
        game, players, self.moves = GameControls(kit), LineUpControls(kit), MoveControls(kit)
        self.controls: list[Any] = [speed, view, options, game, players, self.moves]
        self.pictures = [Pictures(kit)]
        self.stage = kit.box("stage", self.pictures[0].root)
        downloads = [kit.button(name, partial(self._fetch, name), saving) for name in DOWNLOADS]
        roots = {
            "demos": kit.box("chips", *self.demos),
            "story": kit.box("stack", self.story, self.message),
            "transport": kit.box("wrap", self.play, self.step, reset, speed.root, self.counter),
            "view": view.root,
            "moves": self.moves.root,
            "stage": self.stage,
            "game": game.root,
            "players": players.root,
            "options": options.root,
            "downloads": kit.box("stack", kit.box("wrap", *downloads), saving),
            "recipes": self.recipes,
        }
        with self.document.models.freeze():
            for name, root in roots.items():
                root.name = name
                self.document.add_root(root)

    def ask(self, action: Action, message: Div) -> None:
        """Do this to the visit when its turn comes. What it has to say goes in `message`."""
        if len(self.waiting) < MAX_WAITING:
            self.waiting.append((action, message))
        # A frame may be queued behind everyone else's, and what was asked brings a frame of its own.
        if self.job and not self.asked and self.job.cancel():
            self.job = None
        self._go_on()

    def _go_on(self) -> None:
        if self.job or self.closed:
            return
        if self.wire.caught_up:
            self.workers.served(self)
        if self.waiting:
            self._start(*self.waiting.popleft(), asked=True)
        elif self.visit.playing and self.wire.caught_up and not self.timer_set:
            if (early := self.next_frame - time.monotonic()) > 0:
                self.timer_set = True  # for a short while, since a click ends a long rest
                self.document.add_timeout_callback(self._wake, round(1000 * min(early, NAP_SECONDS)) + 1)
            else:
                self._start(
                    lambda visit: visit.tick(1 / max(self.workers.queued, 1)), self.message, asked=False
                )

    def _wake(self) -> None:
        self.timer_set = False
        self._go_on()

    def _start(self, action: Action, message: Div, asked: bool) -> None:
        self.next_frame, self.asked = time.monotonic() + FRAME_SECONDS, asked
        job = self.job = (self.workers.change if asked else self.workers.frame)(partial(self._work, action))

        def hand_back(_: Future[Outcome]) -> None:
            if not self.closed and not job.cancelled():
                self.document.add_next_tick_callback(partial(self._finish, job, message))

        def excuse() -> None:
            if self.job is job:
                self.wire.set(self.counter, text="Preparing…")
                self.wire.flush()

        job.add_done_callback(hand_back)
        if asked:
            self.workers.make_way(self)
            self.document.add_timeout_callback(excuse, PATIENCE_MILLISECONDS)

    def _work(self, action: Action) -> Outcome:
        """Runs in a worker's thread, where it must touch no widget."""
        began = time.monotonic()
        try:
            try:
                words, refused = action(self.visit) or "", False
            except GamedynError as error:
                words, refused = str(error), True
            return Outcome(self.camera.frame(self.visit), words, refused, time.monotonic() - began)
        except Exception:
            log.exception("The lab could not serve a request.")
            self.visit.playing = False
            return Outcome(None, FAULT, refused=True)

    def _fetch(self, name: str, visit: Visit) -> None:
        self.file = [name, base64.b64encode(DOWNLOADS[name](visit)).decode()]

    def _finish(self, job: Future[Outcome], message: Div) -> None:
        outcome, asked, self.job = job.result(), self.asked, None
        if asked:
            while self.told:
                tell(self.told.pop(), "")
        elif outcome.seconds > FRAME_SECONDS:  # after a slow frame, the others get as long each
            rest = min(outcome.seconds * self.workers.queued, LONGEST_REST_SECONDS)
            self.next_frame = time.monotonic() + rest
        if outcome.words:
            tell(message, outcome.words)
            self.told.append(message)
        if outcome.frame:
            self._show(outcome.frame)
        # What was refused stays in its control, beside the message, until something else is asked.
        if self.shown and asked and not outcome.refused and not self.waiting:
            self._show_settings(self.shown.settings)
        if self.shown:
            self.wire.set(self.counter, text=f"Round <b>{self.shown.round:,}</b>")
        if self.file:
            self.wire.call("download", *self.file)
            self.file = []
        self.wire.flush()
        self._go_on()

    def _show(self, frame: Frame) -> None:
        self.shown = frame
        # A batch can only reach models that are in the document, so pictures join it first and stay.
        if len(frame.views) > len(self.pictures):
            self.pictures.append(Pictures(self.kit))
            self.stage.children = [pictures.root for pictures in self.pictures]
        self.stage.css_classes = ["stage", "single"] if len(frame.views) == 1 else ["stage"]
        for pictures, view in zip(self.pictures, frame.views, strict=False):
            pictures.show(view, frame.settings.paths)
        self.play.label = "Pause" if frame.playing else "Play"
        self.wire.set(self.moves.score, text=frame.score)
        self.wire.set(self.recipes, text=frame.recipes)

    def _show_settings(self, settings: Settings) -> None:
        self.kit.quiet = True
        try:
            for control in self.controls:
                control.show(settings)
        finally:
            self.kit.quiet = False
        self.play.visible = self.step.visible = not settings.you
        demo, game = demo_of(settings), settings.game
        self.story.text = part(
            "story", *((demo.title, demo.story) if demo else (game.title, game.description))
        )
        for button, each in zip(self.demos, DEMOS, strict=True):
            button.button_type = "primary" if each is demo else "default"
        if self.address != (address := write_address(settings)):
            self.address = address
            self.wire.call("address", address)
