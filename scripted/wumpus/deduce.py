"""NanoBot's three deductions, and what it learns from standing somewhere or from a shot."""

from ...envs.core.jit import kernel
from .memory import (
    GOLD,
    NOWHERE,
    THINGS,
    TRAP,
    WUMPUS,
    Memory,
    Reason,
    cell_count,
    neighbours,
    rule_out,
)


@kernel
def learn_field(memory: Memory, scents: int, is_shiny: bool) -> None:
    """Take in the scents of the field that it stands on."""
    status, priors = memory.status, memory.priors
    belief = memory.beliefs[status.here]
    if scents and not belief.is_listed:
        belief.is_listed = True
        memory.clues[status.clue_count] = status.here
        status.clue_count += 1
    belief.is_stale = priors.wumpuses_move and not belief.is_visited and scents & WUMPUS != 0
    belief.is_visited = True
    belief.scents = belief.clues = scents
    if priors.dead_wumpus_stinks and may_lie_dead_beside(memory, status.here):
        belief.clues &= TRAP | GOLD
    for thing in THINGS:
        if not (thing == GOLD and is_shiny):
            rule_out(belief, thing, Reason.VISITED)
    for thing in THINGS:
        if thing == GOLD and not priors.gold_glitters:
            continue
        if not scents & thing:
            no_scent_no_source(memory, thing)
        elif belief.clues & thing and is_unique(memory, thing):
            only_one_so_it_is_near(memory, thing)
    conclude(memory)


@kernel
def no_scent_no_source(memory: Memory, thing: int) -> None:
    """Deduction 1: a thing whose scent is absent is in none of the neighbours."""
    for cell in neighbours(memory.status, memory.status.here):
        rule_out(memory.beliefs[cell], thing, Reason.NO_SCENT)


@kernel
def only_one_so_it_is_near(memory: Memory, thing: int) -> None:
    """Deduction 2: the only gold or wumpus is in no field but the neighbours of its scent."""
    near = neighbours(memory.status, memory.status.here)
    for cell in range(cell_count(memory.status)):
        if cell not in near:
            rule_out(memory.beliefs[cell], thing, Reason.SCENT_ELSEWHERE)


@kernel
def last_neighbour_is_the_source(memory: Memory, clue: int, thing: int) -> bool:
    """Deduction 3: if all neighbours of a scent but one are ruled out, that one holds it."""
    source, candidates = NOWHERE, 0
    for cell in neighbours(memory.status, clue):
        if memory.beliefs[cell].maybe & thing:
            source, candidates = cell, candidates + 1
    is_new = candidates == 1 and not memory.beliefs[source].sure & thing
    if is_new:
        pin_down(memory, source, thing)
    return is_new


@kernel
def conclude(memory: Memory) -> None:
    """Repeat deduction 3 until nothing changes. The other two use no earlier conclusions."""
    has_changed = True
    while has_changed:
        has_changed = False
        for clue in memory.clues[: memory.status.clue_count]:
            for thing in THINGS:
                may_have_moved = thing == WUMPUS and memory.priors.wumpuses_move
                if memory.beliefs[clue].clues & thing and not may_have_moved:
                    has_changed |= last_neighbour_is_the_source(memory, clue, thing)


@kernel
def pin_down(memory: Memory, cell: int, thing: int) -> None:
    """Note that a thing is certainly on a field."""
    belief = memory.beliefs[cell]
    belief.sure |= thing
    if thing == GOLD:
        memory.status.gold = cell
    for other in THINGS:
        if other != thing and memory.priors.one_thing_a_field:
            rule_out(belief, other, Reason.FIELD_TAKEN)


@kernel
def is_unique(memory: Memory, thing: int) -> bool:
    """Whether deduction 2 applies: there is one of the thing, and nothing moves."""
    if memory.priors.wumpuses_move:
        return False
    return thing == GOLD or (thing == WUMPUS and memory.priors.wumpuses == 1)


@kernel
def learn_shot(memory: Memory, has_hit: bool) -> None:
    """Rule out wumpuses along the arrow's path. After a scream, doubt any stench beside it."""
    status, beliefs = memory.status, memory.beliefs
    victim, candidates = NOWHERE, 0
    cell = neighbours(status, status.here)[status.heading]
    beliefs[cell].was_shot_at = True
    while not beliefs[cell].is_wall:
        if rule_out(beliefs[cell], WUMPUS, Reason.ARROW) and has_hit:
            victim, candidates = cell, candidates + 1
            beliefs[cell].may_hold_carcass = True
            doubt_stench_beside(memory, cell)
        if memory.priors.arrow_is_short:
            break
        cell = neighbours(status, cell)[status.heading]
    if candidates == 1 and memory.priors.one_thing_a_field:
        rule_out(beliefs[victim], TRAP, Reason.FIELD_TAKEN)
        rule_out(beliefs[victim], GOLD, Reason.FIELD_TAKEN)
    if has_hit and status.wumpuses == 1:
        for cell in range(cell_count(status)):
            rule_out(beliefs[cell], WUMPUS, Reason.NONE_LEFT)
    if has_hit and status.wumpuses > 0:
        status.wumpuses -= 1  # at the least
    conclude(memory)


@kernel
def doubt_stench_beside(memory: Memory, carcass: int) -> None:
    """Stop using a stench as a clue where it may have come from a wumpus that is now dead."""
    for cell in neighbours(memory.status, carcass):
        belief = memory.beliefs[cell]
        if belief.clues & WUMPUS:
            belief.clues &= TRAP | GOLD
            belief.is_stale = not memory.priors.dead_wumpus_stinks


@kernel
def may_lie_dead_beside(memory: Memory, centre: int) -> bool:
    for cell in neighbours(memory.status, centre):
        if memory.beliefs[cell].may_hold_carcass:
            return True
    return False
