"""The referee: the clock, the battery, the score, and the robot's packets.

A game is `begin`, then `tick` until `referee.is_over`, then `add_map_bonus`.
"""

import math

import numpy as np

from ....stages.maze.maze import Floor
from ...core.jit import kernel, wrapper_kernel
from ...core.records import Array, Table
from ..geometry.grid import centre_of, floor_at, has_side
from ..state import (
    FIRST_HAZARD,
    KINDS,
    LETTERS,
    LOG_ENTRIES,
    NONE,
    NORTH,
    TICK_MS,
    TICK_S,
    TOP_WHEEL_SPEED,
    Event,
    Game,
    Level,
    LogEntry,
    Message,
    Referee,
    Robot,
    Rules,
    Scenery,
    Sighting,
    Tile,
    Token,
)
from .matrix import correctness, draw_answer
from .motion import drive, move, put

AREA_FACTOR = np.array([0, 1, 1.25, 1.5, 2])  # by area
CHECKPOINT_POINTS = 10
VICTIM_TYPE_POINTS = 10
HAZARD_TYPE_POINTS = 20
PENALTY = -5.0
EXIT_SHARE = 0.1
FULL_BATTERY = 100.0

STILL = 0.001  # m/s or rad/s
# Erebus times a stop from the end of its first tick, so each of these takes one tick more.
REPORT_TICKS = math.ceil(1000 / TICK_MS) + 1
RECHARGE_TICKS = math.ceil(5000 / TICK_MS) + 1
STALL_TICKS = math.ceil(20_000 / TICK_MS) + 1


@kernel
def begin(game: Game) -> None:
    """Start the clock and the score, with the robot facing the start tile's first open side."""
    referee, robot, start = game.referee, game.robot, game.level.start
    referee.ticks = referee.game_ticks = referee.clock_rate = referee.stopped_ticks = 0
    referee.battery, referee.map_factor = FULL_BATTERY, game.rules.map_factor
    referee.restarts = referee.identified = referee.entries = 0
    referee.score = referee.map_correctness = 0.0
    referee.is_in_swamp = referee.has_scored_map = referee.has_exit_bonus = referee.is_over = False
    referee.restart, referee.packet.message = start, Message.NONE
    for sighting in game.sightings:
        sighting.reported, sighting.is_seen, sighting.is_in_view = 0, False, False
    for tile in range(len(game.entered)):
        game.entered[tile] = 0
    direction = NORTH
    while has_side(game.tiles[start].walls, direction):
        direction += 1
    x, z = centre_of(game.rules, start)
    put(robot, x, z, direction % 4)
    drive(robot, 0.0, 0.0)
    robot.is_blocked, robot.effort = False, 0.0


@wrapper_kernel
def tick(game: Game) -> None:
    """Move the tasks' robot for 16 ms, and then judge it."""
    move(game.robot, Scenery(game.rules, game.tiles, game.shapes, game.bins))
    judge(game)


@wrapper_kernel
def judge(game: Game) -> None:
    """Judge the robot's place after a tick, and the packet that is waiting.

    As in Erebus, a tick is put on the game's clock only when the next is judged.
    """
    rules, referee, robot = game.rules, game.referee, game.robot
    referee.ticks += 1
    referee.game_ticks += referee.clock_rate
    is_stopped = max(abs(robot.speed_x), abs(robot.speed_z), abs(robot.turn_rate)) < STILL
    referee.stopped_ticks = referee.stopped_ticks + 1 if is_stopped else 0

    floor, tile, is_falling = floor_at(rules, game.tiles, robot.x, robot.z)
    if floor >= Floor.HOLE and game.tiles[tile].is_checkpoint:
        visit_checkpoint(referee, game.log, game.entered, tile, game.tiles[tile].area)
    if floor != Floor.SWAMP:
        referee.clock_rate = 1
        if referee.is_in_swamp:
            referee.is_in_swamp = False
            award(referee, game.log, Event.SWAMP_LEFT, 0.0)
    elif not referee.is_in_swamp or tile != referee.swamp:
        enter_swamp(referee, game.log, rules, game.entered, tile)
    if rules.battery_drain:
        use_battery(referee, game.log, rules, robot.effort, floor)

    message, referee.packet.message = referee.packet.message, Message.NONE
    if message == Message.REPORT:
        tokens = game.tokens[: game.level.tokens]
        judge_report(referee, game.log, robot, tokens, game.sightings, rules.reach_m)
    elif message == Message.GAME_INFORMATION:
        award(referee, game.log, Event.GAME_INFORMATION, 0.0)
    elif message == Message.EXIT:
        leave(referee, game.log, floor)
        return

    if message == Message.LACK_OF_PROGRESS:
        restart(referee, game.log, rules, robot, Event.RESTART_ASKED)
    elif is_falling:
        restart(referee, game.log, rules, robot, Event.FELL)
    elif referee.stopped_ticks >= STALL_TICKS:
        restart(referee, game.log, rules, robot, Event.STALLED)
    if referee.game_ticks * TICK_MS >= rules.duration_s * 1000 or referee.battery <= 0:
        referee.is_over = True
        award(referee, game.log, Event.TIME_UP if referee.battery else Event.BATTERY_EMPTY, 0.0)


