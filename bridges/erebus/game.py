"""A match of the maze, with a robot's wheels and radio attached."""

import math
import re
import struct
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...envs.core.records import Array
from ...envs.maze.generate.export import generate_maze
from ...envs.maze.rules.referee import add_map_bonus
from ...envs.maze.state import HALF_WALL_M, NODE_M, TICK_MS, TICK_S, Event, ShapeKind
from ...errors import BotyardError
from ...stages.maze import Maze
from .clock import RealClock
from .drive import Drive
from .match import LogLine, Match
from .ray_caster import Pose, RayCaster
from .robots import Design

#: Enough for the longest sampling period that Webots allows.
HISTORY_TICKS = 2048
#: Some teams send the whole of a huge, nearly empty map.
MAX_PACKET_BYTES = 32 * 10**6
MAX_WAITING = 100_000
MAX_WAITING_BYTES = 100 * 10**6
#: Forward and turning speeds, the wheels' effort, and the size of the packet that follows, or -1.
MOVE = struct.Struct("dddi")

# Where Erebus 23 differs from 25.
OLD_RULES = {"swamp_clock": 1, "skips_area_4": True}
OLD_SWAMP_SPEED = 0.32
OLD_REPLY_BYTES = 12
OLD_PASSAGES = bytes.maketrans(b"6789bprg", b"bprg6789")
PASSAGE_CELL = re.compile(rb"(?<![^,])[6-9bprg](?![^,\0])")

ENDINGS: dict[Event | None, str] = {
    Event.EXITED: "exited",
    Event.TIME_UP: "time-up",
    Event.BATTERY_EMPTY: "battery-empty",
}


class RobotState(NamedTuple):
    """The robot after a tick. Vectors are in the world's axes, and turns are to the left."""

    ticks: int
    pose: Pose
    velocity: tuple[float, float]
    velocity_before: tuple[float, float]
    turn_rate: float
    wheel_angles: list[float]

    @property
    def time(self) -> float:
        return self.ticks * TICK_MS / 1000


def open_match(world: Maze | int, rules: int | None, design: Design) -> tuple[Maze, Match]:
    """With no `rules`, the world decides its season."""
    is_old, changes = rules in (23, 24), OLD_RULES if rules == 23 else {}
    season = 25 if is_old else rules
    maze = world if isinstance(world, Maze) else generate_maze(world, rules=season)
    match = Match(maze, season, design.bumps(), is_old, **changes)
    trim_walls(np.asarray(match.state.shapes).reshape(-1), maze.wall_boxes)
    return match.maze, match


def trim_walls(shapes: Array, boxes: Sequence[Sequence[float]]) -> None:
    """The tasks' walls all reach 5 mm past their last node. Cut that off if the file has none."""
    if not boxes:
        return
    west, east, north, south = np.transpose(boxes)

    def is_open(x: float, z: float) -> bool:
        return not ((west <= x) & (x <= east) & (north <= z) & (z <= south)).any()

    inset = HALF_WALL_M / 2
    for wall in shapes:
        is_post = wall["half_width"] == wall["half_depth"]
        if wall["kind"] != ShapeKind.WALL or is_post:
            continue
        is_across = wall["half_width"] > wall["half_depth"]
        middle, half = ("x", "half_width") if is_across else ("z", "half_depth")
        for end in (-1, 1):
            tip = wall[middle] + end * (wall[half] - inset)
            corners = (
                (tip, wall["z"] + side) if is_across else (wall["x"] + side, tip)
                for side in (-inset, inset)
            )
            is_past_node = abs(math.remainder(tip - end * inset, NODE_M)) < 1e-6
            if is_past_node and all(is_open(*corner) for corner in corners):
                wall[middle] -= end * inset
                wall[half] -= inset


def robot_state(
    match: Match, ticks: int, before: tuple[float, float], angles: list[float]
) -> RobotState:
    x, z, ahead_x, ahead_z, speed_x, speed_z, turn_rate = match.motion.item()
    pose = x, z, math.atan2(-ahead_x, -ahead_z)
    return RobotState._make((ticks, pose, (speed_x, speed_z), before, turn_rate, angles))


def _refuse_flood(cause: str) -> None:
    raise BotyardError(cause)


