"""One game under the referee, played as a controller plays it: by wheel speeds and packets."""

import math
from collections import deque
from collections.abc import Callable, Iterable
from itertools import starmap
from typing import Any, NamedTuple

import numpy as np

from ...envs.core.engine.simulation import Simulation
from ...envs.core.jit import compile_for, kernel, row_of
from ...envs.core.records import Array
from ...envs.core.rng import Rng
from ...envs.maze.config import MazeConfig
from ...envs.maze.rules import packets, referee
from ...envs.maze.rules.bodywork import as_ball, move_body
from ...envs.maze.rules.failures import FailedReport, explain
from ...envs.maze.state import (
    LETTERS,
    LOG_ENTRIES,
    MOST_PARTS,
    RADIUS_M,
    TICK_MS,
    TICK_S,
    Event,
    Game,
    Message,
    Scenery,
)
from ...envs.maze.tasks import Metrics, measure
from ...envs.maze.world import MazeWorld
from ...errors import BotyardError, brief, whole_number
from ...stages.maze import Maze
from ...stages.maze.maze import TILE_M

TOP_SPEED = 0.18  # m/s: the bins' margin allows no longer stride
MAP_CELL_M = TILE_M / 4
NO_MAP = np.zeros((0, 0), np.int32)
MESSAGES = {"E": Message.EXIT, "L": Message.LACK_OF_PROGRESS, "G": Message.GAME_INFORMATION}
MOTION = ("x", "z", "ahead_x", "ahead_z", "speed_x", "speed_z", "turn_rate")
RESTARTS = (Event.RESTART_ASKED, Event.STALLED, Event.FELL)
FAILURES = (Event.MISIDENTIFIED, Event.REPORT_IGNORED)
WORDING = {
    Event.CHECKPOINT: "found a checkpoint",
    Event.SWAMP_ENTERED: "entered a swamp",
    Event.SWAMP_LEFT: "left a swamp",
    Event.RIGHT_TYPE: "gave a token's type correctly",
    Event.IDENTIFIED: "identified a token",
    Event.MISIDENTIFIED: "misidentification",
    Event.REPORT_IGNORED: "report ignored",
    Event.RESTART_ASKED: "lack of progress: asked for",
    Event.STALLED: "lack of progress: stopped for 20 s",
    Event.FELL: "lack of progress: fell",
    Event.MAP_SCORED: "map correctness {:.2%}",
    Event.MAP_MISSING: "M ignored: no map has been sent",
    Event.MAP_REPEATED: "M ignored: a map has already been scored",
    Event.MAP_WITHOUT_START: "M ignored: there is no start tile (5) to align the map by",
    Event.EXIT_BONUS: "exit bonus",
    Event.EXITED: "exited",
    Event.TIME_UP: "time is up",
    Event.MAP_BONUS: "map bonus",
    Event.BATTERY_REPLACED: "battery replaced",
    Event.BATTERY_EMPTY: "the battery is empty",
}


class LogLine(NamedTuple):
    """One line of the referee's log."""

    game_seconds: float
    event: Event | None  # None for a malformed packet
    text: str
    points: float = 0.0
    report: FailedReport | None = None

    def __str__(self) -> str:
        minutes, seconds = divmod(int(self.game_seconds), 60)
        return f"{minutes:02}:{seconds:02} {self.wording()}"

    def wording(self) -> str:
        return f"{self.text} {self.points:+g}" if self.points else self.text


@kernel
def begin_game(game: Game, rng: Rng) -> None:
    referee.begin(game)


@kernel
def play_order(game: Game, rng: Rng) -> None:
    """Play the order's ticks, but stop after one that writes in the log. The rest stay in it."""
    order, entries = game.order, game.referee.entries
    while order.ticks and game.referee.entries == entries:
        order.ticks -= 1
        scenery = Scenery(game.rules, game.tiles, game.shapes, game.bins)
        move_body(game.robot, scenery, order.speed, order.turn_rate)
        referee.judge(game)
        if game.referee.is_over:
            referee.add_map_bonus(game.referee, game.log)


@kernel
def score_map(_: None, state: Game, submitted: Array) -> None:
    """Judge the packet `M`. A map may have any size, so it is no part of the state."""
    game = row_of(state, 0)
    scenery = Scenery(game.rules, game.tiles, game.shapes, game.bins)
    tokens = game.tokens[: game.level.tokens]
    referee.score_map(game.referee, game.log, scenery, tokens, game.matrices[0], submitted)


