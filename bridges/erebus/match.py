"""One game under the referee, played as a controller plays it: by wheel speeds and packets."""

import math
from collections import deque
from typing import Any, NamedTuple

import numpy as np

from ...envs.core.jit import compile_for, kernel, row_of
from ...envs.core.records import Array, allocate
from ...envs.maze.config import MazeConfig
from ...envs.maze.generate import prepare
from ...envs.maze.rules import packets, referee
from ...envs.maze.rules.motion import drive
from ...envs.maze.state import LOG_ENTRIES, TICK_MS, TICK_S, Event, Game, Message
from ...envs.maze.tasks import Metrics, measure
from ...errors import BotyardError, brief, whole_number
from ...stages.maze import Maze

TOP_SPEED = 0.18  # m/s: the bins' margin allows no longer stride
NO_MAP = np.zeros((0, 0), np.int32)
MESSAGES = {"E": Message.EXIT, "L": Message.LACK_OF_PROGRESS, "G": Message.GAME_INFORMATION}
RESTARTS = (Event.RESTART_ASKED, Event.STALLED, Event.FELL)
WORDING = {
    Event.CHECKPOINT: "found a checkpoint",
    Event.SWAMP_ENTERED: "entered a swamp",
    Event.SWAMP_LEFT: "left a swamp",
    Event.RIGHT_TYPE: "gave a token's type correctly",
    Event.IDENTIFIED: "identified a token",
    Event.MISIDENTIFIED: "reported a token that is not there",
    Event.REPORT_IGNORED: "report ignored: the robot had not been stopped for 1 s",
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
}


class Line(NamedTuple):
    """Of the referee's log."""

    game_seconds: float
    event: Event | None  # None for a malformed packet
    text: str
    points: float = 0.0

    def __str__(self) -> str:
        minutes, seconds = divmod(int(self.game_seconds), 60)
        points = f" {self.points:+g}" if self.points else ""
        return f"{minutes:02}:{seconds:02} {self.text}{points}"


@kernel
def play(
    _: None, state: Game, speed: float, turn_rate: float, ticks: int, scores: bool, cells: Array
) -> int:
    """Play some ticks, but stop after one that writes in the log. Return how many were played."""
    game = row_of(state, 0)
    if game.referee.ticks == 0 and ticks == 0:
        referee.begin(game)
    if scores:
        referee.score_map(game, cells)
    drive(game.robot, speed, turn_rate)
    entries = game.referee.entries
    for played in range(ticks):
        referee.tick(game)
        if game.referee.is_over:
            referee.add_map_bonus(game.referee, game.log)
        if game.referee.entries != entries:
            return played + 1
    return ticks


class Match:
    """`state` is a batch of one for other kernels to read, and `game` is its row."""

    def __init__(self, maze: Maze, **rules: Any) -> None:
        """`rules` replace fields of `state.Rules`, such as `swamp_clock` and `skips_area_4`."""
        settled = prepare.read_rules(MazeConfig(), maze)
        for name, value in rules.items():
            settled[name] = value
        self.state: Game = allocate(prepare.blueprint(settled, maze), 1)
        self.game: Game = row_of(self.state, 0)
        self.log: list[Line] = []
        #: The packets that the referee has sent, oldest first. The caller takes them out.
        self.replies: deque[bytes] = deque()
        #: The packets that it has yet to take.
        self.waiting: deque[bytes] = deque()
        self.is_over = False
        self._referee = np.asarray(self.state.referee)
        self._entries = self._referee["entries"]
        self._entries_read = 0
        self._stored_map = NO_MAP
        self._speeds = 0.0, 0.0
        opening = (self.state, 0.0, 0.0, 0, False, NO_MAP)
        self._play = compile_for(play, None, opening)
        self._play(opening)

    def drive(self, speed: float, turn_rate: float) -> None:
        """Set the speed ahead, in m/s, and the turn to the left, in rad/s, until further notice."""
        if not (abs(speed) <= TOP_SPEED and math.isfinite(turn_rate)):
            raise BotyardError(
                f"the speed must be within {TOP_SPEED} m/s and the turn rate finite, "
                f"not {brief(speed)} and {brief(turn_rate)}"
            )
        self._speeds = float(speed), float(turn_rate)

    def send(self, packet: bytes) -> None:
        """The referee takes one packet in each tick, in order."""
        if not isinstance(packet, bytes | bytearray | memoryview):
            raise BotyardError(f"a packet must be bytes, not {brief(packet)}")
        self.waiting.append(bytes(packet))

    def advance(self, ticks: int = 1) -> int:
        """Play ticks of 16 ms, and return how many: fewer only if the game has ended."""
        if type(ticks) is not int or ticks < 0:
            ticks = whole_number("ticks", ticks, 0)
        left = ticks
        while left and not self.is_over:
            most, scores = (1, self._take_packet()) if self.waiting else (min(left, 2**31), False)
            left -= self._play((self.state, *self._speeds, most, scores, self._stored_map))
            if self._entries[0] != self._entries_read:
                self._read_log()
        return ticks - left

    def metrics(self) -> dict[str, float]:
        metrics: Any = np.zeros(1, Metrics.dtype).view(np.recarray)[0]
        measure(self.game, 0, metrics)
        return {name: float(metrics[name]) for name in metrics.dtype.names}

    @property
    def game_seconds(self) -> float:
        return min(int(self.game.referee.game_ticks) * TICK_S, float(self.game.rules.duration_s))

    def _take_packet(self) -> bool:
        """Hand the next packet to the kernels. Return whether it asks for the map to be scored."""
        try:
            content = packets.decode(self.waiting.popleft())
        except BotyardError as error:
            self.log.append(Line(self.game_seconds, None, f"packet ignored: {error}"))
            return False
        if isinstance(content, np.ndarray):
            self._stored_map = content
        elif isinstance(content, packets.Report):
            self._referee["packet"] = Message.REPORT, *content[:2], ord(content.letter)
        elif content == "M":
            return True
        else:
            self._referee["packet"] = MESSAGES[content], 0, 0, 0
        return False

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
            self.log.append(Line(min(game_ticks * TICK_S, self.game_seconds), event, text, points))
            self.is_over |= event == Event.MAP_BONUS
        self._entries_read = int(self._entries[0])

    def _game_information(self, game_ticks: int, score: float) -> bytes:
        """Simulation time stands in for real time, so the real limit is never reached first."""
        limit = int(self.game.rules.duration_s)
        real_limit = int(max(limit + 60, 1.25 * limit))
        game_left = max(limit - game_ticks * TICK_MS // 1000, 0)
        real_left = real_limit - int(self.game.referee.ticks) * TICK_MS // 1000
        return packets.GAME_INFORMATION.pack(b"G", round(score, 2), game_left, real_left)
