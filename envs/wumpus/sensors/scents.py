"""What a hunter senses where it stands: draught, stench, glitter and shine."""

from ...core.jit import inline_kernel, kernel
from ..geometry.grid import things_beside
from ..state import Game, Note, Player, Thing


@inline_kernel
def scents(game: Game, hunter: Player) -> int:
    """Draught, stench and glitter come from the four neighbours; shine from the field itself."""
    rules = game.rules
    beside = things_beside(game.cave, game.fields, hunter.row, hunter.col)
    sensed = 0
    if beside & Thing.TRAP:
        sensed |= Note.DRAFTY
    if beside & Thing.WUMPUS or (rules.dead_wumpus_stinks and beside & Thing.CARCASS):
        sensed |= Note.STINKY
    if rules.gold_glitters and beside & Thing.GOLD:
        sensed |= Note.GLITTER
    if game.fields[hunter.row, hunter.col] & Thing.GOLD:
        sensed |= Note.SHINY
    return sensed


@kernel
def update_scents(game: Game) -> None:
    """Let each hunter sense its field again, after a change to the cave."""
    for seat in range(game.rules.hunters):
        hunter = game.players[seat]
        if hunter.is_playing:
            hunter.scents, hunter.has_unnoted_scents = scents(game, hunter), True