@kernel
def enter_swamp(
    referee: Referee, log: Table[LogEntry], rules: Rules, entered: Array, tile: int
) -> None:
    """The clock runs faster here, and in some seasons faster still with each entry."""
    referee.clock_rate = rules.swamp_clock + entered[tile]
    if referee.clock_rate < rules.swamp_clock_most:
        entered[tile] += 1
    if not referee.is_in_swamp or entered[tile]:
        award(referee, log, Event.SWAMP_ENTERED, 0.0)
    referee.is_in_swamp, referee.swamp = True, tile


@kernel
def use_battery(
    referee: Referee, log: Table[LogEntry], rules: Rules, effort: float, floor: int
) -> None:
    """Each wheel drains the battery. It is replaced after 5 s stopped on a contact tile."""
    drain = rules.battery_drain * TICK_S * (effort / (2 * TOP_WHEEL_SPEED))
    drain *= rules.swamp_drain if floor == Floor.SWAMP else 1.0
    referee.battery = max(referee.battery - drain, 0.0)
    has_waited = referee.stopped_ticks > 0 and referee.stopped_ticks % RECHARGE_TICKS == 0
    if floor == Floor.CONTACT and has_waited and 0 < referee.battery < FULL_BATTERY:
        referee.battery = FULL_BATTERY
        award(referee, log, Event.BATTERY_REPLACED, 0.0)


@kernel
def award(referee: Referee, log: Table[LogEntry], event: Event, points: float) -> None:
    """Log an event, and change the score by its points."""
    entry = log[referee.entries % LOG_ENTRIES]
    entry.event, entry.game_ticks, entry.points = event, referee.game_ticks, to_hundredths(points)
    entry.score = referee.score = max(referee.score + entry.points, 0.0)
    referee.entries += 1


@kernel
def to_hundredths(points: float) -> float:
    """Round as Python's `round(points, 2)` does, which the original uses.

    Multiplying by 100 may land exactly on a half that the true product misses. The product's
    rounding error, found by Dekker's split, then says which way to go.
    """
    scaled, spread = points * 100, points * (2**27 + 1)
    high = spread - (spread - points)  # few enough bits to be scaled exactly
    error = (high * 100 - scaled) + (points - high) * 100
    if scaled - math.floor(scaled) == 0.5 and error:
        scaled += math.copysign(0.25, error)
    return np.rint(scaled) / 100


@kernel
def visit_checkpoint(
    referee: Referee, log: Table[LogEntry], entered: Array, tile: int, area: int
) -> None:
    """The robot will restart here. Only its first visit earns points."""
    referee.restart = tile
    if not entered[tile]:
        entered[tile] = 1
        award(referee, log, Event.CHECKPOINT, CHECKPOINT_POINTS * AREA_FACTOR[area])


@kernel
def restart(
    referee: Referee, log: Table[LogEntry], rules: Rules, robot: Robot, cause: Event
) -> None:
    """A lack of progress costs points, and takes the robot back to its last checkpoint."""
    x, z = centre_of(rules, referee.restart)
    put(robot, x, z, NORTH)
    referee.stopped_ticks = 0
    referee.restarts += 1
    award(referee, log, cause, PENALTY)


@kernel
def faces(token: Token, robot: Robot) -> bool:
    return (robot.x - token.x) * token.facing_x + (robot.z - token.z) * token.facing_z > 0


