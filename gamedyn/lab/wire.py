"""The line between a page's server side and web/wire.js.

Bokeh sends a message for each property that changes, and lays the page out again after each. A frame changes
dozens, so they travel here as one batch.
"""

import json
from collections.abc import Callable
from importlib.resources import files
from typing import Any

from bokeh.core.properties import Int, List, String
from bokeh.document import Document
from bokeh.model import DataModel, Model
from bokeh.models import CustomJS

SCRIPT = (files("gamedyn.lab") / "web" / "wire.js").read_text(encoding="utf-8")
DECIMALS = 4

_encode = json.JSONEncoder(separators=(",", ":"), default=lambda array: array.round(DECIMALS).tolist()).encode


class Mailbox(DataModel):
    batch = String("")
    seen = Int(-1)  # the last batch that the browser has drawn, or 0 once it is ready for the first
    upload = List(String)


class Wire:
    """Properties that are set through it change in the browser alone."""

    def __init__(self, document: Document, drawn: Callable[[], None]) -> None:
        self.mailbox, self.sent = Mailbox(), 0
        self._steps: list[str] = []
        self._known: dict[tuple[str, str], str] = {}
        # A module would load later, by when a second batch could have replaced the first.
        self.mailbox.js_on_change("batch", CustomJS(code=SCRIPT, module=False))
        self.mailbox.on_change("seen", lambda attr, old, new: drawn())
        document.js_on_event("document_ready", CustomJS(args={"box": self.mailbox}, code="box.seen = 0;"))

    @property
    def caught_up(self) -> bool:
        """Whether the browser has drawn all that was sent. A slow or hidden page is not sent more frames."""
        return bool(self.mailbox.seen == self.sent)

    def set(self, model: Model, **properties: Any) -> None:
        for name, value in properties.items():
            function = name if name in ("text", "major_label_overrides") else "set"
            if self._known.get((model.id, name)) != (step := _encode((function, model.id, value, name))):
                self._known[model.id, name] = step
                self._steps.append(step)

    def call(self, function: str, *arguments: Any) -> None:
        """Call a function of the script."""
        self._steps.append(_encode((function, *arguments)))

    def flush(self) -> None:
        if self._steps:
            self.sent += 1
            self.mailbox.batch = f"[{self.sent},[{','.join(self._steps)}]]"
            self._steps = []
