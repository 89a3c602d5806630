"""Deduction by counting: a cave has only so many traps and wumpuses, and room for its gold.

It tries the guesses of `risk.py`, but asks only which are possible. So it relies on no odds, and on
no promise that the cave can be won.
"""

from ...envs.core.jit import count_bits, kernel
from .deduce import conclude
from .memory import GOLD, TRAP, WUMPUS, Memory, Reason, cell_count, rule_out
from .risk import (
    MAX_FIELDS,
    TRAPS,
    WUMPUSES,
    bits_at,
    count_unplaced,
    explains_scents,
    gather_suspects,
    includes,
    shares_a_field,
)


@kernel
def rule_out_by_counting(memory: Memory, frontier_size: int) -> bool:
    """Clear frontier fields of the hazards that no possible guess puts there. Say if any were."""
    suspects, has_learned = memory.suspects, False
    count_unplaced(memory)
    gold_fields = 0
    for belief in memory.beliefs[: cell_count(memory.status)]:
        if belief.maybe & GOLD:
            gold_fields += 1
    for cell in memory.frontier[: min(frontier_size, MAX_FIELDS)]:
        gather_suspects(memory, cell)
        impossible = bits_at(suspects, cell)
        is_explained = False
        for guess in range(1 << suspects.count):
            if explains_scents(suspects, guess) and fits_the_cave(memory, guess, gold_fields):
                is_explained = True
                impossible &= ~guess
                if not impossible:
                    break
        for thing, bits in ((TRAP, suspects.trap_bits), (WUMPUS, suspects.wumpus_bits)):
            if is_explained and impossible & bits:
                has_learned |= rule_out(memory.beliefs[cell], thing, Reason.COUNTING)
    conclude(memory)
    return has_learned


@kernel
def fits_the_cave(memory: Memory, guess: int, gold_fields: int) -> bool:
    """Whether a guess needs no more hazards than are left, and leaves each thing a field."""
    suspects = memory.suspects
    if 0 <= suspects.unplaced[TRAPS] < count_bits(guess & suspects.trap_bits):
        return False
    if not memory.priors.one_thing_a_field:
        return True
    if 0 <= suspects.unplaced[WUMPUSES] < count_bits(guess & suspects.wumpus_bits):
        return False
    for index in range(suspects.count):
        if includes(guess, index) and memory.beliefs[suspects.cells[index]].maybe & GOLD:
            gold_fields -= 1
    return gold_fields > 0 and not shares_a_field(suspects, guess)