@kernel
def match_distance(token: Token, robot: Robot, x_cm: int, z_cm: int, reach_m: float) -> float:
    """How far a token is from a reported place. It is infinite if the report cannot mean it."""
    x, z = robot.x - token.x, robot.z - token.z
    if math.sqrt(x * x + z * z) > reach_m or not faces(token, robot):
        return math.inf
    x, z = x_cm / 100 - token.x, z_cm / 100 - token.z
    distance = math.sqrt(x * x + z * z)
    return distance if distance <= reach_m else math.inf


@kernel
def type_points(token: Token) -> int:
    return HAZARD_TYPE_POINTS if token.kind >= FIRST_HAZARD else VICTIM_TYPE_POINTS


@kernel
def judge_report(
    referee: Referee,
    log: Table[LogEntry],
    robot: Robot,
    tokens: Table[Token],
    sightings: Table[Sighting],
    reach_m: float,
) -> None:
    """Match a report, whose letter is in upper case, with the nearest token that it can mean."""
    if referee.stopped_ticks < REPORT_TICKS:
        award(referee, log, Event.REPORT_IGNORED, 0.0)
        return
    packet, is_hazard = referee.packet, False
    for kind in range(FIRST_HAZARD, KINDS):
        is_hazard |= packet.letter == LETTERS[kind]
    found, nearest = NONE, math.inf
    for index in range(len(tokens)):
        if not sightings[index].reported and (tokens[index].kind >= FIRST_HAZARD) == is_hazard:
            distance = match_distance(tokens[index], robot, packet.x_cm, packet.z_cm, reach_m)
            if distance < nearest:
                found, nearest = index, distance
    if found == NONE:
        award(referee, log, Event.MISIDENTIFIED, PENALTY)
        return
    token = tokens[found]
    sightings[found].reported = packet.letter
    referee.identified += 1
    if packet.letter == LETTERS[token.kind]:
        award(referee, log, Event.RIGHT_TYPE, type_points(token) * AREA_FACTOR[token.area])
    award(referee, log, Event.IDENTIFIED, token.worth * AREA_FACTOR[token.area])


@kernel
def earns_exit_bonus(referee: Referee, floor: int) -> bool:
    return floor == Floor.START and referee.identified > 0


@kernel
def leave(referee: Referee, log: Table[LogEntry], floor: int) -> None:
    if earns_exit_bonus(referee, floor):
        referee.has_exit_bonus = True
        award(referee, log, Event.EXIT_BONUS, referee.score * EXIT_SHARE)
    referee.is_over = True
    award(referee, log, Event.EXITED, 0.0)


@wrapper_kernel
def score_map(
    referee: Referee,
    log: Table[LogEntry],
    scenery: Scenery,
    tokens: Table[Token],
    answer: Array,
    submitted: Array,
) -> None:
    """Judge the packet `M`. `answer` is scratch, and with no map sent, `submitted` has no cells."""
    if referee.has_scored_map:
        event = Event.MAP_REPEATED
    elif not submitted.size:
        event = Event.MAP_MISSING
    else:
        draw_answer(answer, scenery.rules, scenery.tiles, tokens)
        share = correctness(answer, submitted, scenery.rules.skips_area_4)
        if share < 0:
            event = Event.MAP_WITHOUT_START
        else:
            event, referee.has_scored_map, referee.map_correctness = Event.MAP_SCORED, True, share
    award(referee, log, event, 0.0)


@kernel
def add_map_bonus(referee: Referee, log: Table[LogEntry]) -> None:
    award(
        referee, log, Event.MAP_BONUS, referee.score * referee.map_correctness * referee.map_factor
    )


@kernel
def best_score(rules: Rules, level: Level, tiles: Table[Tile], tokens: Table[Token]) -> float:
    """The score for every checkpoint and token, the exit bonus and a perfect map."""
    score = 0.0
    for tile in tiles:
        if tile.floor == Floor.CHECKPOINT:
            score += CHECKPOINT_POINTS * AREA_FACTOR[tile.area]
    for token in tokens[: level.tokens]:
        score += (token.worth + type_points(token)) * AREA_FACTOR[token.area]
    score += to_hundredths(score * EXIT_SHARE) if level.tokens else 0.0
    return score + to_hundredths(score * rules.map_factor)