def as_mapped_before_25(tokens: Array, west: float, north: float) -> Array:
    """Move tokens into the cells that Erebus 23 and 24 gave them in the answer matrix.

    That is the nearest line of walls, and along it a half tile's own cell, never the tile's middle.
    One on a curve counts as facing north.
    """
    moved = tokens.copy()
    faces_sideways = np.abs(np.arctan2(tokens["facing_x"], tokens["facing_z"])).round(2) == 1.57
    for axis, origin, is_across in (("x", west, faces_sideways), ("z", north, ~faces_sideways)):
        quarters = np.ceil(((tokens[axis] - origin) / MAP_CELL_M).round(4)) - 1
        cells = np.where(is_across, (quarters + 1) // 2 * 2, quarters // 2 * 2 + 1)
        moved[axis] = origin + (cells + 0.1) * MAP_CELL_M
        moved[f"facing_{axis}"] = is_across
    return moved


class MatchWorld(MazeWorld):
    """A stage and its referee, without the tasks' sensors and map: a controller has its own.

    A reset begins a game, and a step plays the speeds and ticks that the game's order holds.
    """

    kernels = MazeWorld.kernels._replace(reset=begin_game, step=play_order)


class Match:
    """One game, in a simulation of one row.

    Args:
        maze: Where it is played.
        season: Whose rules to play by, if not the maze's own.
        bumps: The (x, z, radius) of each part that collides, in the robot's axes and in metres.
        maps_as_before_25: Whether tokens get the answer's cells of Erebus 23 and 24.
        **rules: New values for fields of `state.Rules`, such as `swamp_clock` and `skips_area_4`.
    """

    def __init__(
        self,
        maze: Maze,
        season: int | None = None,
        bumps: Iterable[tuple[float, float, float]] = (),
        maps_as_before_25: bool = False,
        **rules: Any,
    ) -> None:
        world = MatchWorld("match", MazeConfig(stage=maze, rules=season))
        self.maze, self.season = maze.in_season(season), world.season
        self._simulation = Simulation(world)
        #: The simulation's arrays, for other kernels to read, and their one row.
        self.state: Game = self._simulation.state
        self.game: Game = self._simulation.game()
        for name, value in (_bodywork(bumps) | rules).items():
            np.asarray(self.state.rules)[name] = value
        if "swamp_clock" in rules:
            np.asarray(self.state.rules)["swamp_clock_most"] = rules["swamp_clock"]
        limit_s = int(self.game.rules.duration_s)
        #: The most real time that a game may take. Whoever keeps that clock calls `time_up`.
        self.real_limit_s = int(max(limit_s + 60, 1.25 * limit_s))
        #: The real time used so far, for the reply to `G`. By default, the simulation's.
        self.real_seconds: Callable[[], float] = self._simulated_seconds
        self.log: list[LogLine] = []
        #: The packets that the referee has sent, oldest first. The caller takes them out.
        self.replies: deque[bytes] = deque()
        #: The packets that it has yet to take.
        self.waiting: deque[bytes] = deque()
        self.is_over = False
        self._referee, order = np.asarray(self.state.referee), np.asarray(self.state.order)
        # A view of one field is the quickest way to it, and these are used in every tick.
        self._entries, self._ticks = self._referee["entries"], order["ticks"]
        self._speed, self._turn_rate = order["speed"], order["turn_rate"]
        self._effort = np.asarray(self.state.robot)["effort"]
        #: A live view of the robot's `MOTION`.
        self.motion: Any = np.asarray(self.state.robot)[list(MOTION)]
        self._entries_read = 0
        #: The last map that was sent, and the last that an `M` had judged.
        self.stored_map = self.judged_map = NO_MAP
        #: Why the last packet that had the length of a map was ignored.
        self.map_refusal = ""
        self._reported = np.asarray(self.state.sightings)["reported"][0]
        self._known = np.zeros_like(self._reported)
        self._maps_as_before_25 = maps_as_before_25
        self._score_map = compile_for(score_map, None, (self.state, NO_MAP))
        self._simulation.reset(seed=0)
        self._simulation.step()  # of no ticks, so that the first real one has nothing to compile

    def drive(self, speed: float, turn_rate: float, effort: float = 0.0) -> None:
        """Set the speed ahead, in m/s, and the turn to the left, in rad/s, until further notice.

        `effort` is the sum of all the wheels' speeds, in rad/s, and is what drains a battery.
        """
        if not (abs(speed) <= TOP_SPEED and math.isfinite(turn_rate)):
            raise BotyardError(
                f"the speed must be within {TOP_SPEED} m/s and the turn rate finite, "
                f"not {brief(speed)} and {brief(turn_rate)}"
            )
        self._speed[0], self._turn_rate[0], self._effort[0] = speed, turn_rate, effort

    def send(self, packet: bytes) -> None:
        """Queue a packet. The referee takes one in each tick, in order."""
        if not isinstance(packet, bytes | bytearray | memoryview):
            raise BotyardError(f"a packet must be bytes, not {brief(packet)}")
        self.waiting.append(bytes(packet))

    def advance(self, ticks: int = 1) -> int:
        """Play ticks of 16 ms, and return how many: fewer only if the game has ended."""
        if type(ticks) is not int or ticks < 0:
            ticks = whole_number("ticks", ticks, 0)
        left = ticks
        while left and not self.is_over:
            ordered = self._ticks[0] = 1 if self.waiting else min(left, 2**31)
            if self.waiting:
                self._take_packet()
            self._simulation.step()
            left -= ordered - self._ticks.item()
            if self._entries.item() != self._entries_read:
                self._read_log()
        return ticks - left

    def time_up(self) -> None:
        """End the game as a time-out, since its real time is spent."""
        if not self.is_over:
            self._referee["is_over"] = True
            referee.award(self.game.referee, self.game.log, Event.TIME_UP, 0.0)
            referee.add_map_bonus(self.game.referee, self.game.log)
            self._read_log()

    def metrics(self) -> dict[str, float]:
        metrics: Any = np.zeros(1, Metrics.dtype).view(np.recarray)[0]
        measure(self.game, 0, metrics)
        return {name: float(metrics[name]) for name in metrics.dtype.names}

    @property
    def game_seconds(self) -> float:
        return min(int(self.game.referee.game_ticks) * TICK_S, float(self.game.rules.duration_s))

    @property
    def battery(self) -> float:
        """The percentage that is left. It stays at 100 in a season without one."""
        return self._referee["battery"].item()

    def _simulated_seconds(self) -> float:
        return self._referee["ticks"].item() * TICK_MS / 1000

    def _take_packet(self) -> None:
        """Hand the next packet to the referee's kernels."""
        try:
            content = packets.decode(packet := self.waiting.popleft())
        except BotyardError as error:
            if len(packet) > packets.REPORT.size:
                self.map_refusal = str(error)
            self.log.append(LogLine(self.game_seconds, None, f"packet ignored: {error}"))
            return
        if isinstance(content, np.ndarray):
            self.stored_map = content
        elif isinstance(content, packets.Report):
            self._referee["packet"] = Message.REPORT, *content[:2], ord(content.letter)
        elif content == "M":
            if not self._referee["has_scored_map"].item():
                self.judged_map = self.stored_map
            self._judge_map()
        else:
            self._referee["packet"] = MESSAGES[content], 0, 0, 0

    def _judge_map(self) -> None:
        tokens, rules = np.asarray(self.state.tokens), self.game.rules
        in_place = tokens.copy()
        if self._maps_as_before_25:
            tokens[:] = as_mapped_before_25(tokens, rules.west, rules.north)
        self._score_map((self.state, self.stored_map))
        tokens[:] = in_place

    def _read_log(self) -> None:
        entries: Any = self.state.log[0]
        for number in range(self._entries_read, int(self._entries[0])):
            code, game_ticks, points, score = entries[number % LOG_ENTRIES].tolist()
            event = Event(code)
            if event == Event.GAME_INFORMATION:
                self.replies.append(self._game_information(game_ticks, score))
                continue
            if event in RESTARTS:
                self.replies.append(b"L")
            text = WORDING[event].format(self._referee["map_correctness"][0])
            report = explain(self.game) if event in FAILURES else None
            text += f": {report}" if report else ""
            text += self._wrong_type() if event == Event.IDENTIFIED else ""
            seconds = min(game_ticks * TICK_S, self.game_seconds)
            self.log.append(LogLine(seconds, event, text, points, report))
            self.is_over |= event == Event.MAP_BONUS
        self._entries_read = int(self._entries[0])

    def _wrong_type(self) -> str:
        """What to add to the line for the token that has just been identified."""
        index = int(np.argmax(self._reported != self._known))
        self._known[:] = self._reported
        given, right = chr(self._reported[index]), chr(LETTERS[self.game.tokens[index].kind])
        return "" if given == right else f", but it is {right!r}, not {given!r}"

    def _game_information(self, game_ticks: int, score: float) -> bytes:
        game_left = max(int(self.game.rules.duration_s) - game_ticks * TICK_MS // 1000, 0)
        real_left = max(self.real_limit_s - int(self.real_seconds()), 0)
        reply = packets.GAME_INFORMATION.pack(b"G", round(score, 2), game_left, real_left)
        return reply + packets.BATTERY.pack(self.battery) if self.season.has_battery else reply


def _bodywork(bumps: Iterable[tuple[float, float, float]]) -> dict[str, Any]:
    """The fields of `Rules` for those parts that reach past the robot's disc."""
    balls = {ball: math.hypot(*ball[:2]) + ball[2] - RADIUS_M for ball in starmap(as_ball, bumps)}
    outer = [ball for ball, overhang in balls.items() if overhang > 0]
    if len(outer) > MOST_PARTS:
        raise BotyardError(f"at most {MOST_PARTS} parts may stick out, not {len(outer)}")
    parts = outer + [(0.0, 0.0, 0.0)] * (MOST_PARTS - len(outer))
    return {"parts": parts, "part_count": len(outer), "overhang": max([0.0, *balls.values()])}
