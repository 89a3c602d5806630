"""The view for central critics: every robot's pose, and what a task has drawn for the level."""

from ...core.jit import kernel
from ...core.layout import Field, Layout
from ...core.records import Array
from ..state import FULL_SCALE, MAX_STEP_MM, Direction, Game, common
from ..tasks.decide import QUALITIES, SITES, DecideGame
from ..tasks.goal import GoalGame
from .sensors import write_bits


def robot_fields(robots: int) -> dict[str, Field]:
    return {
        "x": Field("Each robot's place, over the arena's width.", (robots,)),
        "y": Field("Each robot's place, over the arena's height.", (robots,)),
        "cos": Field("The cosine of each robot's heading.", (robots,), low=-1),
        "sin": Field("The sine of each robot's heading.", (robots,), low=-1),
        "speed": Field("Each robot's speed, over 300 mm/s.", (robots,), low=-1),
        "light": Field("The light on each robot, over 255.", (robots,)),
    }


def robots_layout(robots: int) -> Layout:
    return Layout("float32", **robot_fields(robots))


def sites_layout(robots: int) -> Layout:
    return Layout(
        "float32",
        **robot_fields(robots),
        sites=Field("Each site's middle, over the arena's width and height.", (SITES, 2)),
        qualities=Field("Which qualities each site has.", (SITES, QUALITIES)),
    )


def goal_layout(robots: int, rows: int, columns: int) -> Layout:
    return Layout(
        "float32",
        **robot_fields(robots),
        goal=Field("The goal's middle, over the arena's width and height.", (2,)),
        walls=Field(
            "Whether each cell has an inner wall below it and on its left, from the bottom row up.",
            (rows, columns, 2),
        ),
    )


# Each field has one value a robot, so it starts at this number times the count of robots.
FIELD, PER_ROBOT = robots_layout(1).starts(), robots_layout(1).size


@kernel
def observe_robots(game: Game, seat: int, obs: Array) -> None:
    robots = len(game.robots)
    for index in range(robots):
        robot = game.robots[index]
        obs[FIELD.x * robots + index] = robot.x / game.rules.width
        obs[FIELD.y * robots + index] = robot.y / game.rules.height
        obs[FIELD.cos * robots + index] = robot.cos
        obs[FIELD.sin * robots + index] = robot.sin
        obs[FIELD.speed * robots + index] = robot.travel / MAX_STEP_MM
        obs[FIELD.light * robots + index] = robot.light / FULL_SCALE


@kernel
def observe_sites(game: DecideGame, seat: int, obs: Array) -> None:
    observe_robots(common(game), seat, obs)
    at = PER_ROBOT * len(game.robots)
    for site in game.sites:
        obs[at], obs[at + 1] = site.x / game.rules.width, site.y / game.rules.height
        at += 2
    for site in game.sites:
        write_bits(obs, at, QUALITIES, site.qualities)
        at += QUALITIES


@kernel
def observe_goal(game: GoalGame, seat: int, obs: Array) -> None:
    observe_robots(common(game), seat, obs)
    at = PER_ROBOT * len(game.robots)
    obs[at], obs[at + 1] = game.goal.x / game.rules.width, game.goal.y / game.rules.height
    at += 2
    for row in range(game.hops.shape[0]):
        for column in range(game.hops.shape[1]):
            obs[at] = game.corners[row, column] & Direction.RIGHT != 0
            obs[at + 1] = game.corners[row, column] & Direction.UP != 0
            at += 2
