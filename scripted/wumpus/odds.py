"""The chance of death on a frontier field, for `bayes`.

It tries every way to place hazards on the fields under suspicion, keeps the guesses that explain
the scents, and weighs each by the number of caves that agree with it. To bound the cost, it looks
at the clues nearest the field until it has `MAX_SUSPECTS`, and only at the nearest fields.
"""

import math

from ...envs.core.jit import count_bits, kernel
from ...envs.wumpus.state import HAZARDS
from .memory import GOLD, MAX_SUSPECTS, NOWHERE, TRAP, WUMPUS, Mind, Odds, neighbours, spot_count
from .plan import information

MAX_FIELDS = 32
SMALL_CAVE = 36  # up to this many fields, a guess is also weighed by where it leaves the gold


@kernel
def best_bet(mind: Mind, frontier_size: int, may_shoot: bool) -> int:
    """Find the least deadly frontier field. If it may shoot first, only traps count."""
    take_stock(mind)
    best, best_risk = NOWHERE, 1.0
    for spot in mind.frontier[: min(frontier_size, MAX_FIELDS)]:
        field = mind.beliefs[spot]
        assess(mind, spot)
        risk = field.trap_risk if may_shoot else field.risk
        risk -= 0.01 * information(mind, spot)  # of two equal risks, take the one that teaches more
        if risk < best_risk and information(mind, spot) > 0:
            best, best_risk = spot, risk
    return best


@kernel
def take_stock(mind: Mind) -> None:
    """Count the hazards that are still to be found, and the fields that may hold them."""
    odds = mind.odds
    odds.unplaced[0], odds.unplaced[1] = mind.lore.traps, mind.brain.wumpuses
    odds.open_fields[:] = 0
    for field in mind.beliefs[: spot_count(mind.brain)]:
        field.is_assessed = False
        for kind, thing in enumerate((TRAP, WUMPUS)):
            if field.sure & thing:
                odds.unplaced[kind] -= 1
            elif field.maybe & thing:
                odds.open_fields[kind] += 1


@kernel
def assess(mind: Mind, spot: int) -> None:
    odds, field = mind.odds, mind.beliefs[spot]
    gather_suspects(mind, spot)
    count_ways(mind, 0, mind.lore.trap_share, odds.trap_bits)
    count_ways(mind, 1, mind.lore.wumpus_share, ~odds.trap_bits & (1 << odds.suspect_count) - 1)
    own = bits_at(odds, spot)
    total = deadly = trapped = 0.0
    for guess in range(1 << odds.suspect_count):
        if explains_scents(odds, guess):
            weight = weigh(mind, guess)
            total += weight
            deadly += weight * (guess & own != 0)
            trapped += weight * (guess & own & odds.trap_bits != 0)
    if total == 0.0:  # stale scents can contradict each other
        total, deadly, trapped = 2.0, 1.0, 1.0 if field.maybe & TRAP else 0.0
    field.risk = 1.0 if field.sure & HAZARDS else deadly / total
    field.trap_risk = 1.0 if field.sure & TRAP else trapped / total
    field.is_assessed = True


