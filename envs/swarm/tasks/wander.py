"""The task of covering ground without touching anything."""

from ...core.jit import inline_kernel, kernel
from ...core.records import Array, Record
from ...core.rng import Rng
from ..generate.placement import new_swarm
from ..rules.motion import is_in_contact
from ..rules.tick import tick
from ..state import RADIUS_MM, Game, common, task_state

PATCH_MM = 30
NEW_GROUND_REWARD = 0.1
CONTACT_REWARD = -0.1


class Counters(Record):
    patches_visited: int
    contacts: int


@task_state
class WanderGame(Game):
    counters: Counters
    visited: Array  # (row, column) -> whether a robot has been there


class Metrics(Record):
    coverage: float
    collisions: float


@kernel
def patch_along(position: float) -> int:
    return int(position / PATCH_MM)


def patches_within(side: float) -> int:
    """Count the patches along a side, without a last sliver that no robot's centre can reach."""
    return patch_along(side - RADIUS_MM - 1e-7) + 1


@kernel
def reset(game: WanderGame, rng: Rng) -> None:
    new_swarm(common(game), rng, pins_leaders=False)
    game.counters.patches_visited = game.counters.contacts = 0
    game.visited.fill(False)
    mark_ground(game)


@kernel
def step(game: WanderGame, rng: Rng) -> None:
    """Play a tick, and reward new ground and punish contact.

    All are paid before any ground is marked, so two that find a patch together both gain.
    """
    tick(game, rng)
    for robot in game.robots:
        if not game.visited[patch_along(robot.y), patch_along(robot.x)]:
            robot.points += NEW_GROUND_REWARD
        if is_in_contact(robot):
            robot.points += CONTACT_REWARD
            game.counters.contacts += 1
    mark_ground(game)


@inline_kernel
def mark_ground(game: WanderGame) -> None:
    for robot in game.robots:
        row, column = patch_along(robot.y), patch_along(robot.x)
        if not game.visited[row, column]:
            game.visited[row, column] = True
            game.counters.patches_visited += 1


@inline_kernel
def measure(game: WanderGame, seat: int, metrics: Metrics) -> None:
    metrics.coverage = game.counters.patches_visited / game.visited.size
    metrics.collisions = game.counters.contacts / max(game.clock.ticks * len(game.robots), 1)