class Game:
    def __init__(
        self,
        world: Maze | int,
        design: Design,
        rules: int | None = None,
        recorded: bool = False,
        seed: int = 0,
        lidar_noise_m: float = 0.0,
    ) -> None:
        self.maze, self.match = open_match(world, rules, design)
        self.design, self.drive, self.ray_caster = (
            design,
            Drive(design.axles),
            RayCaster(self.match.state),
        )
        self.ticks, self.seconds, self.over, self.ending = 0, 0.0, False, ""
        self._speeds = (0.0, 0.0, 0.0)
        self.history = deque([self._robot_state((0.0, 0.0))], HISTORY_TICKS)
        #: The referee's packets, each with the tick in which it was sent.
        self.replies: deque[tuple[int, bytes]] = deque()
        self.listening = False
        #: What `pack_move` made of each tick, if the game is recorded. The caller empties it.
        self.moves = bytearray() if recorded else None
        #: The seed of the sensors' noise.
        self.seed, self.gps_noise_m = seed, self.match.season.gps_noise_m
        self.lidar_noise_m = lidar_noise_m
        self.clock, self.match.real_seconds = RealClock(), self.real_seconds
        self.on_flood: Callable[[str], None] = _refuse_flood
        self._is_old = rules == 23
        #: For `bytes.translate`, between the referee's signs in a map and the controller's.
        self.map_signs = OLD_PASSAGES if self._is_old else bytes(range(256))
        self._waiting: deque[bytes] = deque()
        self._waiting_bytes = 0
        self._referee: Any = np.asarray(self.match.state.referee)
        self._game_ticks = self._referee["game_ticks"]

    def _robot_state(self, velocity_before: tuple[float, float]) -> RobotState:
        angles = [wheel.angle for wheel in self.drive.wheels]
        return robot_state(self.match, self.ticks, velocity_before, angles)

    def real_seconds(self) -> float:
        """How long the game would have taken so far, in Erebus."""
        return self.ticks * TICK_MS / 1000 + self.clock.lost_s

    def state_at(self, tick: int) -> RobotState:
        return self.history[max(tick - self.ticks - 1, -len(self.history))]

    def send(self, packet: bytes) -> None:
        if len(packet) > MAX_PACKET_BYTES:
            self.on_flood(f"a packet of {len(packet):,} bytes; the limit is {MAX_PACKET_BYTES:,}")
        if len(self._waiting) >= MAX_WAITING or self._waiting_bytes > MAX_WAITING_BYTES:
            self.on_flood(f"{len(self._waiting):,} packets wait, and it takes one every 16 ms")
        self._waiting.append(packet)
        self._waiting_bytes += len(packet)

    def advance(self, ticks: int) -> None:
        for _ in range(ticks):
            if self.over:
                break
            self._tick()
            if self.clock.lost_s and self.real_seconds() >= self.match.real_limit_s:
                self._run_out_of_real_time()
        self.seconds = min(self._game_ticks.item() * TICK_S, self.maze.duration_s)

    def _tick(self) -> None:
        match, speeds = self.match, self.drive.tick()
        packet = self._next_packet() if self._waiting else None
        if self.moves is not None:
            self.moves += pack_move(*speeds, packet)
        if packet is not None:
            match.send(packet)
        if speeds != self._speeds:
            self._speeds = speeds
            match.drive(*speeds)
        match.advance(1)
        self.ticks += 1
        self.history.append(self._robot_state(self.history[-1].velocity))
        while match.replies:
            reply = match.replies.popleft()
            if self.listening:
                self.replies.append(
                    (self.ticks, reply[:OLD_REPLY_BYTES] if self._is_old else reply)
                )
        if self._is_old:
            self.drive.multiplier = OLD_SWAMP_SPEED if self._referee["is_in_swamp"].item() else 1.0
        if match.is_over:
            endings = (ENDINGS[line.event] for line in match.log if line.event in ENDINGS)
            self.over, self.ending = True, next(endings)

    def _run_out_of_real_time(self) -> None:
        if not self.over:
            limit, lost = self.match.real_limit_s, self.clock.lost_s
            self._log(f"the {limit} s of real time is spent: slow computing lost {lost:.0f} s")
            self.match.time_up()
            self.over, self.ending = True, "time-up"

    def _next_packet(self) -> bytes | None:
        packet = self._waiting.popleft()
        self._waiting_bytes -= len(packet)
        if self._is_old and packet == b"E" and not self._is_on_start():
            self._log("E ignored: Erebus 23 lets a robot exit only on the start tile")
            return None
        if self._is_old and len(packet) > 9:  # a map
            cells = PASSAGE_CELL.sub(lambda cell: cell[0].translate(OLD_PASSAGES), packet[8:])
            return packet[:8] + cells
        return packet

    def _is_on_start(self) -> bool:
        centre = self.maze.centre(self.maze.start.row, self.maze.start.column)
        return all(abs(at - middle) <= NODE_M for at, middle in zip(self.history[-1].pose, centre))

    def _log(self, text: str, points: float = 0.0) -> None:
        self.match.log.append(LogLine(self.match.game_seconds, None, text, points))

    def finish(self) -> None:
        """The controller has ended. Its last packets count, and then the team gives up the game."""
        while self._waiting and not self.over:
            self.advance(1)
        if not self.over:
            referee = self.match.game.referee
            before = float(referee.score)
            add_map_bonus(referee, self.match.game.log)
            self._log("the controller ended; map bonus", round(float(referee.score) - before, 2))
            self.over, self.ending = True, "returned"


def pack_move(forward: float, turn: float, effort: float, packet: bytes | None) -> bytes:
    return MOVE.pack(forward, turn, effort, -1 if packet is None else len(packet)) + (packet or b"")


def unpack_moves(data: bytes) -> Iterator[tuple[float, float, float, bytes | None]]:
    at = 0
    while at + MOVE.size <= len(data):
        forward, turn, effort, size = MOVE.unpack_from(data, at)
        at += MOVE.size + max(size, 0)
        if at <= len(data):
            yield forward, turn, effort, None if size < 0 else data[at - size : at]