@kernel
def gather_suspects(mind: Mind, spot: int) -> None:
    brain, odds = mind.brain, mind.odds
    odds.suspect_count = odds.demand_count = odds.trap_bits = 0
    for thing in (TRAP, WUMPUS):
        suspect(mind, spot, thing)
    brain.odds_stamp += 1
    for _ in range(min(brain.clue_count, len(odds.demands) // 2)):
        clue = nearest_unread_clue(mind, spot)
        mind.beliefs[clue].odds_stamp = brain.odds_stamp
        for thing in (TRAP, WUMPUS):
            if mind.beliefs[clue].clues & thing and not add_demand(mind, clue, thing):
                return


@kernel
def nearest_unread_clue(mind: Mind, spot: int) -> int:
    across = mind.brain.width + 2
    nearest, least = NOWHERE, spot_count(mind.brain)
    for clue in mind.clues[: mind.brain.clue_count]:
        gap = abs(clue // across - spot // across) + abs(clue % across - spot % across)
        if gap < least and mind.beliefs[clue].odds_stamp != mind.brain.odds_stamp:
            nearest, least = clue, gap
    return nearest


@kernel
def add_demand(mind: Mind, clue: int, thing: int) -> bool:
    """Require a source for a scent. Fail if that takes too many suspects."""
    odds, demand = mind.odds, 0
    for spot in neighbours(mind.brain, clue):
        if mind.beliefs[spot].sure & thing:
            return True
    for spot in neighbours(mind.brain, clue):
        bit = suspect(mind, spot, thing)
        if bit < 0:
            return False
        demand |= bit
    if demand:
        odds.demands[odds.demand_count] = demand
        odds.demand_count += 1
    return True


@kernel
def suspect(mind: Mind, spot: int, thing: int) -> int:
    """Return the bit for a hazard on a field: 0 if it is not in doubt, -1 if none is left."""
    odds, field = mind.odds, mind.beliefs[spot]
    if not (field.maybe ^ field.sure) & thing:
        return 0
    bit = bits_at(odds, spot) & (odds.trap_bits if thing == TRAP else ~odds.trap_bits)
    if bit:
        return bit
    if odds.suspect_count == MAX_SUSPECTS:
        return -1
    bit = 1 << odds.suspect_count
    odds.spots[odds.suspect_count] = spot
    odds.suspect_count += 1
    if thing == TRAP:
        odds.trap_bits |= bit
    return bit


@kernel
def bits_at(odds: Odds, spot: int) -> int:
    bits = 0
    for index in range(odds.suspect_count):
        bits |= int(odds.spots[index] == spot) << index
    return bits


@kernel
def count_ways(mind: Mind, kind: int, share: float, bits: int) -> None:
    """With k of a hazard among the suspects, how many ways are there to place the others?"""
    odds, suspects = mind.odds, count_bits(bits)
    ways, elsewhere = odds.ways[kind], odds.open_fields[kind] - suspects
    ratio = 1.0  # only ratios matter, and the counts themselves could overflow
    for k in range(suspects + 1):
        rest = odds.unplaced[kind] - k
        if odds.unplaced[kind] < 0:
            ways[k] = math.pow(share, k) * math.pow(1.0 - share, suspects - k)
        elif 0 <= rest <= elsewhere:
            ways[k] = ratio
            ratio *= rest / (elsewhere - rest + 1)
        else:
            ways[k] = 0.0


@kernel
def explains_scents(odds: Odds, guess: int) -> bool:
    for index in range(odds.demand_count):
        if not guess & odds.demands[index]:
            return False
    return True


@kernel
def weigh(mind: Mind, guess: int) -> float:
    odds, lore, brain = mind.odds, mind.lore, mind.brain
    traps, wumpuses = count_bits(guess & odds.trap_bits), count_bits(guess & ~odds.trap_bits)
    weight = odds.ways[0, traps] * odds.ways[1, wumpuses]
    if weight > 0.0 and lore.one_thing_a_field:
        for index in range(odds.suspect_count):
            if guess >> index & 1 and count_bits(guess & bits_at(odds, odds.spots[index])) > 1:
                return 0.0
    if weight > 0.0 and lore.gold_is_reachable and brain.height * brain.width <= SMALL_CAVE:
        return weight * places_for_gold(mind, guess)
    return weight


@kernel
def places_for_gold(mind: Mind, guess: int) -> int:
    """Count the fields that may hold the gold and that the guessed hazards do not cut off."""
    brain, beliefs, queue = mind.brain, mind.beliefs, mind.queue
    brain.odds_stamp += 1
    for index in range(mind.odds.suspect_count):
        if guess >> index & 1:
            beliefs[mind.odds.spots[index]].odds_stamp = brain.odds_stamp
    queue[0], beliefs[brain.here].odds_stamp = brain.here, brain.odds_stamp
    places, done, queued = 0, 0, 1
    while done < queued:
        for spot in neighbours(brain, queue[done]):
            field = beliefs[spot]
            if not (field.is_wall or field.sure & HAZARDS or field.odds_stamp == brain.odds_stamp):
                field.odds_stamp = brain.odds_stamp
                places += field.maybe & GOLD != 0
                queue[queued] = spot
                queued += 1
        done += 1
    return places
