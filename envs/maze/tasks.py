"""The two tasks: how an action becomes ticks and packets, and the rewards and metrics."""

from ..core.jit import inline_kernel, separate_kernel
from ..core.records import Record
from ..core.rng import Rng
from .actions import Command, can_exit, place_in_cm
from .generate.level import generate
from .geometry.grid import nearest_direction, nearest_node, node_place
from .geometry.scenery import build
from .rules.motion import fits, put, set_wheels
from .rules.referee import REPORT_TICKS, add_map_bonus, begin, best_score, score_map, tick
from .sensors import robot_map
from .sensors.senses import sense
from .state import (
    LETTERS,
    NODE_M,
    NONE,
    TOP_WHEEL_SPEED,
    WHEEL_RADIUS_M,
    WHEEL_SPACING_M,
    Game,
    Message,
    Scenery,
)

POINTS_PER_REWARD = 100


class Metrics(Record):
    score: float
    score_share: float
    tokens_found: float
    map_correctness: float
    exit_bonus: bool
    lack_of_progress: int


@separate_kernel
def reset(game: Game, rng: Rng) -> None:
    rules, site, tiles = game.rules, game.site, game.tiles
    if rules.is_generated:
        generate(rules, site, tiles, game.shapes, game.tokens, game.plot, game.queue, rng)
        build(rules, site, tiles, game.shapes, game.bins, game.tokens)
        site.best_score = best_score(site, tiles, game.tokens)
    begin(game)
    robot_map.wipe(game)
    order = game.order
    order.left, order.right, order.command, order.has_restarted = 0.0, 0.0, Command.NONE, False
    game.senses.first_tile = NONE
    sense(game)


@inline_kernel
def step(game: Game, rng: Rng) -> None:
    rules, order, robot, referee = game.rules, game.order, game.robot, game.referee
    robot.is_blocked, restarts = False, referee.restarts
    sending_tick = settle_order(game)
    left, right = order.left * TOP_WHEEL_SPEED, order.right * TOP_WHEEL_SPEED
    set_wheels(robot, left, right, WHEEL_RADIUS_M, WHEEL_SPACING_M)
    for count in range(order.ticks):
        if count == sending_tick:
            send(game)
        tick(game)
        if referee.is_over or referee.restarts != restarts:
            break
    order.has_restarted = referee.restarts != restarts
    if rules.is_on_grid:  # rounding must not add up
        row, column = nearest_node(rules, robot.x, robot.z)
        x, z = node_place(rules, row, column)
        put(robot, x, z, nearest_direction(robot.ahead_x, robot.ahead_z))
    sense(game)
    if referee.is_over:
        hand_in_map(game)


@separate_kernel
def hand_in_map(game: Game) -> None:
    robot_map.draw_submission(game, game.matrices[1])
    score_map(game, game.matrices[1])
    add_map_bonus(game.referee, game.log)


@inline_kernel
def settle_order(game: Game) -> int:
    """Fit the order to its command and to the grid. Return the tick that sends the command."""
    rules, order, robot = game.rules, game.order, game.robot
    if rules.is_on_grid and order.left > 0 and order.right > 0:
        scenery = Scenery(rules, game.tiles, game.shapes, game.bins)
        for ahead in (NODE_M / 2, NODE_M):
            if not fits(scenery, robot.x + robot.ahead_x * ahead, robot.z + robot.ahead_z * ahead):
                order.left, order.right, robot.is_blocked = 0.0, 0.0, True
    if order.command == Command.NONE:
        return NONE
    if rules.is_raw:
        order.ticks = 1 if rules.is_on_grid else order.ticks
        return 0
    if order.command == Command.EXIT and not can_exit(game):
        return NONE
    order.left = order.right = 0.0
    order.ticks = 1 if order.command == Command.EXIT else REPORT_TICKS
    return order.ticks - 1


@inline_kernel
def send(game: Game) -> None:
    packet, command = game.referee.packet, game.order.command
    if command == Command.EXIT:
        packet.message = Message.EXIT
    elif command == Command.LACK_OF_PROGRESS:
        packet.message = Message.LACK_OF_PROGRESS
    else:
        packet.message, packet.letter = Message.REPORT, LETTERS[command - Command.REPORT_H.value]
        packet.x_cm, packet.z_cm = place_in_cm(game.robot)


@inline_kernel
def in_game(game: Game, seat: int) -> bool:
    return not game.referee.is_over


@inline_kernel
def points(game: Game, seat: int) -> float:
    return game.referee.score + game.bearings.viewed * game.rules.points_per_node


@inline_kernel
def measure(game: Game, seat: int, metrics: Metrics) -> None:
    referee, site = game.referee, game.site
    metrics.score = referee.score
    metrics.score_share = min(referee.score / site.best_score, 1.0) if site.best_score else 1.0
    metrics.tokens_found = referee.identified / site.tokens if site.tokens else 1.0
    metrics.map_correctness = referee.map_correctness
    metrics.exit_bonus = referee.has_exit_bonus
    metrics.lack_of_progress = referee.restarts
