"""Recording a policy, to a file or for a notebook."""

import base64
import html
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...errors import BotyardError, brief, unknown, whole_number
from ...stages.files import new_file, require_room
from ..evaluation.setup import resolve

SUFFIXES = (".html", ".gif", ".mp4", ".png")
MOST_FPS, THINNED_FPS = 50, 20  # a GIF cannot play faster, so a faster world skips steps
MOST_EPISODES = 10_000
FRAME_STYLE = "width: 100%; height: 640px; border: 0"


@dataclass(frozen=True)
class Recording:
    """What `record` returns. As the last value of a notebook's cell, it is shown there."""

    #: The file, if one was written.
    path: Path | None
    #: The text of the replay page, unless the recording is a video or a picture.
    html: str | None = field(repr=False)

    def _repr_html_(self) -> str:
        if self.html is not None:
            page = html.escape(self.html)
            frame = f'title="Replay" sandbox="allow-scripts" style="{FRAME_STYLE}"'
            return f'<iframe {frame} srcdoc="{page}"></iframe>'
        assert self.path is not None
        kind, data = self.path.suffix.lower()[1:], base64.b64encode(self.path.read_bytes()).decode()
        if kind == "mp4":
            return f'<video controls src="data:video/mp4;base64,{data}"></video>'
        return f'<img alt="Recording" src="data:image/{kind};base64,{data}">'


def record(
    env_id: str,
    policy: Any = "scripted",
    episodes: int = 1,
    seed: int = 0,
    *,
    out: str | os.PathLike[str] | None = None,
    reasoning: bool = False,
    overwrite: bool = False,
    **options: Any,
) -> Recording:
    """Record a policy at play, as a replay page, a video or a picture.

    Args:
        env_id: The task, such as "NanoBot-v0".
        policy: Anything that `evaluate` takes.
        episodes: How many episodes to play, one after another: at most 10,000.
        seed: Episode i is played with seed + i, as in `evaluate`.
        out: An `.html` replay page, a `.gif`, an `.mp4`, or a `.png` of the last frame. With
            None, a replay page is made and no file is written.
        reasoning: Draw what a baseline, or an agent with `explain()`, is thinking. A replay page
            always has it in words.
        overwrite: Whether to replace an existing file. Without it, one is an error.
        **options: The task's options, and `others`, `opponents` and `max_episode_steps`.

    Returns:
        An object with the file's `path` and the page's `html`, which a notebook shows inline.

    Raises:
        BotyardError: If the policy fails. The game up to there is recorded first, and is the
            error's `recording`.
    """
    from ...envs.core.render.video import write_video
    from .frames import frames
    from .replay import replay_page

    path = None if out is None else output_path(out, SUFFIXES)
    count = whole_number("episodes", episodes, 1, MOST_EPISODES)
    setup = resolve(env_id, policy, options, count, seed)
    if path is not None and path.suffix.lower() != ".html":
        fps, failures = setup.world.render_fps, list[BotyardError]()
        stride = round(fps / THINNED_FPS) if fps > MOST_FPS else 1
        write_video(frames(setup, reasoning, stride, failures), path, fps / stride, overwrite)
        return _finished(Recording(path, None), *failures)
    if path is not None:
        require_room(path, overwrite)
    page, failure = replay_page(setup, reasoning)
    if path is not None:
        with new_file(path, overwrite) as scratch:
            scratch.write_text(page, encoding="utf-8", newline="\n")
    return _finished(Recording(path, page), failure)


def _finished(recording: Recording, failure: BotyardError | None = None) -> Recording:
    """Return a whole recording. Of one that a failure cut short, say where it is, and fail."""
    if failure is None:
        return recording
    if recording.path is not None:
        failure.args = (f"{failure}; {recording.path} shows the game up to there",)
    if "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
        sys.modules["IPython"].display.display(recording)  # the cell will have no value to show
    vars(failure)["recording"] = recording
    raise failure


def output_path(out: object, suffixes: tuple[str, ...]) -> Path:
    if not isinstance(out, str | os.PathLike):
        raise BotyardError(f"out must be a path, not {brief(out)}")
    path = Path(os.path.expanduser(out))  # noqa: PTH111  # Path's own fails on an unknown user
    if path.suffix.lower() not in suffixes:
        raise unknown("suffix", path.suffix, suffixes)
    return path
