"""NanoBot without line sensors: a particle filter finds its way by where the scents change.

Each particle is a pose, the wheels' slips and a whole cave. A set of squares has a bit for each.
"""

import math
from collections import namedtuple
from typing import Annotated

import numpy as np

from botyard.authoring import Baseline, Behaviour, Record, below, kernel, per_row, preset, record
from botyard.envs.core.jit import count_bits, lowest_bit
from botyard.envs.core.rng import uniform
from botyard.envs.wumpus.actions import STOP
from botyard.envs.wumpus.generate.placing import FAR_MOVES
from botyard.envs.wumpus.sensors.readings import FASTEST_TICKS, READING
from botyard.envs.wumpus.wheels.body import AXLE_MM, SQUARE_MM, STEP_S, TICK_MM, Command
from botyard.envs.wumpus.wheels.motion import PATCH_MM, drag_pivot, spread
from botyard.scripted.wumpus.driving import MOTOR_CONSTANT
from botyard.scripted.wumpus.steering import MOST_CHANGE, duty_for

SIDE, PITS = 4, 2  # as in the task; a side of up to 7 fits the bits
SQUARES, HOME = SIDE**2, 1 << SIDE * (SIDE - 1)
BOARD, FIRST_COLUMN = 2**SQUARES - 1, sum(1 << SIDE * row for row in range(SIDE))
FAR = sum(1 << at for at in range(SQUARES) if SIDE - 1 - at // SIDE + at % SIDE >= FAR_MOVES)
PARTICLES, SAMPLES = 3000, 250  # the planner looks only at the samples
CELLS, CELL_MM = 5 * SIDE, SQUARE_MM / 5  # of the planner's grid
TOP_SPEED, RAY_STEP_MM, RAY_STEPS = 270.0, 25.0, 8
UNASKED = -1
TURNS = np.radians([0, 10, -10, 22, -22, 40, -40, 62, -62, 85, -85])
Pair = Annotated[np.ndarray, (np.float64, 2)]  # left and right


class Particle(Record):
    x: float
    y: float
    angle: float
    pull: float
    slips: Pair
    pits: int
    wumpus: int
    gold: int
    visited: int
    asked: int
    shot: int
    is_refuted: bool


class Settings(Record):
    """The robot's errors, and what the planner weighs. Its costs are in mm of driving."""

    pivot_drift: float
    slip: float
    start_error: float
    questions: int
    death: float
    edge: float  # for each mm along which a sure death is near
    greed: float  # for a square that is less promising by the factor e
    doubt: float  # for each mm² of the pose's variance
    lever_mm: float  # turns the angle's variance into that
    stride_mm: float  # it plans anew at least this often
    share: float  # and where so many of the samples expect another scent
    bits: float  # it asks if the answer would tell it so much
    thrift: float  # more bits, over the questions that are left
    homeward: float  # more bits, with the gold
    gap_mm: float  # for each such way since the last answer, a bit less
    turning: float
    reversing: float
    blur_mm: float
    glitter: float
    aim: float


class Pilot(Record):
    is_started: bool
    was_turning: bool
    is_asking: bool
    is_aiming: bool
    questions: int  # that are left
    unasked_mm: float
    direction: float  # 1 ahead, -1 back
    turn_mm: float  # what the right wheel has still to roll on the spot
    drive_mm: float
    speeds: Pair
    unfiltered_mm: Pair
    on_patch_mm: Pair


Memory = namedtuple("Memory", "settings blur pilot particles survivors odds tolls costs ray groups answers")


@kernel
def beside(squares):
    across = squares << 1 & ~FIRST_COLUMN | (squares & ~FIRST_COLUMN) >> 1
    return (squares << SIDE | squares >> SIDE | across) & BOARD


@kernel
def square_at(x, y):
    if not 0 <= min(x, y) <= max(x, y) < SIDE * SQUARE_MM:
        return 0
    return 1 << int(y / SQUARE_MM) * SIDE + int(x / SQUARE_MM)


@kernel
def scent_on(particle, square):
    near = beside(square)
    scent = (near & particle.pits > 0) + 2 * (near & particle.wumpus & ~particle.shot > 0)
    return scent + 4 * (near & particle.gold > 0) + 8 * (square == particle.gold)


@kernel
def is_deadly(particle, square):
    return square == 0 or square & (particle.pits | particle.wumpus & ~particle.shot) > 0


@kernel
def ends_on(particle, square):
    return is_deadly(particle, square) or (square == HOME and particle.visited & particle.gold > 0)


@kernel
def any_squares(count, rng):
    squares = 0
    for _ in range(count):
        squares |= 1 << below(rng, SQUARES)
    return squares


@kernel
def is_legal(pits, wumpus, gold):
    hazards, reached = pits | wumpus, HOME
    if count_bits(hazards & ~(HOME | beside(HOME))) <= PITS or not gold & FAR:
        return False
    for _ in range(3 * SIDE):
        reached |= beside(reached) & ~hazards
    return reached & gold > 0


@kernel
def vary_cave(each, rng):
    """Metropolis steps: move things anywhere that leaves its way and its answers as they were."""
    moved = 1 + below(rng, min(PITS, 2))
    kept = each.pits
    while count_bits(kept) > PITS - moved:
        rest = kept
        for _ in range(below(rng, count_bits(kept))):
            rest &= rest - 1
        kept ^= 1 << lowest_bit(rest)
    pits, wumpus, gold = kept | any_squares(moved, rng), any_squares(1, rng), any_squares(1, rng)
    if is_alike(pits, each.pits, each) and is_legal(pits, each.wumpus, each.gold):
        each.pits = pits
    if not (wumpus | each.wumpus) & each.shot and is_alike(wumpus, each.wumpus, each) and is_legal(each.pits, wumpus, each.gold):
        each.wumpus = wumpus
    if is_alike(gold, each.gold, each) and is_legal(each.pits, each.wumpus, gold):
        each.gold = gold


@kernel
def is_alike(new, old, particle):
    return (new ^ old) & particle.visited | (beside(new) ^ beside(old)) & particle.asked == 0


@kernel
def scatter(memory, rng):
    for each in memory.particles:
        each.x, each.y = SQUARE_MM / 2, (SIDE - 0.5) * SQUARE_MM
        each.angle = memory.settings.start_error * (2 * uniform(rng) - 1)
        each.pull = memory.settings.pivot_drift * spread(rng)
        each.visited, each.asked, each.shot, each.is_refuted, each.gold = HOME, 0, 0, False, 0
        while not is_legal(each.pits, each.wumpus, each.gold):
            each.pits = any_squares(PITS, rng)
            each.wumpus, each.gold = any_squares(1, rng), any_squares(1, rng)


@kernel
def move_particles(memory, rng):
    """The episode goes on, which refutes each particle that has died or won."""
    rolled = memory.pilot.unfiltered_mm
    for each in memory.particles:
        left, right = rolled[0] * (1 + each.slips[0]), rolled[1] * (1 + each.slips[1])
        turn = (right - left) / AXLE_MM + drag_pivot(each, memory.settings, left, right, rng)
        each.x -= math.sin(each.angle + turn / 2) * (left + right) / 2
        each.y -= math.cos(each.angle + turn / 2) * (left + right) / 2
        each.angle += turn
        square = square_at(each.x, each.y)
        each.visited |= square
        each.is_refuted |= ends_on(each, square)
    rolled[0] = rolled[1] = 0.0


@kernel
def resample(memory, scent, rng):
    """The fewer particles agree with an answer, the more their copies are shaken."""
    count = 0
    for each in memory.particles:
        square = square_at(each.x, each.y)
        each.asked |= 0 if scent == UNASKED else square
        if not each.is_refuted and (scent == UNASKED or scent_on(each, square) == scent):
            memory.survivors[count] = each
            count += 1
    if count == PARTICLES:
        return
    offset, jitter_mm = uniform(rng), 1.0 if count > 50 else 4.0 if count else 15.0
    for index, each in enumerate(memory.particles):
        if count:
            memory.particles[index] = memory.survivors[int((index + offset) * count / PARTICLES)]
        else:  # it is lost, and trusts its map no more
            each.visited, each.asked = each.visited & (HOME | each.gold), 0
        each.x, each.y = each.x + jitter_mm * spread(rng), each.y + jitter_mm * spread(rng)
        each.angle, each.is_refuted = each.angle + jitter_mm / 200 * spread(rng), False
        for _ in range(0 if scent == UNASKED else 2 if count > PARTICLES // 3 else 12):
            vary_cave(each, rng)


@kernel
def index_of(row, col):
    return row * SIDE // CELLS * SIDE + col * SIDE // CELLS


@kernel
def weigh_squares(memory):
    """Find each square's chance of death, and its promise: home with the gold, or else glitter."""
    hazard, promise = memory.odds[0], memory.odds[1]
    memory.odds.fill(0.0)
    for each in memory.particles[:: PARTICLES // SAMPLES]:
        for index in range(SQUARES):
            square = 1 << index
            hazard[index] += is_deadly(each, square) / SAMPLES
            if each.visited & each.gold:
                promise[index] += (square == HOME) / SAMPLES
            elif not (each.visited & square or is_deadly(each, square)):
                glitters = beside(square) & each.gold > 0
                promise[index] += (0.01 + (square == each.gold) + memory.settings.glitter * glitters) / SAMPLES


@kernel
def map_costs(memory):
    """Find each cell's toll, which rises near hazards, and its cost to go to a promising square."""
    settings, tolls, costs, blur = memory.settings, memory.tolls, memory.costs, memory.blur
    hazard, promise = memory.odds[0], memory.odds[1]
    for row, col in np.ndindex(costs.shape):
        own, safety = index_of(row, col), 0.0
        for index in range(SQUARES):
            safety += blur[row, index // SIDE] * blur[col, index % SIDE] * (1 - hazard[index])
        tolls[row, col] = 1 + settings.edge * max(1 - hazard[own] - safety, 0.0)
        costs[row, col] = -settings.greed * math.log(promise[own]) if promise[own] > 0.005 else 1e4
    for sweep, down, across in np.ndindex(8, CELLS, CELLS):
        row = down if sweep % 2 else CELLS - 1 - down
        col = across if sweep % 4 < 2 else CELLS - 1 - across
        for to_row in range(max(row - 1, 0), min(row + 2, CELLS)):
            for to_col in range(max(col - 1, 0), min(col + 2, CELLS)):
                way = CELL_MM * (math.sqrt(2) if to_row != row and to_col != col else 1.0)
                cost = costs[to_row, to_col] + way * tolls[to_row, to_col]
                if index_of(to_row, to_col) != index_of(row, col):
                    cost += settings.death * hazard[index_of(to_row, to_col)]
                costs[row, col] = min(costs[row, col], cost)


@kernel
def cell_along(mm):
    return min(max(int(mm * (1 / CELL_MM)), 0), CELLS - 1)


@kernel
def trace_ray(memory, turn, direction):
    """Find the cost of each step of a straight way, and sum the poses by when the scent changes."""
    memory.ray.fill(0.0)
    memory.groups.fill(0.0)
    for each in memory.particles[:: PARTICLES // SAMPLES]:
        dx = -direction * RAY_STEP_MM * math.sin(each.angle + turn)
        dy = -direction * RAY_STEP_MM * math.cos(each.angle + turn)
        x, y, change, spent, to_go = each.x, each.y, RAY_STEPS, 0.0, 0.0
        scent, is_over = scent_on(each, square_at(x, y)), False
        for step in range(RAY_STEPS):
            if not is_over:
                x, y = x + dx, y + dy
                square, cell = square_at(x, y), (cell_along(y), cell_along(x))
                spent += 0.3 * RAY_STEP_MM * memory.tolls[cell]  # less than it gains, so it goes on
                to_go, is_over = memory.costs[cell], ends_on(each, square)
                if is_deadly(each, square):
                    spent += memory.settings.death
                elif scent_on(each, square) != scent:
                    change = min(change, step)
            memory.ray[step] += (spent + to_go) / SAMPLES
        for part, value in enumerate((1.0, each.x, each.y, each.angle * memory.settings.lever_mm)):
            for step in range(change + 1):  # a group holds the later ones too
                memory.groups[step, part] += value


@kernel
def judge_ray(settings, ray, groups):
    """Return the cost of the ray's best length, and how soon to ask.

    It is cheaper by the variance of the pose that the change of scent would explain.
    """
    least, stride, told, due = math.inf, 0.0, 0.0, settings.stride_mm
    for step in range(RAY_STEPS):
        later = groups[step + 1, 0]
        now, rest, changed = groups[step, 0] - later, 0.0, 1 - later / SAMPLES
        for part in range(1, 4):
            mean = groups[0, part] / SAMPLES
            told += (groups[step, part] - groups[step + 1, part] - now * mean) ** 2 / max(now, 3.0)
            rest += (groups[step + 1, part] - later * mean) ** 2 / max(later, 3.0)
        if changed > settings.share:
            due = min(due, (step + (0.5 if changed > 2 * settings.share else 1.0)) * RAY_STEP_MM)
        cost = ray[step] - settings.doubt * (told + rest) / SAMPLES
        if cost < least:
            least, stride = cost, (step + 1) * RAY_STEP_MM
    return least, min(stride, due)


@kernel
def square_ahead(particle, turn):
    angle = round((particle.angle + turn) / (math.pi / 2)) * math.pi / 2
    return square_at(particle.x - SQUARE_MM * math.sin(angle), particle.y - SQUARE_MM * math.cos(angle))


@kernel
def takes_aim(memory):
    pilot, most = memory.pilot, memory.settings.aim
    for turn in TURNS:
        chance = -0.1 * abs(turn)
        for each in memory.particles[:: PARTICLES // SAMPLES]:
            chance += (square_ahead(each, turn) == each.wumpus and not each.visited & each.gold) / SAMPLES
        if chance > most:
            most, pilot.is_aiming, pilot.turn_mm, pilot.drive_mm = chance, True, turn * AXLE_MM / 2, 0.0
    return pilot.is_aiming


@kernel
def plan(memory, has_arrow):
    if has_arrow and takes_aim(memory):
        return
    weigh_squares(memory)
    map_costs(memory)
    pilot, least, last = memory.pilot, math.inf, memory.pilot.direction
    for turn in TURNS:
        for direction in (1.0, -1.0):
            trace_ray(memory, turn, direction)
            cost, stride = judge_ray(memory.settings, memory.ray, memory.groups)
            cost += memory.settings.turning * abs(turn) + memory.settings.reversing * (direction != last)
            if cost < least:
                least, pilot.direction = cost, direction
                pilot.turn_mm, pilot.drive_mm = turn * AXLE_MM / 2, direction * stride


@kernel
def is_worth_asking(memory):
    """Weigh the answer's entropy against the questions that are left."""
    settings, pilot, has_gold, bits = memory.settings, memory.pilot, 0.0, 0.0
    memory.answers.fill(0.0)
    for each in memory.particles:
        memory.answers[scent_on(each, square_at(each.x, each.y))] += 1 / PARTICLES
        has_gold += (each.visited & each.gold > 0) / PARTICLES
    for chance in memory.answers:
        bits -= chance * math.log2(chance) if chance else 0.0
    price = settings.bits + settings.thrift / max(pilot.questions, 1) + settings.homeward * has_gold
    return pilot.questions > 0 and bits > max(price - pilot.unasked_mm / settings.gap_mm, 0.1)


@kernel
def forget(memory):
    pilot = memory.pilot
    pilot.is_aiming = False
    pilot.is_asking, pilot.questions, pilot.unasked_mm = False, memory.settings.questions, 0.0
    pilot.is_started, pilot.direction, pilot.turn_mm, pilot.drive_mm = False, 1.0, 0.0, 0.0
    pilot.speeds[:], pilot.unfiltered_mm[:], pilot.on_patch_mm[:] = 0.0, 0.0, PATCH_MM


@kernel
def speed_for(way_mm):
    """The speed from which it can still brake without a skid."""
    speed = min(math.sqrt(1.6 * MOST_CHANGE / STEP_S * abs(way_mm)), TOP_SPEED)
    return math.copysign(speed, way_mm) if abs(way_mm) > 1 else 0.0


@kernel
def act(memory, obs, action, rng):
    """Turn and drive. Then plan anew, but first stand for an answer if it is worth one."""
    pilot = memory.pilot
    if not pilot.is_started:
        pilot.is_started = True
        scatter(memory, rng)
        plan(memory, obs[READING.has_arrow])
    for side in range(2):
        rolled = obs[READING.speeds + side] * FASTEST_TICKS * TICK_MM
        pilot.on_patch_mm[side] += rolled
        if abs(pilot.on_patch_mm[side]) >= PATCH_MM:
            move_particles(memory, rng)
            pilot.on_patch_mm[side] = 0.0
            for each in memory.particles:
                each.slips[side] = memory.settings.slip * (2 * uniform(rng) - 1)
        pilot.unfiltered_mm[side] += rolled
        pilot.unasked_mm += abs(rolled) / 2
    if obs[READING.is_answered]:
        scent = 0
        for bit in range(4):
            scent += int(obs[READING.scent + bit]) << bit
        move_particles(memory, rng)
        resample(memory, scent, rng)
        plan(memory, obs[READING.has_arrow])
        pilot.is_asking, pilot.questions, pilot.unasked_mm = False, pilot.questions - 1, 0.0
    elif pilot.is_aiming and not speed_for(pilot.turn_mm):
        move_particles(memory, rng)
        for each in memory.particles:
            each.shot = square_ahead(each, 0.0)
        pilot.is_aiming = False
        action[0], action[1], action[2] = STOP, STOP, Command.SHOOT.value
        return
    elif not (pilot.is_asking or speed_for(pilot.turn_mm) or speed_for(pilot.drive_mm)):
        move_particles(memory, rng)
        resample(memory, UNASKED, rng)
        pilot.is_asking = is_worth_asking(memory)
        if not pilot.is_asking:
            plan(memory, obs[READING.has_arrow])
    turn = speed_for(pilot.turn_mm)
    speed = 0.0 if turn else speed_for(pilot.drive_mm)
    if pilot.was_turning and speed:
        move_particles(memory, rng)
    pilot.was_turning = turn != 0
    action[0] = STOP + round(duty_for(pilot, 0, speed - turn))
    action[1] = STOP + round(duty_for(pilot, 1, speed + turn) * MOTOR_CONSTANT)
    action[2] = Command.ASK.value if pilot.is_asking else Command.NONE.value
    pilot.turn_mm -= (pilot.speeds[1] - pilot.speeds[0]) / 2 * STEP_S * (turn != 0)
    pilot.drive_mm -= (pilot.speeds[1] + pilot.speeds[0]) / 2 * STEP_S * (speed != 0)


WEIGHTS = {
    "death": 8000,
    "edge": 30,
    "greed": 70,
    "doubt": 0.08,
    "lever_mm": 500,
    "stride_mm": 75,
    "share": 0.2,
    "bits": 1.2, "thrift": 1.0, "homeward": 0.0, "gap_mm": 500, "turning": 50, "reversing": 30, "blur_mm": 30, "glitter": 0.4, "aim": 0.5,
}


class Groper(Baseline):
    """Drives in short strides, towards promising squares and across changes of scent."""

    behaviour = Behaviour(forget, act)
    weights = WEIGHTS

    def blueprint(self):
        config = self.world.config
        assert (config.size, config.traps) == (SIDE, PITS), "change SIDE and PITS with the task"
        angles = {key: math.radians(getattr(config, key)) for key in ("pivot_drift", "start_error")}
        gaps = np.arange(SIDE + 1) * SQUARE_MM - (np.arange(CELLS)[:, None] + 0.5) * CELL_MM
        return Memory(
            settings=preset(record(Settings, slip=config.slip, questions=config.questions, **angles, **self.weights)),
            blur=preset(np.diff(1 / (1 + np.exp(-gaps / self.weights['blur_mm'])))),  # cell -> chance of each square
            pilot=per_row(Pilot),
            particles=per_row(Particle, PARTICLES),
            survivors=per_row(Particle, PARTICLES),
            odds=per_row(float, 2, SQUARES),
            tolls=per_row(float, CELLS, CELLS),
            costs=per_row(float, CELLS, CELLS),
            answers=per_row(float, 16),
            ray=per_row(float, RAY_STEPS),
            groups=per_row(float, RAY_STEPS + 1, 4),
        )
