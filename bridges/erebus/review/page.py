"""The replay page of a controller's game."""

import bisect
import functools
import math
from collections import defaultdict
from collections.abc import Sequence

from ....envs.core.records import Array
from ....envs.core.render.replay import Event, Panel, ReplayPage
from ....envs.maze.state import TICK_S
from ..report import Job, Played, Result, explain_loss
from .frames import SWATCH_PX, Playback, fitted
from .recorder import STEPS, Picture, Step, read_steps

#: A page holds this many of the controller's lines, so that a browser can still open it.
MOST_PRINTS = 200_000
LONGEST_PRINT = 500


def replay_page(job: Job, played: Played) -> str:
    """Return the page, on which a step is one of the controller's."""
    steps, result = read_steps(played.records[STEPS]), played.result
    playback, last = Playback(job, played), len(steps) - 1
    steps_per_s = last / (steps[-1][0].ticks * TICK_S) if steps[-1][0].ticks else 1.0
    title = f"{job.program.path.name} in {job.name}: score {result.score:g}"
    page = ReplayPage(title, steps_per_s, len(steps))
    prints, windows = _prints(played, [step for step, _ in steps]), dict[str, Picture]()

    def draw(index: int, pictures: list[Picture]) -> dict[str, Array]:
        if index == last:
            playback.finish()
        else:
            playback.go_to(steps[index][0].ticks)
        views = {"The maze": playback.renderer.board().pixels.copy()}
        for picture in [*(each for each in pictures if not each.is_window), *windows.values()]:
            name = f"OpenCV: {picture.name}" if picture.is_window else f"Camera: {picture.name}"
            pixels = picture.pixels()
            views[name] = fitted(pixels, SWATCH_PX, True) if pixels.size == 3 else pixels
        return views

    for index, (step, pictures) in enumerate(steps):
        windows |= {picture.name: picture for picture in pictures if picture.is_window}
        events = [Event("referee", call) for call in step.calls] + prints[index]
        if index == last and result.message:
            events.append(Event("referee", result.message))
        minutes, seconds = divmod(round(step.game_seconds, 2), 60)
        page.add(
            f"{minutes:02.0f}:{seconds:05.2f}",
            functools.partial(draw, index, pictures),
            _panels(step, result if index == last else None),
            events,
            is_pinned=step.is_pinned or index == last,
        )
    return page.finish()


def _prints(played: Played, steps: Sequence[Step]) -> dict[int, list[Event]]:
    """Each line belongs to the step after which it was printed."""
    times = [round(step.game_seconds, 3) for step in steps]
    events: dict[int, list[Event]] = defaultdict(list)
    for count, (seconds, is_error, text) in enumerate(played.prints):
        at = events[min(bisect.bisect_left(times, seconds), len(steps) - 1)]
        if count == MOST_PRINTS:
            at.append(Event("errors", f"The page keeps only the first {MOST_PRINTS:,} prints."))
            break
        line = text.rstrip()
        line = line if len(line) <= LONGEST_PRINT else f"{line[:LONGEST_PRINT]}..."
        at.append(Event("errors" if is_error else "prints", line))
    return events


def _panels(step: Step, result: Result | None) -> dict[str, Panel]:
    x, z, yaw, speed, _ = step.motion
    truth = (
        f"{step.score:g}",
        f"{x:z.3f}",
        f"{z:z.3f}",
        f"{math.degrees(yaw):z.0f}°",
        f"{speed:z.3f}",
    )
    sensors = [
        (name, ", ".join(f"{part} {number:z.4g}".strip() for part, number in parts.items()))
        for name, parts in step.readings.items()
        if parts
    ]
    panels: dict[str, Panel] = {"Robot": [("score", "x", "z", "yaw", "speed"), truth]}
    if result and result.losses:
        losses = [(f"{loss['points']:g}", explain_loss(loss)) for loss in result.losses]
        panels["Points lost"] = [("points", "cause"), *losses]
    if result:
        panels["Token pictures"] = [("whose",), (result.token_pictures,)]
    return panels | ({"Sensors": [("device", "reading"), *sensors]} if sensors else {})
