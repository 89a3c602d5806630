"""The chance of death on a frontier field, for `bayes`.

A *suspect* is one hazard that may be on one field. A *guess* says which suspects are really there,
and is stored as a set with one bit for each suspect. `assess` tries every guess, keeps those that
explain the scents, and weighs each by the number of caves that agree with it.

To bound the cost, it reads the clues nearest the field only until it has `MAX_SUSPECTS`, and it
assesses only the nearest `MAX_FIELDS` fields.
"""

import math

from ...envs.core import search
from ...envs.core.jit import count_bits, kernel
from ...envs.wumpus.state import HAZARDS
from .memory import (
    GOLD,
    MAX_SUSPECTS,
    NOWHERE,
    TRAP,
    WUMPUS,
    Memory,
    Suspects,
    cell_count,
    in_doubt,
    neighbours,
    place_of,
)
from .plan import information

MAX_FIELDS = 32
TRAPS, WUMPUSES = 0, 1  # the two kinds of hazard, as indices
NO_ROOM = -1
SMALL_CAVE = 36  # up to this many fields, a guess is also weighed by where it leaves the gold


@kernel
def safest_gamble(memory: Memory, frontier_size: int, may_shoot: bool) -> int:
    """Find the least deadly frontier field. If it may shoot first, only traps count."""
    if places_for_gold(memory, 0, may_shoot) == 0:
        return NOWHERE  # the hazards that it has found shut the gold in
    count_unplaced(memory)
    best, best_risk = NOWHERE, 1.0
    for cell in memory.frontier[: min(frontier_size, MAX_FIELDS)]:
        belief = memory.beliefs[cell]
        assess(memory, cell)
        risk = belief.trap_risk if may_shoot else belief.risk
        # Of two equal risks, it takes the one that teaches more.
        risk -= 0.01 * information(memory, cell)
        if risk < best_risk and information(memory, cell) > 0:
            best, best_risk = cell, risk
    return best


@kernel
def count_unplaced(memory: Memory) -> None:
    """Count the hazards that are still to be found, and the fields that may hold them."""
    suspects = memory.suspects
    suspects.unplaced[TRAPS] = memory.priors.traps
    suspects.unplaced[WUMPUSES] = memory.status.wumpuses
    suspects.open_fields[:] = 0
    for belief in memory.beliefs[: cell_count(memory.status)]:
        belief.is_assessed = False
        for kind, thing in enumerate((TRAP, WUMPUS)):
            if belief.sure & thing:
                suspects.unplaced[kind] -= 1
            elif belief.maybe & thing:
                suspects.open_fields[kind] += 1


@kernel
def assess(memory: Memory, cell: int) -> None:
    """Work out a field's chance of any hazard, and of a trap."""
    suspects, belief = memory.suspects, memory.beliefs[cell]
    gather_suspects(memory, cell)
    count_ways(memory, TRAPS, memory.priors.trap_share, suspects.trap_bits)
    count_ways(memory, WUMPUSES, memory.priors.wumpus_share, suspects.wumpus_bits)
    own = bits_at(suspects, cell)
    total = deadly = trapped = 0.0
    for guess in range(1 << suspects.count):
        if explains_scents(suspects, guess):
            weight = weigh(memory, guess)
            total += weight
            if guess & own:
                deadly += weight
            if guess & own & suspects.trap_bits:
                trapped += weight
    if total == 0.0:  # stale scents can contradict each other
        total, deadly, trapped = 2.0, 1.0, 1.0 if belief.maybe & TRAP else 0.0
    belief.risk = 1.0 if belief.sure & HAZARDS else deadly / total
    belief.trap_risk = 1.0 if belief.sure & TRAP else trapped / total
    belief.is_assessed = True


