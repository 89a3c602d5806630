"""Choosing an episode that shows a task being done, and filming it. `pictures.py` has the table."""

import functools
import sys
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from PIL import Image, ImageOps

from botyard.envs.core.records import Array
from botyard.envs.core.render.canvas import BACKDROP
from botyard.envs.core.render.legend import RULE
from botyard.envs.core.render.video import write_video
from botyard.envs.wumpus.state import Percept
from botyard.registry import find_task
from botyard.training.evaluation.setup import Setup, resolve
from botyard.training.recording.frames import Playback

THUMBNAIL_PX = (480, 420)
AFTERMATH_STEPS = 8  # that a clip shows after its goal
STORY_ID, STORY_POLICY = "NanoBot-v0", "nanobot"
STORY_FPS, STORY_PAUSE_FRAMES, FEWEST_FIELDS = 3.5, 5, 7


class Film(NamedTuple):
    """How to film a task. Of the seeds below `seeds`, it shows the one that `choose_seed` gives."""

    env_id: str = ""
    seeds: int = 16
    #: The best length for the episode.
    steps: int = 60
    #: What to show: all, or `steps` at the start or the end. In a match, a goal is the end.
    part: Literal["all", "start", "end"] = "all"
    #: A longer episode is sped up.
    most_frames: int = 70
    fps: float = 8
    colours: int = 48
    #: How far into the film its still is taken.
    still_at: float = 1
    options: Mapping[str, Any] = {}
    reasoning: bool = False

    def setup(self, seed: int) -> Setup:
        return resolve(self.env_id, "scripted", dict(self.options), 1, seed)


def choose_seed(film: Film) -> int:
    """Of the best quarter of the episodes, take the one whose length is nearest to `film.steps`."""
    runner = film.setup(0).runner(film.seeds)
    metrics = runner.play(list(range(film.seeds)))
    names = ("success", "score_share", find_task(film.env_id).main_metric)
    quality = metrics[next(name for name in names if name in metrics)]
    best = np.flatnonzero(quality >= np.quantile(quality, 0.75, method="higher"))
    return int(best[abs(runner.batch.episodes["steps"][best] - film.steps).argmin()])


def choose_steps(film: Film, seed: int) -> list[int]:
    """Return the steps to show: evenly spaced, and always the last."""
    setup = film.setup(seed)
    runner, rewards = setup.runner(1), []
    runner.batch.reset(seed)
    while not runner.is_over:
        runner.decide()
        runner.batch.advance()
        rewards.append(runner.batch.reward[0, 0])
    last = len(rewards)
    if getattr(setup.world.config, "game", "") == "match":
        lap = setup.world.config.lap_points  # a lap takes too long for a clip
        goals = [step for step, points in enumerate(rewards) if 0 < points < lap] or [last]
        goal = next((step for step in goals if step > film.steps), goals[-1])
        last = min(goal + AFTERMATH_STEPS, last)
    last = min(film.steps, last) if film.part == "start" else last
    first = max(last - film.steps, 0) if film.part == "end" else 0
    return [*range(first, last, -(-(last - first) // film.most_frames)), last]


def frames_of(film: Film) -> list[Array]:
    seed = choose_seed(film)
    steps, frames = choose_steps(film, seed), []
    playback = Playback(film.setup(seed), film.reasoning)
    leaves_a_path = film.env_id.startswith("Maze")  # which joins the places that were drawn
    for step, moment in zip(range(steps[-1] + 1), playback.moments()):
        frame = playback.frame(moment) if leaves_a_path or step in steps else None
        frames += [frame] * (step in steps)
    return frames


def is_worth_telling(playback: Playback) -> bool:
    """Whether NanoBot deduces a trap and the wumpus, shoots that, searches widely, and wins."""
    batch, deduced, kills_what_it_deduced = playback.runner.batch, set(), False
    for moment in playback.moments():
        hunter, beliefs = batch.game().players[0], moment.explanations[0].beliefs.values()
        kills_what_it_deduced |= hunter.outcome == Percept.SCREAM and "wumpus" in deduced
        deduced.update(*(belief.certain for belief in beliefs))
    has_searched = sum(belief.visited for belief in beliefs) >= FEWEST_FIELDS
    has_won = batch.metrics["success"][0, 0]
    return bool(kills_what_it_deduced and "trap" in deduced and has_searched and has_won)


def story_playback(seed: int) -> Playback:
    return Playback(resolve(STORY_ID, STORY_POLICY, {}, 1, seed), reasoning=True)


@functools.cache
def story_seed() -> int:
    """The first seed whose episode is worth telling."""
    return next(seed for seed in count() if is_worth_telling(story_playback(seed)))


def story_frames() -> Iterator[Array]:
    """The README's cave. It rests on the start, on each new conclusion, the shot and the gold."""
    playback, known = story_playback(story_seed()), None
    for moment in playback.moments():
        certain = [belief.certain for belief in moment.explanations[0].beliefs.values()]
        outcome = playback.runner.batch.game().players[0].outcome
        is_news = certain != known or outcome in (Percept.SCREAM, Percept.GOLD_FOUND)
        known = certain
        is_last = moment.actions is None
        yield from [playback.frame(moment)] * (STORY_PAUSE_FRAMES if is_news or is_last else 1)


def palette_of(frames: list[Array], size: int) -> Image.Image:
    """Choose colours one by one, each time the one that is common and unlike those before it."""
    pixels = np.concatenate([frame[::2] for frame in frames[:: len(frames) // 8 + 1] + frames[-1:]])
    counts, colours = map(np.array, zip(*Image.fromarray(pixels).getcolors(pixels.size)))
    chosen, weights, gaps = [], np.sqrt(counts), np.full(len(counts), np.inf)
    best = counts.argmax()
    for _ in range(size):
        chosen += colours[best].tolist()
        gaps = np.minimum(gaps, ((colours - colours[best]) ** 2).sum(axis=1))
        best = (gaps * weights).argmax()
    palette = Image.new("P", (1, 1))
    palette.putpalette(chosen)
    return palette


def write_gif(frames: list[Array], path: Path, fps: float, colours: int) -> None:
    """Fewer colours make a smaller file."""
    palette = palette_of(frames, colours)
    reduced = (
        Image.fromarray(f).quantize(palette=palette, dither=Image.Dither.NONE) for f in frames
    )
    write_video((np.asarray(image.convert("RGB")) for image in reduced), path, fps, overwrite=True)


def write_story(path: Path) -> None:
    write_gif(list(story_frames()), path, STORY_FPS, 96)


def write_png(image: Image.Image, path: Path) -> None:
    """A palette makes the file a third of the size."""
    image = image.convert("RGB")
    palette = palette_of([np.asarray(image)], 256)
    image.quantize(palette=palette, dither=Image.Dither.NONE).save(path, optimize=True)


def thumbnail(frame: Array) -> Image.Image:
    """A frame without its legend, which could not be read, in the size that all thumbnails have."""
    legend_top = np.flatnonzero((frame == RULE).all(axis=(1, 2)))[0]
    picture = Image.fromarray(frame[:legend_top])
    return ImageOps.pad(picture, THUMBNAIL_PX, Image.Resampling.LANCZOS, BACKDROP)


if __name__ == "__main__":  # as the demo runs it
    write_story(Path(sys.argv[1]))
    print(f"{sys.argv[1]} shows {STORY_POLICY} at work, in {STORY_ID} with seed {story_seed()}")
