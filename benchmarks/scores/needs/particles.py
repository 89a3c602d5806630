"""A particle filter for NanoBot without line sensors, from its encoders and the answers it gets.

Each particle is a pose, the wheels' slips and a whole cave. A set of squares has a bit for each.
"""

import math
from typing import Annotated

import numpy as np

from botyard.authoring import Record, below, kernel
from botyard.envs.core.jit import count_bits, lowest_bit
from botyard.envs.core.rng import uniform
from botyard.envs.wumpus.generate.placing import FAR_MOVES
from botyard.envs.wumpus.wheels.body import AXLE_MM, QUARTER_TURN, SQUARE_MM
from botyard.envs.wumpus.wheels.motion import PATCH_MM, drag_pivot, spread

SIDE, PITS = 4, 2  # as in the task; a side of up to 7 fits the bits
SQUARES, HOME = SIDE**2, 1 << SIDE * (SIDE - 1)
BOARD, FIRST_COLUMN = 2**SQUARES - 1, sum(1 << SIDE * row for row in range(SIDE))
FAR = sum(1 << at for at in range(SQUARES) if SIDE - 1 - at // SIDE + at % SIDE >= FAR_MOVES)
PARTICLES = 3000
UNASKED = -1  # in place of a scent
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
    asked: int  # the squares on which it was answered
    shot: int  # the square that its arrow hit
    is_refuted: bool


class Odometer(Record):
    unfiltered_mm: Pair  # since the particles last moved
    on_patch_mm: Pair  # since the wheel's slip last changed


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
def square_ahead(particle, turn):
    """The square that the arrow would hit after a turn."""
    angle = round((particle.angle + turn) / QUARTER_TURN) * QUARTER_TURN
    down, right = -SQUARE_MM * math.cos(angle), -SQUARE_MM * math.sin(angle)
    return square_at(particle.x + right, particle.y + down)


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
    is_shot = (wumpus | each.wumpus) & each.shot
    if (
        not is_shot
        and is_alike(wumpus, each.wumpus, each)
        and is_legal(each.pits, wumpus, each.gold)
    ):
        each.wumpus = wumpus
    if is_alike(gold, each.gold, each) and is_legal(each.pits, each.wumpus, gold):
        each.gold = gold


@kernel
def is_alike(new, old, particle):
    return not ((new ^ old) & particle.visited or (beside(new) ^ beside(old)) & particle.asked)


@kernel
def scatter(memory, rng):
    memory.odometer.unfiltered_mm[:], memory.odometer.on_patch_mm[:] = 0.0, PATCH_MM
    for each in memory.particles:
        each.x, each.y = SQUARE_MM / 2, (SIDE - 0.5) * SQUARE_MM
        each.angle = memory.errors.start_error * (2 * uniform(rng) - 1)
        each.pull = memory.errors.pivot_drift * spread(rng)
        each.visited, each.asked, each.shot, each.is_refuted, each.gold = HOME, 0, 0, False, 0
        while not is_legal(each.pits, each.wumpus, each.gold):
            each.pits = any_squares(PITS, rng)
            each.wumpus, each.gold = any_squares(1, rng), any_squares(1, rng)


@kernel
def count_wheel(memory, side, rolled_mm, rng):
    """To save time, the particles move only when a wheel comes onto a new patch of floor."""
    odometer = memory.odometer
    odometer.on_patch_mm[side] += rolled_mm
    if abs(odometer.on_patch_mm[side]) >= PATCH_MM:
        move_particles(memory, rng)
        odometer.on_patch_mm[side] = 0.0
        for each in memory.particles:
            each.slips[side] = memory.errors.slip * (2 * uniform(rng) - 1)
    odometer.unfiltered_mm[side] += rolled_mm


@kernel
def move_particles(memory, rng):
    """The episode goes on, which refutes each particle that has died or won."""
    rolled = memory.odometer.unfiltered_mm
    for each in memory.particles:
        left, right = rolled[0] * (1 + each.slips[0]), rolled[1] * (1 + each.slips[1])
        turn = (right - left) / AXLE_MM + drag_pivot(each, memory.errors, left, right, rng)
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