@kernel
def gather_suspects(memory: Memory, cell: int) -> None:
    """List the suspects on a field and beside the nearest clues, with what the clues require."""
    status, suspects = memory.status, memory.suspects
    suspects.count = suspects.constraint_count = suspects.trap_bits = suspects.wumpus_bits = 0
    for thing in (TRAP, WUMPUS):
        suspect_bit(memory, cell, thing)
    status.risk_stamp += 1
    for _ in range(min(status.clue_count, len(suspects.constraints) // 2)):
        clue = nearest_unread_clue(memory, cell)
        memory.beliefs[clue].risk_stamp = status.risk_stamp
        for thing in (TRAP, WUMPUS):
            if memory.beliefs[clue].clues & thing and not add_constraint(memory, clue, thing):
                return


@kernel
def nearest_unread_clue(memory: Memory, cell: int) -> int:
    row, col = place_of(memory.status, cell)
    nearest, least = NOWHERE, cell_count(memory.status)
    for clue in memory.clues[: memory.status.clue_count]:
        clue_row, clue_col = place_of(memory.status, clue)
        gap = abs(clue_row - row) + abs(clue_col - col)
        if gap < least and memory.beliefs[clue].risk_stamp != memory.status.risk_stamp:
            nearest, least = clue, gap
    return nearest


@kernel
def add_constraint(memory: Memory, clue: int, thing: int) -> bool:
    """Require a source for a scent. Fail if that takes too many suspects."""
    suspects, constraint = memory.suspects, 0
    for cell in neighbours(memory.status, clue):
        if memory.beliefs[cell].sure & thing:
            return True
    for cell in neighbours(memory.status, clue):
        bit = suspect_bit(memory, cell, thing)
        if bit == NO_ROOM:
            return False
        constraint |= bit
    if constraint:
        suspects.constraints[suspects.constraint_count] = constraint
        suspects.constraint_count += 1
    return True


@kernel
def suspect_bit(memory: Memory, cell: int, thing: int) -> int:
    """Find or add a suspect, and return its bit: 0 if it is not in doubt, or else `NO_ROOM`."""
    suspects, belief = memory.suspects, memory.beliefs[cell]
    if not in_doubt(belief) & thing:
        return 0
    bit = bits_at(suspects, cell) & (suspects.trap_bits if thing == TRAP else suspects.wumpus_bits)
    if bit:
        return bit
    if suspects.count == MAX_SUSPECTS:
        return NO_ROOM
    bit = 1 << suspects.count
    suspects.cells[suspects.count] = cell
    suspects.count += 1
    if thing == TRAP:
        suspects.trap_bits |= bit
    else:
        suspects.wumpus_bits |= bit
    return bit


@kernel
def bits_at(suspects: Suspects, cell: int) -> int:
    """The set of the suspects on one field."""
    bits = 0
    for index in range(suspects.count):
        if suspects.cells[index] == cell:
            bits |= 1 << index
    return bits


@kernel
def includes(guess: int, index: int) -> bool:
    return guess & (1 << index) != 0


@kernel
def count_ways(memory: Memory, kind: int, share: float, bits: int) -> None:
    """For each k, count the ways to place the rest of a hazard if k of it are suspects."""
    suspects, in_question = memory.suspects, count_bits(bits)
    ways, elsewhere = suspects.ways[kind], suspects.open_fields[kind] - in_question
    ratio = 1.0  # only ratios matter, and the counts themselves could overflow
    for k in range(in_question + 1):
        rest = suspects.unplaced[kind] - k
        if suspects.unplaced[kind] < 0:
            ways[k] = math.pow(share, k) * math.pow(1.0 - share, in_question - k)
        elif 0 <= rest <= elsewhere:
            ways[k] = ratio
            ratio *= rest / (elsewhere - rest + 1)
        else:
            ways[k] = 0.0


@kernel
def explains_scents(suspects: Suspects, guess: int) -> bool:
    for index in range(suspects.constraint_count):
        if not guess & suspects.constraints[index]:
            return False
    return True


@kernel
def weigh(memory: Memory, guess: int) -> float:
    """How likely a guess is, up to a factor that all guesses share."""
    suspects, priors, status = memory.suspects, memory.priors, memory.status
    traps = count_bits(guess & suspects.trap_bits)
    wumpuses = count_bits(guess & suspects.wumpus_bits)
    weight = suspects.ways[TRAPS, traps] * suspects.ways[WUMPUSES, wumpuses]
    if weight == 0.0 or (priors.one_thing_a_field and shares_a_field(suspects, guess)):
        return 0.0
    if priors.gold_is_reachable and status.height * status.width <= SMALL_CAVE:
        may_shoot = priors.way_may_need_arrow and status.has_arrow
        return weight * places_for_gold(memory, guess, may_shoot)
    return weight


@kernel
def shares_a_field(suspects: Suspects, guess: int) -> bool:
    """Whether a guess puts two hazards on one field."""
    for index in range(suspects.count):
        cell = suspects.cells[index]
        if includes(guess, index) and count_bits(guess & bits_at(suspects, cell)) > 1:
            return True
    return False


@kernel
def places_for_gold(memory: Memory, guess: int, may_shoot: bool) -> int:
    """Count the fields that may hold the gold and that the guessed hazards do not cut off."""
    status, beliefs, queue = memory.status, memory.beliefs, memory.queue
    obstacles = HAZARDS
    if may_shoot:
        obstacles, guess = TRAP, guess & memory.suspects.trap_bits
    status.risk_stamp += 1
    for index in range(memory.suspects.count):
        if includes(guess, index):
            beliefs[memory.suspects.cells[index]].risk_stamp = status.risk_stamp
    beliefs[status.here].risk_stamp = status.risk_stamp
    search.clear(queue)
    search.push(queue, status.here)
    places = 0
    while not search.is_empty(queue):
        for cell in neighbours(status, search.pop(queue)):
            belief = beliefs[cell]
            if belief.is_wall or belief.sure & obstacles or belief.risk_stamp == status.risk_stamp:
                continue
            belief.risk_stamp = status.risk_stamp
            search.push(queue, cell)
            if belief.maybe & GOLD:
                places += 1
    return places
