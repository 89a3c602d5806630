"""What passes between the runner and a controller's process, through files in a private folder.

The process may be killed at any moment, so it writes its standing down as it goes.
"""

import json
import mmap
import struct
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ...stages.maze import Maze
from ...stages.maze.seasons import SEASONS
from .programs import Program
from .robots import Design

if TYPE_CHECKING:
    from .devices.robot import Observer
    from .review.losses import Loss
    from .review.maps import MapReview

JOB, HEARTBEAT, NOTES, MOVES, RECORDS = "job", "heartbeat", "notes", "moves", "records"
STACK = "stack"
RULES = (23, 24, *SEASONS)


@dataclass(frozen=True)
class Job:
    program: Program
    name: str
    #: A maze, or the seed of a generated one.
    world: Maze | int
    design: Design
    #: With none, the world decides its season.
    rules: int | None = None
    #: Whether to keep the moves, from which a video is made, and what the controller prints.
    recorded: bool = False
    #: The seed of the sensors' noise.
    seed: int = 0
    #: The standard deviation of each of a lidar's ranges.
    lidar_noise_m: float = 0.0
    observers: tuple["Observer", ...] = ()
    #: The time on the game's clock at which it is stopped.
    until: float | None = None
    #: Whether the controller gets our standard input, and not an empty one.
    reads_input: bool = False


class Phase(IntEnum):
    LOADING = 0
    PLAYING = 1
    OVER = 2
    PAUSED = 3


class Status(NamedTuple):
    phase: int
    ticks: int
    game_seconds: float
    wall_seconds: float


class Heartbeat:
    """A few bytes that both processes see, cheap enough to write at every step."""

    LAYOUT = struct.Struct("qqdd")

    def __init__(self, folder: Path) -> None:
        with (folder / HEARTBEAT).open("ab+") as file:
            if not file.tell():
                file.write(bytes(self.LAYOUT.size))
                file.flush()
            self.memory = mmap.mmap(file.fileno(), self.LAYOUT.size)

    def write(self, phase: int, ticks: int, game_seconds: float, wall_seconds: float) -> None:
        # `pack_into` would clear the bytes first, and the reader might see that.
        self.memory[:] = self.LAYOUT.pack(phase, ticks, game_seconds, wall_seconds)

    def read(self) -> Status:
        return Status(*self.LAYOUT.unpack(self.memory[:]))


@dataclass
class Result:
    world: str
    score: float = 0.0
    score_share: float = 0.0
    tokens_found: float = 0.0
    map_correctness: float = 0.0
    exit_bonus: int = 0
    lack_of_progress: int = 0
    game_seconds: float = 0.0
    #: From the start of the script to the end of the game.
    wall_seconds: float = 0.0
    #: exited, time-up, battery-empty, returned, stopped, interrupted, crashed, hung or flooded.
    ending: str = ""
    #: What went wrong, if anything did.
    message: str = ""
    #: The referee's log, with the game's clock.
    log: list[str] = field(default_factory=list)
    #: Each report that found no token, with its time, letter, place, nearest token and reason.
    failed_reports: list[dict[str, Any]] = field(default_factory=list)
    #: Where the points went, the largest loss first.
    losses: list["Loss"] = field(default_factory=list)
    #: The map against the answer, if the referee was asked to score one.
    map_review: "MapReview | None" = None
    #: Whose pictures of the tokens the cameras saw.
    token_pictures: str = ""

    def standing(self) -> str:
        return (
            f"{self.world}: {self.message} (score {self.score:g} after {self.game_seconds:.1f} s)"
        )

    @property
    def failed(self) -> bool:
        return self.ending in ("crashed", "hung", "flooded")


class Print(NamedTuple):
    game_seconds: float
    is_error: bool
    text: str


class Played(NamedTuple):
    result: Result
    #: Of a recorded game, what `unpack_moves` reads.
    moves: bytes
    #: Of a recorded game, the controller's output, line by line.
    prints: list[Print]
    #: The files that the job's observers left, by name.
    records: dict[str, bytes]


def read_notes(folder: Path, result: Result) -> None:
    """Each line is a JSON object that updates some fields. The last may have been cut short."""
    views = {}
    for line in (folder / NOTES).read_bytes().split(b"\n")[:-1]:
        note: dict[str, Any] = json.loads(line)
        views.update(note.pop("views", {}))
        result.log += note.pop("log", [])
        result.failed_reports += note.pop("failed_reports", [])
        result.map_review = note.pop("map_review", result.map_review)
        for name, value in note.items():  # a match gives its counts as floats
            setattr(result, name, type(getattr(result, name))(value))
    result.score = round(result.score, 2)
    for loss in result.losses:
        if "token" in loss:
            loss["view"] = views.get(str(loss.pop("token")))


def explain_loss(loss: "Loss") -> str:
    """Return a loss's cause and, for a token that was missed, what the cameras had of it."""
    if "view" not in loss:
        return loss["cause"]
    if not (view := loss["view"]):
        return f"{loss['cause']}; it was never in a camera's view"
    first, nearest = _clock(view["first_seconds"]), _clock(view["nearest_seconds"])
    return (
        f"{loss['cause']}; first in view at {first}, and nearest at {nearest}, "
        f"{100 * view['distance']:.0f} cm from {view['camera']}"
    )


def _clock(seconds: float) -> str:
    return "{:02.0f}:{:04.1f}".format(*divmod(round(seconds, 1), 60))
