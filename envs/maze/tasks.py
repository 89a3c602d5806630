"""The two tasks: how an action becomes the referee's ticks and packets, and what it earns."""

from ..core.jit import kernel
from ..core.records import Record
from ..core.rng import Rng
from .actions import Command, can_exit, place_in_cm
from .generate.level import generate
from .geometry.grid import nearest_direction, nearest_node, node_place
from .geometry.scenery import build
from .rules.motion import fits, put, set_wheels
from .rules.referee import REPORT_TICKS, add_map_bonus, begin, best_score, score_map, tick
from .sensors.robot_map import clear_map, draw_own_map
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
    Order,
    Packet,
    Referee,
    Robot,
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


@kernel
def reset(game: Game, rng: Rng) -> None:
    """Generate a level, unless there is a stage, and begin a game on it."""
    rules, level, tiles = game.rules, game.level, game.tiles
    if rules.is_generated:
        generate(rules, level, tiles, game.shapes, game.tokens, game.plan, game.queue, rng)
        build(rules, level, tiles, game.shapes, game.bins, game.tokens)
        level.best_score = best_score(rules, level, tiles, game.tokens)
    begin(game)
    clear_map(game.robot_map, game.navigation, rules, level.start)
    order = game.order
    order.left, order.right, order.command, order.has_restarted = 0.0, 0.0, Command.NONE, False
    game.senses.first_tile = NONE
    sense(game)


@kernel
def step(game: Game, rng: Rng) -> None:
    """Play the ticks of the waiting order. A lack of progress or the game's end cuts them short."""
    rules, order, robot, referee = game.rules, game.order, game.robot, game.referee
    scenery = Scenery(rules, game.tiles, game.shapes, game.bins)
    robot.is_blocked, restarts = False, referee.restarts
    is_moving_a_node = rules.is_on_grid and order.left > 0 and order.right > 0
    if is_moving_a_node and not is_next_node_free(scenery, robot):
        order.left, order.right, robot.is_blocked = 0.0, 0.0, True
    sending_tick = schedule_command(order, scenery, robot, referee)
    left, right = order.left * TOP_WHEEL_SPEED, order.right * TOP_WHEEL_SPEED
    set_wheels(robot, left, right, WHEEL_RADIUS_M, WHEEL_SPACING_M)
    for count in range(order.ticks):
        if count == sending_tick:
            write_packet(referee.packet, order.command, robot)
        tick(game)
        if referee.is_over or referee.restarts != restarts:
            break
    order.has_restarted = referee.restarts != restarts
    if rules.is_on_grid:  # rounding errors must not add up
        row, column = nearest_node(rules, robot.x, robot.z)
        x, z = node_place(rules, row, column)
        put(robot, x, z, nearest_direction(robot.ahead_x, robot.ahead_z))
    sense(game)
    if referee.is_over:
        tokens, answer, own_map = (
            game.tokens[: game.level.tokens],
            game.matrices[0],
            game.matrices[1],
        )
        draw_own_map(own_map, scenery, game.robot_map, tokens, game.sightings)
        score_map(referee, game.log, scenery, tokens, answer, own_map)
        add_map_bonus(referee, game.log)


@kernel
def is_next_node_free(scenery: Scenery, robot: Robot) -> bool:
    """Whether the robot fits on the node ahead, and halfway to it."""
    for ahead in (NODE_M / 2, NODE_M):
        if not fits(scenery, robot.x + robot.ahead_x * ahead, robot.z + robot.ahead_z * ahead):
            return False
    return True


@kernel
def schedule_command(order: Order, scenery: Scenery, robot: Robot, referee: Referee) -> int:
    """Fit the order's wheels and ticks to its command. Return the tick that sends it, or NONE."""
    if order.command == Command.NONE:
        return NONE
    if scenery.rules.is_raw:
        if scenery.rules.is_on_grid:
            order.ticks = 1
        return 0
    if order.command == Command.EXIT and not can_exit(scenery.rules, scenery.tiles, robot, referee):
        return NONE
    order.left = order.right = 0.0
    order.ticks = 1 if order.command == Command.EXIT else REPORT_TICKS
    return order.ticks - 1


@kernel
def write_packet(packet: Packet, command: int, robot: Robot) -> None:
    if command == Command.EXIT:
        packet.message = Message.EXIT
    elif command == Command.LACK_OF_PROGRESS:
        packet.message = Message.LACK_OF_PROGRESS
    else:
        packet.message, packet.letter = Message.REPORT, LETTERS[command - Command.REPORT_H.value]
        packet.x_cm, packet.z_cm = place_in_cm(robot)


@kernel
def in_game(game: Game, seat: int) -> bool:
    return not game.referee.is_over


@kernel
def points(game: Game, seat: int) -> float:
    return game.referee.score + game.navigation.viewed * game.rules.points_per_node


@kernel
def measure(game: Game, seat: int, metrics: Metrics) -> None:
    referee, level = game.referee, game.level
    metrics.score = referee.score
    metrics.score_share = min(referee.score / level.best_score, 1.0) if level.best_score else 1.0
    metrics.tokens_found = referee.identified / level.tokens if level.tokens else 1.0
    metrics.map_correctness = referee.map_correctness
    metrics.exit_bonus = referee.has_exit_bonus
    metrics.lack_of_progress = referee.restarts
