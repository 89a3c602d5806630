"""A level for a street to a goal: its walls, its robots, and a goal behind those walls."""

from ....stages.swarm.arena import CELL_MM
from ...core.jit import inline_kernel, kernel
from ...core.rng import Rng, seed_stream, uniform
from ..state import Game, Role
from .placement import new_swarm
from .walls import cell_along, count_hops, draw_walls

TRIES = 64
PLACEMENTS_PER_WALLS = 4


@kernel
def new_level(game: Game, rng: Rng) -> None:
    """Draw levels until one has a goal as the options ask, or else keep the last.

    The walls come from random streams of their own, and the rest starts afresh for new walls. So
    a level's walls, given as a stage, bring the same robots and goal with the same seed.
    """
    seed = rng.state
    for attempt in range(TRIES):
        if game.rules.draws_walls and attempt % PLACEMENTS_PER_WALLS == 0:
            seed_stream(rng, seed, attempt)
            draw_walls(game.corners, rng)
            rng.state = seed
        new_swarm(game, rng)
        if place_goal(game, rng):
            break
    count_hops(game.corners, game.hops, game.queue, game.sites[0].x, game.sites[0].y)


@inline_kernel
def leader_of(game: Game) -> int:
    """Return the leader's seat."""
    for seat in range(len(game.roles)):
        if game.roles[seat] == Role.LEADER:
            return seat
    return 0


@inline_kernel
def place_goal(game: Game, rng: Rng) -> bool:
    """Put the goal in the middle of the cell that suits best. Tell whether that suits in full.

    It should be `goal_cells` from the leader, by a way that the walls make longer.
    """
    leader, goal = game.robots[leader_of(game)], game.sites[0]
    count_hops(game.corners, game.hops, game.queue, leader.x, leader.y)
    least = -1.0
    for row in range(game.hops.shape[0]):
        for column in range(game.hops.shape[1]):
            hops = game.hops[row, column]
            direct = abs(row - cell_along(leader.y)) + abs(column - cell_along(leader.x))
            flaws = 2 * abs(hops - game.rules.goal_cells) + int(hops == direct)
            score = flaws + uniform(rng)  # the fraction breaks ties
            if hops >= 0 and (least < 0 or score < least):
                least, goal.x, goal.y = score, (column + 0.5) * CELL_MM, (row + 0.5) * CELL_MM
    return least < 1
