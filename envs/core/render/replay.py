"""The replay page: one HTML file that plays, pauses, steps and scrubs through any timeline."""

import base64
import gzip
import hashlib
import html
import io
import json
import numbers
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

from ....errors import BotyardError
from ..records import Array
from .filmstrip import MOST_SHOTS, Filmstrip

PAGE = Path(__file__).with_name("page")
SCRIPTS = ("log.js", "replay.js")
MOST_TEXT_BYTES = 200 * 10**6  # a browser holds it all in one string

#: Text, or a table whose first row is its header.
Panel = str | Sequence[Sequence[object]]


class Event(NamedTuple):
    """A line of the page's log, which the reader can filter by `kind`, and click to go to."""

    kind: str
    text: str


class ReplayPage:
    """Collects steps, and makes the page. All text is shown as text, never as markup.

    Args:
        title: The page's heading.
        steps_per_s: How fast it plays at normal speed.
        expected_steps: If it is known, pictures that would be dropped are never drawn.
    """

    def __init__(self, title: str, steps_per_s: float, expected_steps: int = 0) -> None:
        self.title, self.steps_per_s = title, steps_per_s
        self.steps = 0
        self._film = Filmstrip()
        while expected_steps > MOST_SHOTS * self._film.stride:
            self._film.stride *= 2
        self._events: list[tuple[int, str, str]] = []
        self._packed = io.BytesIO()
        self._lines = gzip.GzipFile(fileobj=self._packed, mode="wb", compresslevel=6, mtime=0)

    def add(
        self,
        caption: str,
        draw: Callable[[], Mapping[str, Array]],
        panels: Mapping[str, Panel],
        events: Iterable[Event] = (),
        is_pinned: bool = False,
    ) -> None:
        """Add the next step. Its words are always kept; in a long game its pictures may not be.

        Args:
            caption: Names the moment, such as "step 12" or "1:04".
            draw: Returns `uint8` RGB pictures by name, the main one first. It is called at once,
                or not at all.
            panels: What to show beside the pictures, by heading.
            events: What happened at this step.
            is_pinned: Keep its pictures however long the game is, as for the last step.
        """
        if is_pinned or self.steps % self._film.stride == 0:
            self._film.add(self.steps, draw(), is_pinned)
        shown = [
            (heading, panel if isinstance(panel, str) else [[*map(_cell, row)] for row in panel])
            for heading, panel in panels.items()
        ]
        self._write_line([caption, shown])
        self._events += [(self.steps, *event) for event in events]
        self.steps += 1

    def finish(self) -> str:
        """Return the page. No step can be added afterwards."""
        images: dict[bytes, int] = {}

        def index(image: bytes | None) -> int | None:
            return None if image is None else images.setdefault(image, len(images))

        shots = [
            (step, [(name, *map(index, picture)) for name, picture in shot.items()])
            for step, shot in self._film.shots().items()
        ]
        self._write_line({"rate": self.steps_per_s, "shots": shots, "events": self._events})
        self._lines.close()
        script = "".join((PAGE / name).read_text(encoding="utf-8") for name in SCRIPTS)
        return Template((PAGE / "replay.html").read_text(encoding="utf-8")).substitute(
            title=html.escape(self.title.encode(errors="replace").decode()),
            style=(PAGE / "replay.css").read_text(encoding="utf-8"),
            script=script,
            script_hash=_base64(hashlib.sha256(script.encode()).digest()),
            steps=_base64(self._packed.getvalue()),
            images=" ".join(map(_base64, images)),
        )

    def _write_line(self, value: Any) -> None:
        self._lines.write(json.dumps(value, separators=(",", ":")).encode() + b"\n")
        if self._lines.tell() > MOST_TEXT_BYTES:
            raise BotyardError(
                f"a replay holds at most {MOST_TEXT_BYTES // 10**6} MB of text, and this one "
                f"passed that at step {self.steps:,}; record less"
            )


def _cell(value: object) -> str:
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        return f"{float(value):z.6g}"
    return str(value)


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
