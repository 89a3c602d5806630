"""NanoBot's three deductions, and what it learns from standing somewhere or from a shot."""

from ...envs.core.jit import kernel
from .memory import (
    GOLD,
    NOWHERE,
    THINGS,
    TRAP,
    WUMPUS,
    Mind,
    Reason,
    neighbours,
    rule_out,
    spot_count,
)


@kernel
def learn_field(mind: Mind, scents: int, is_shiny: bool) -> None:
    """Take in the scents of the field that it stands on."""
    brain, lore = mind.brain, mind.lore
    field = mind.beliefs[brain.here]
    if scents and not field.is_listed:
        field.is_listed = True
        mind.clues[brain.clue_count] = brain.here
        brain.clue_count += 1
    field.is_stale = lore.wumpuses_move and not field.is_visited and scents & WUMPUS != 0
    field.is_visited = True
    field.scents = field.clues = scents
    if lore.dead_wumpus_stinks and may_lie_dead_beside(mind, brain.here):
        field.clues &= TRAP | GOLD
    for thing in THINGS:
        if not (thing == GOLD and is_shiny):
            rule_out(field, thing, Reason.VISITED)
    for thing in THINGS:
        if thing == GOLD and not lore.gold_glitters:
            continue
        if not scents & thing:
            no_scent_no_source(mind, thing)
        elif field.clues & thing and is_unique(mind, thing):
            only_one_so_it_is_near(mind, thing)
    conclude(mind)


@kernel
def no_scent_no_source(mind: Mind, thing: int) -> None:
    """Deduction 1: a thing whose scent is absent is in none of the neighbours."""
    for spot in neighbours(mind.brain, mind.brain.here):
        rule_out(mind.beliefs[spot], thing, Reason.NO_SCENT)


@kernel
def only_one_so_it_is_near(mind: Mind, thing: int) -> None:
    """Deduction 2: the only gold or wumpus is in no field but the neighbours of its scent."""
    near = neighbours(mind.brain, mind.brain.here)
    for spot in range(spot_count(mind.brain)):
        if spot not in near:
            rule_out(mind.beliefs[spot], thing, Reason.SCENT_ELSEWHERE)


@kernel
def last_neighbour_is_the_source(mind: Mind, clue: int, thing: int) -> bool:
    """Deduction 3: if all neighbours of a scent but one are ruled out, that one holds it."""
    source, candidates = NOWHERE, 0
    for spot in neighbours(mind.brain, clue):
        if mind.beliefs[spot].maybe & thing:
            source, candidates = spot, candidates + 1
    is_news = candidates == 1 and not mind.beliefs[source].sure & thing
    if is_news:
        pin_down(mind, source, thing)
    return is_news


@kernel
def conclude(mind: Mind) -> None:
    """Repeat until nothing changes. Only deduction 3 feeds on earlier conclusions."""
    has_changed = True
    while has_changed:
        has_changed = False
        for clue in mind.clues[: mind.brain.clue_count]:
            for thing in THINGS:
                is_fleeting = thing == WUMPUS and mind.lore.wumpuses_move
                if mind.beliefs[clue].clues & thing and not is_fleeting:
                    has_changed |= last_neighbour_is_the_source(mind, clue, thing)


@kernel
def pin_down(mind: Mind, spot: int, thing: int) -> None:
    field = mind.beliefs[spot]
    field.sure |= thing
    if thing == GOLD:
        mind.brain.gold = spot
    for other in THINGS:
        if other != thing and mind.lore.one_thing_a_field:
            rule_out(field, other, Reason.FIELD_TAKEN)


@kernel
def is_unique(mind: Mind, thing: int) -> bool:
    if mind.lore.wumpuses_move:
        return False
    return thing == GOLD or (thing == WUMPUS and mind.lore.wumpuses == 1)


@kernel
def learn_shot(mind: Mind, has_hit: bool) -> None:
    """No wumpus lives where the arrow flew. After a scream, stench beside it proves nothing."""
    brain, beliefs = mind.brain, mind.beliefs
    victim, candidates = NOWHERE, 0
    spot = neighbours(brain, brain.here)[brain.heading]
    beliefs[spot].was_shot_at = True
    while not beliefs[spot].is_wall:
        if rule_out(beliefs[spot], WUMPUS, Reason.ARROW) and has_hit:
            victim, candidates = spot, candidates + 1
            beliefs[spot].may_hold_carcass = True
            doubt_stench_beside(mind, spot)
        spot = neighbours(brain, spot)[brain.heading]
    if candidates == 1 and mind.lore.one_thing_a_field:
        rule_out(beliefs[victim], TRAP, Reason.FIELD_TAKEN)
        rule_out(beliefs[victim], GOLD, Reason.FIELD_TAKEN)
    if has_hit and brain.wumpuses == 1:
        for spot in range(spot_count(brain)):
            rule_out(beliefs[spot], WUMPUS, Reason.NONE_LEFT)
    if has_hit and brain.wumpuses > 0:
        brain.wumpuses -= 1  # at the least
    conclude(mind)


@kernel
def doubt_stench_beside(mind: Mind, carcass: int) -> None:
    for spot in neighbours(mind.brain, carcass):
        field = mind.beliefs[spot]
        if field.clues & WUMPUS:
            field.clues &= TRAP | GOLD
            field.is_stale = not mind.lore.dead_wumpus_stinks


@kernel
def may_lie_dead_beside(mind: Mind, centre: int) -> bool:
    for spot in neighbours(mind.brain, centre):
        if mind.beliefs[spot].may_hold_carcass:
            return True
    return False
