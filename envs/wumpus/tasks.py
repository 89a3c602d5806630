"""Scores, rewards, ends and metrics. They read the state and never change it."""

from ..core.jit import inline_kernel, kernel
from ..core.records import Record
from .state import Game, Player
from .wheels.body import ANY_NUMBER, Drive

POINTS_PER_REWARD = 1000

# The textbook's score.
GOLD_POINTS = 1000
DEATH_POINTS = -1000
ACTION_POINTS = -1
ARROW_POINTS = -10

KILL_POINTS = 1000

# What reward="shaped" adds.
EXPLORING_POINTS = 500  # for the whole cave: each field pays its share on the first visit
PICK_UP_POINTS = 500
ASKING_POINTS = 500  # where the robot must stop to ask: each square pays its share when answered


class Metrics(Record):
    success: bool
    death: bool
    score: float


class DriveMetrics(Metrics):
    off_board: bool


@kernel
def has_won(player: Player) -> bool:
    return player.has_gold and not player.is_playing and not player.is_dead


@kernel
def score(player: Player) -> int:
    """A hunter has the textbook's score. A wumpus scores for its kills, and pays for no action."""
    total = KILL_POINTS * player.kills
    if not player.is_wumpus:
        total += ACTION_POINTS * player.actions_taken
    if player.has_shot:
        total += ARROW_POINTS
    if player.is_dead:
        total += DEATH_POINTS
    if has_won(player):
        total += GOLD_POINTS
    return total


def bounds(
    steps: float, is_shaped: bool, must_stop: bool = False
) -> dict[str, tuple[float, float]]:
    """The worst that a hunter can do is to shoot, and to die with its last action."""
    low, high = DEATH_POINTS + ARROW_POINTS + ACTION_POINTS * steps, GOLD_POINTS
    most = high + (EXPLORING_POINTS + PICK_UP_POINTS + ASKING_POINTS * must_stop) * is_shaped
    return {"score": (low, high), "return": (low / POINTS_PER_REWARD, most / POINTS_PER_REWARD)}


@inline_kernel
def points(game: Game, seat: int) -> float:
    """All that a seat has earned so far. Its reward is the change in this."""
    player = game.players[seat]
    total = float(score(player))
    if game.rules.is_shaped:
        total += EXPLORING_POINTS * (player.fields_found / (game.cave.height * game.cave.width))
        if player.has_gold:
            total += PICK_UP_POINTS
    return total


@inline_kernel
def drive_points(drive: Drive, seat: int) -> float:
    total = points(drive, seat)
    if drive.rules.is_shaped and drive.errors.questions != ANY_NUMBER:
        total += (
            ASKING_POINTS * drive.body.squares_answered / (drive.cave.height * drive.cave.width)
        )
    return total


@inline_kernel
def in_game(game: Game, seat: int) -> bool:
    """Whether a seat plays on. The game ends for everyone when no hunter is left in it."""
    return game.players[seat].is_playing and game.cave.hunters_left > 0


@inline_kernel
def measure(game: Game, seat: int, metrics: Metrics) -> None:
    player = game.players[seat]
    metrics.success = has_won(player)
    metrics.death = player.is_dead
    metrics.score = score(player)


@inline_kernel
def measure_drive(drive: Drive, seat: int, metrics: DriveMetrics) -> None:
    """Leaving the board costs as much as dying, but is counted apart from it."""
    measure(drive, seat, metrics)
    metrics.off_board = drive.body.is_off_board
    metrics.death = drive.players[seat].is_dead and not drive.body.is_off_board
