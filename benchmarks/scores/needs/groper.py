"""NanoBot without line sensors: it plans on a particle filter, and asks where it learns most."""

import math
from collections import namedtuple

import numpy as np

from botyard.authoring import Baseline, Behaviour, Record, kernel, per_row, preset, record
from botyard.envs.wumpus.actions import STOP
from botyard.envs.wumpus.sensors.readings import FASTEST_TICKS, READING, SCENT_BITS, questions_left
from botyard.envs.wumpus.wheels.body import AXLE_MM, SQUARE_MM, STEP_S, TICK_MM, Command, Errors
from botyard.scripted.wumpus.driving import MOTOR_CONSTANT
from botyard.scripted.wumpus.steering import MOST_CHANGE, duty_for

from .particles import (
    HOME,
    PARTICLES,
    PITS,
    SIDE,
    SQUARES,
    UNASKED,
    Odometer,
    Pair,
    Particle,
    beside,
    count_wheel,
    ends_on,
    is_deadly,
    move_particles,
    resample,
    scatter,
    scent_on,
    square_ahead,
    square_at,
)

SAMPLES = 250  # the planner looks only at so many of the particles
CELLS, CELL_MM = 5 * SIDE, SQUARE_MM / 5  # of the planner's grid
TOP_SPEED, RAY_STEP_MM, RAY_STEPS = 270.0, 25.0, 13
TURNS = np.radians([0, 10, -10, 22, -22, 40, -40, 62, -62, 85, -85])


class Weights(Record):
    """What the planner weighs. Its costs are in mm of driving."""

    death: float
    edge: float  # for each mm along which a sure death is near
    blur_mm: float  # how near that is
    patience_mm: float  # after this way with no answer, it fears both half as much
    greed: float  # for a square that is less promising by the factor e
    glitter: float  # the promise of a square beside the gold, where the gold's is 1
    turning: float  # for each radian, since turns slip
    reversing: float  # for a change of direction, so that it does not dither
    doubt: float  # for each mm² of the pose's variance
    lever_mm: float  # turns the angle's variance into that
    stride_mm: float  # it plans anew at least this often
    share: float  # and where so many of the samples expect another scent
    bits: float  # it asks if the answer would tell it so much
    thrift: float  # plus this, over the questions that are left
    gap_mm: float  # less a bit for each such way since the last answer
    aim: float  # it shoots at this chance of a hit


class Pilot(Record):
    is_started: bool
    is_asking: bool
    is_aiming: bool
    was_turning: bool
    unasked_mm: float  # rolled since the last answer
    fear: float  # from 1 down to 0
    direction: float  # 1 ahead, -1 back
    turn_mm: float  # what the right wheel has still to roll on the spot
    drive_mm: float
    speeds: Pair


Memory = namedtuple(
    "Memory",
    "errors odometer particles survivors weights blur pilot odds tolls costs ray groups answers",
)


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
                glitter = memory.weights.glitter * (beside(square) & each.gold > 0)
                promise[index] += (0.01 + (square == each.gold) + glitter) / SAMPLES


