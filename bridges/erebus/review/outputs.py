"""The files that a run writes of each game."""

import contextlib
import dataclasses
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ....errors import BotyardError, unknown
from ....stages.files import new_file
from ..report import Job, Played

SUFFIXES = {"video": (".html", ".mp4", ".gif", ".png"), "trace": (".csv",), "map_review": (".png",)}


class Outputs(NamedTuple):
    """Where they go. What draws or records them is imported only when it is wanted."""

    video: Path | None = None
    trace: Path | None = None
    map_review: Path | None = None
    overwrite: bool = False

    def for_games(self, games: Sequence[Job]) -> list["Outputs"]:
        """Each game's, checked before any is played. With several, the files are numbered."""
        paths = {name: path for name in SUFFIXES if (path := getattr(self, name))}
        for name, path in paths.items():
            if path.suffix.lower() not in SUFFIXES[name]:
                raise unknown("suffix", path.suffix, SUFFIXES[name])
        if len({path.resolve() for path in paths.values()}) < len(paths):
            raise BotyardError(f"{self.video} cannot be both the video and the map review")
        every = []
        for number, game in enumerate(games, 1):
            own = {name: _numbered(path, number, game) for name, path in paths.items()}
            every.append(Outputs(**own, overwrite=self.overwrite) if len(games) > 1 else self)
            every[-1]._rehearse()
        return every

    def recording(self, job: Job) -> Job:
        """The job, set to keep what these files need."""
        if self.trace or self._is_page():
            from .recorder import Recorder

            job = dataclasses.replace(job, observers=(Recorder(self._is_page()), *job.observers))
        return dataclasses.replace(job, recorded=bool(self.video))

    def write(self, job: Job, played: Played) -> None:
        if self.trace:
            from .recorder import STEPS, read_steps
            from .trace import write_trace

            with self._new_file(self.trace) as scratch:
                write_trace([step for step, _ in read_steps(played.records[STEPS])], scratch)
        if self.map_review and (review := played.result.map_review):
            from PIL import Image

            from .map_picture import draw_review

            with self._new_file(self.map_review) as scratch:
                Image.fromarray(draw_review(review)).save(scratch, "PNG")
        elif self.map_review:
            print(f"{self.map_review} is not written: no map and M were sent", file=sys.stderr)
        if self.video and self._is_page():
            from .page import replay_page

            with self._new_file(self.video) as scratch:
                scratch.write_text(replay_page(job, played), encoding="utf-8")
        elif self.video:
            from ....envs.core.render.video import write_video
            from .frames import FPS, video_frames

            write_video(video_frames(job, played), self.video, FPS, self.overwrite)
            print(f"wrote {self.video}", file=sys.stderr)

    def _is_page(self) -> bool:
        return self.video is not None and self.video.suffix.lower() == ".html"

    @contextlib.contextmanager
    def _new_file(self, path: Path) -> Iterator[Path]:
        with new_file(path, self.overwrite) as scratch:
            yield scratch
        print(f"wrote {path}", file=sys.stderr)

    def _rehearse(self) -> None:
        for path in filter(None, (self.video, self.trace, self.map_review)):
            with contextlib.suppress(Rehearsed), new_file(path, self.overwrite):
                raise Rehearsed
        if self.video and not self._is_page():  # its encoder may not be installed
            from ....envs.core.render.video import write_video

            with contextlib.suppress(Rehearsed):
                write_video(_no_frames(), self.video, 1, self.overwrite)


class Rehearsed(Exception):
    """A writer has got as far as asking for its contents."""


def _no_frames() -> Iterator[Any]:
    yield from ()
    raise Rehearsed


def _numbered(path: Path, number: int, game: Job) -> Path:
    return path.with_name(f"{path.stem}-{number}-{Path(game.name).stem}{path.suffix}")