@kernel
def map_costs(memory):
    """Find each cell's toll, which rises near hazards, and its cost to go to a promising square."""
    weights, tolls, costs, blur = memory.weights, memory.tolls, memory.costs, memory.blur
    hazard, promise = memory.odds[0], memory.odds[1]
    for row, col in np.ndindex(costs.shape):
        own, safety = index_of(row, col), 0.0
        for index in range(SQUARES):
            safety += blur[row, index // SIDE] * blur[col, index % SIDE] * (1 - hazard[index])
        tolls[row, col] = 1 + memory.pilot.fear * weights.edge * max(1 - hazard[own] - safety, 0.0)
        costs[row, col] = -weights.greed * math.log(promise[own]) if promise[own] > 0.005 else 1e4
    for sweep, down, across in np.ndindex(8, CELLS, CELLS):
        row = down if sweep % 2 else CELLS - 1 - down
        col = across if sweep % 4 < 2 else CELLS - 1 - across
        for to_row in range(max(row - 1, 0), min(row + 2, CELLS)):
            for to_col in range(max(col - 1, 0), min(col + 2, CELLS)):
                way = CELL_MM * (math.sqrt(2) if to_row != row and to_col != col else 1.0)
                cost = costs[to_row, to_col] + way * tolls[to_row, to_col]
                if index_of(to_row, to_col) != index_of(row, col):
                    cost += memory.pilot.fear * weights.death * hazard[index_of(to_row, to_col)]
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
                    spent += memory.pilot.fear * memory.weights.death
                elif scent_on(each, square) != scent:
                    change = min(change, step)
            memory.ray[step] += (spent + to_go) / SAMPLES
        for part, value in enumerate((1.0, each.x, each.y, each.angle * memory.weights.lever_mm)):
            for step in range(change + 1):  # a group holds the later ones too
                memory.groups[step, part] += value


@kernel
def judge_ray(weights, ray, groups):
    """Return the cost of the ray's best length, and how soon to plan anew.

    It is cheaper by the variance of the pose that the change of scent would explain.
    """
    least, stride, told, due = math.inf, 0.0, 0.0, weights.stride_mm
    for step in range(RAY_STEPS):
        later = groups[step + 1, 0]
        now, rest, changed = groups[step, 0] - later, 0.0, 1 - later / SAMPLES
        for part in range(1, 4):
            mean = groups[0, part] / SAMPLES
            told += (groups[step, part] - groups[step + 1, part] - now * mean) ** 2 / max(now, 3.0)
            rest += (groups[step + 1, part] - later * mean) ** 2 / max(later, 3.0)
        if changed > weights.share:
            due = min(due, (step + (0.5 if changed > 2 * weights.share else 1.0)) * RAY_STEP_MM)
        cost = ray[step] - weights.doubt * (told + rest) / SAMPLES
        if cost < least:
            least, stride = cost, (step + 1) * RAY_STEP_MM
    return least, min(stride, due)


@kernel
def take_aim(memory):
    """Turn to shoot, if a hit is likely enough."""
    pilot, most = memory.pilot, memory.weights.aim
    for turn in TURNS:
        chance = -0.1 * abs(turn)
        for each in memory.particles[:: PARTICLES // SAMPLES]:
            if square_ahead(each, turn) == each.wumpus and not each.visited & each.gold:
                chance += 1 / SAMPLES
        if chance > most:
            most, pilot.is_aiming = chance, True
            pilot.turn_mm, pilot.drive_mm = turn * AXLE_MM / 2, 0.0


@kernel
def plan(memory, has_arrow):
    """Choose a shot, or else the cheapest turn and stride."""
    pilot, weights = memory.pilot, memory.weights
    if has_arrow:
        take_aim(memory)
    if pilot.is_aiming:
        return
    pilot.fear = 1 / (1 + (pilot.unasked_mm / weights.patience_mm) ** 2)
    weigh_squares(memory)
    map_costs(memory)
    least, last = math.inf, pilot.direction
    for turn in TURNS:
        for direction in (1.0, -1.0):
            trace_ray(memory, turn, direction)
            cost, stride = judge_ray(weights, memory.ray, memory.groups)
            cost += weights.turning * abs(turn) + weights.reversing * (direction != last)
            if cost < least:
                least, pilot.direction = cost, direction
                pilot.turn_mm, pilot.drive_mm = turn * AXLE_MM / 2, direction * stride


@kernel
def is_worth_asking(memory, questions):
    """Weigh the answer's entropy against the questions that are left."""
    weights, bits = memory.weights, 0.0
    memory.answers.fill(0.0)
    for each in memory.particles:
        memory.answers[scent_on(each, square_at(each.x, each.y))] += 1 / PARTICLES
    for chance in memory.answers:
        bits -= chance * math.log2(chance) if chance else 0.0
    price = weights.bits + weights.thrift / questions - memory.pilot.unasked_mm / weights.gap_mm
    return bits > max(price, 0.1)


@kernel
def forget(memory):
    pilot = memory.pilot
    pilot.is_started = pilot.is_aiming = pilot.was_turning = False
    pilot.is_asking, pilot.direction, pilot.speeds[:] = True, 1.0, 0.0
    pilot.turn_mm = pilot.drive_mm = pilot.unasked_mm = 0.0


@kernel
def speed_for(way_mm):
    """The speed from which it can still brake without a skid."""
    speed = min(math.sqrt(1.6 * MOST_CHANGE / STEP_S * abs(way_mm)), TOP_SPEED)
    return math.copysign(speed, way_mm) if abs(way_mm) > 1 else 0.0


@kernel
def decide(memory, obs, rng):
    """At a stride's end it plans the next, but first stands for an answer if that is worth one."""
    pilot, scent = memory.pilot, UNASKED
    move_particles(memory, rng)
    if pilot.is_aiming:
        for each in memory.particles:
            each.shot = square_ahead(each, 0.0)
        pilot.is_aiming = False
        return Command.SHOOT
    if obs[READING.is_answered]:
        scent, pilot.unasked_mm = 0, 0.0
        for bit in range(SCENT_BITS):
            scent += int(obs[READING.scent + bit]) << bit
    resample(memory, scent, rng)
    may_ask = scent == UNASKED and questions_left(obs) > 0
    pilot.is_asking = may_ask and is_worth_asking(memory, questions_left(obs))
    if pilot.is_asking:
        return Command.ASK
    plan(memory, obs[READING.has_arrow])
    return Command.NONE


@kernel
def act(memory, obs, action, rng):
    """Each stride is a turn on the spot, and then a straight way."""
    pilot = memory.pilot
    if not pilot.is_started:
        pilot.is_started = True
        scatter(memory, rng)
    for side in range(2):
        rolled_mm = obs[READING.speeds + side] * FASTEST_TICKS * TICK_MM
        count_wheel(memory, side, rolled_mm, rng)
        pilot.unasked_mm += abs(rolled_mm) / 2
    command = Command.ASK if pilot.is_asking else Command.NONE
    is_busy = pilot.is_asking or speed_for(pilot.turn_mm) != 0 or speed_for(pilot.drive_mm) != 0
    if obs[READING.is_answered] or not is_busy:
        command = decide(memory, obs, rng)
    turn = speed_for(pilot.turn_mm)
    speed = 0.0 if turn else speed_for(pilot.drive_mm)
    if pilot.was_turning and speed:
        move_particles(memory, rng)
    pilot.was_turning = turn != 0
    action[0] = STOP + round(duty_for(pilot, 0, speed - turn))
    action[1] = STOP + round(duty_for(pilot, 1, speed + turn) * MOTOR_CONSTANT)
    action[2] = command.value
    pilot.turn_mm -= (pilot.speeds[1] - pilot.speeds[0]) / 2 * STEP_S * (turn != 0)
    pilot.drive_mm -= (pilot.speeds[1] + pilot.speeds[0]) / 2 * STEP_S * (speed != 0)


# From an evolution strategy, on levels from seed 5,000,000.
WEIGHTS = {
    "death": 1650,
    "edge": 6,
    "blur_mm": 38,
    "patience_mm": 3400,
    "greed": 120,
    "glitter": 0.35,
    "turning": 36,
    "reversing": 27,
    "doubt": 0.007,
    "lever_mm": 160,
    "stride_mm": 175,
    "share": 0.7,
    "bits": 1.0,
    "thrift": 0.45,
    "gap_mm": 780,
    "aim": 0.67,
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
        blur = np.diff(1 / (1 + np.exp(-gaps / self.weights["blur_mm"])))
        return Memory(
            errors=preset(record(Errors, slip=config.slip, **angles)),
            odometer=per_row(Odometer),
            particles=per_row(Particle, PARTICLES),
            survivors=per_row(Particle, PARTICLES),
            weights=preset(record(Weights, **self.weights)),
            blur=preset(blur),  # along one axis: cell -> chance of each square
            pilot=per_row(Pilot),
            odds=per_row(float, 2, SQUARES),
            tolls=per_row(float, CELLS, CELLS),
            costs=per_row(float, CELLS, CELLS),
            ray=per_row(float, RAY_STEPS),
            groups=per_row(float, RAY_STEPS + 1, 4),
            answers=per_row(float, 2**SCENT_BITS),
        )
