"""The rules of the cave. One set of kernels serves the simulator, the textbook and NanoBot."""

import numpy as np

from ..core.jit import inline_kernel, kernel
from ..core.records import Array
from ..core.rng import Rng
from .sensors.notes import note_arrow, note_field
from .state import (
    HAZARDS,
    Action,
    Game,
    Note,
    Percept,
    Player,
    Thing,
    ahead,
    is_home,
    is_inside,
    remove,
    things_beside,
)

TURNS = 1 << Action.TURN_LEFT | 1 << Action.TURN_RIGHT
ALWAYS_ALLOWED = 1 << Action.MOVE | TURNS
QUARTERS_LEFT = np.array([0, +1, -1, 0, 0, 0])  # by `Action`


@inline_kernel
def take_turn(game: Game, seat: int, rng: Rng) -> None:
    """Turns go round in seat order, one action each. A refused action uses up the turn."""
    player = game.players[seat]
    player.has_moved = True
    player.actions_taken += 1
    player.outcome = prowl(game, player) if player.is_wumpus else hunt(game, seat)


@inline_kernel
def close_round(game: Game, rng: Rng) -> None:
    """Hunters note any scent that others have changed under their noses."""
    for seat in range(len(game.players)):
        player = game.players[seat]
        player.has_moved = False
        if player.has_news and player.is_playing:
            note_field(game, seat)


@kernel
def spread_scents(game: Game) -> None:
    """After a change to the cave, each hunter senses its field anew."""
    for seat in range(game.rules.hunters):
        hunter = game.players[seat]
        if hunter.is_playing:
            hunter.scents, hunter.has_news = scents(game, hunter), True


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


@inline_kernel
def allowed_actions(game: Game, hunter: Player) -> int:
    """A bit for each action that would not be answered with `notAllowed`."""
    return (
        ALWAYS_ALLOWED
        | int(hunter.has_arrow) << Action.SHOOT.value
        | int(is_on_gold(hunter)) << Action.PICK_UP_GOLD.value
        | int(may_leave(game, hunter)) << Action.LEAVE.value
    )


@inline_kernel
def hunt(game: Game, seat: int) -> Percept:
    """Turns and refusals, the commonest actions, share one path."""
    hunter = game.players[seat]
    chosen = 1 << hunter.action
    hunter.heading = (hunter.heading + QUARTERS_LEFT[hunter.action]) % 4
    if not chosen & allowed_actions(game, hunter) & ~TURNS:
        return Percept.NOTHING if chosen & TURNS else Percept.NOT_ALLOWED
    if hunter.action == Action.MOVE:
        return move(game, seat)
    if hunter.action == Action.SHOOT:
        return shoot(game, seat)
    if hunter.action == Action.PICK_UP_GOLD:
        return pick_up_gold(game, hunter)
    return leave(game, hunter)


@inline_kernel
def move(game: Game, seat: int) -> Percept:
    """The edge and other hunters block the way. A trap or a wumpus kills."""
    hunter = game.players[seat]
    row, col = ahead(hunter.row, hunter.col, hunter.heading)
    if not is_inside(game.cave, row, col):
        return Percept.BUMP
    if game.fields[row, col] & Thing.HUNTER:
        return Percept.OTHER_AGENT
    relocate(game.fields, hunter, row, col)
    if game.fields[row, col] & HAZARDS:
        return die(game, hunter)
    hunter.scents = scents(game, hunter)
    note_field(game, seat)
    return Percept.NOTHING


@kernel
def shoot(game: Game, seat: int) -> Percept:
    """The arrow flies to the edge, kills every wumpus on its way, and harms no hunter."""
    hunter = game.players[seat]
    hunter.has_arrow, hunter.has_shot = False, True
    heard = Percept.SILENCE
    row, col = ahead(hunter.row, hunter.col, hunter.heading)
    while is_inside(game.cave, row, col):
        note_arrow(game, seat, row, col)
        if game.fields[row, col] & Thing.WUMPUS:
            kill_at(game, row, col)
            remove(game.fields, row, col, Thing.WUMPUS)
            game.fields[row, col] |= Thing.CARCASS
            heard = Percept.SCREAM
        row, col = ahead(row, col, hunter.heading)
    spread_scents(game)
    return heard


@kernel
def is_on_gold(hunter: Player) -> bool:
    return hunter.scents & Note.SHINY != 0


@inline_kernel
def pick_up_gold(game: Game, hunter: Player) -> Percept:
    """Except in the textbook the gold stays, so that every hunter can take some."""
    hunter.has_gold = True
    if not game.rules.gold_stays:
        remove(game.fields, hunter.row, hunter.col, Thing.GOLD)
        spread_scents(game)
    return Percept.GOLD_FOUND


@inline_kernel
def may_leave(game: Game, hunter: Player) -> bool:
    """The way out is the hunter's own start field. Except in the textbook, it takes gold."""
    return is_home(hunter) & (hunter.has_gold | game.rules.may_leave_without_gold)


@inline_kernel
def leave(game: Game, hunter: Player) -> Percept:
    take_off_the_board(game, hunter)
    return Percept.EXITED


@inline_kernel
def prowl(game: Game, wumpus: Player) -> Percept:
    """A wumpus's action is a heading to step in. Traps do not harm it."""
    if wumpus.action >= 4:
        return Percept.NOT_ALLOWED
    row, col = ahead(wumpus.row, wumpus.col, wumpus.action)
    if not is_inside(game.cave, row, col):
        return Percept.BUMP
    if game.fields[row, col] & Thing.WUMPUS:
        return Percept.OTHER_AGENT
    finds_hunter = game.fields[row, col] & Thing.HUNTER != 0
    if finds_hunter:
        kill_at(game, row, col)
        wumpus.kills += 1
    relocate(game.fields, wumpus, row, col)
    spread_scents(game)
    return Percept.KILLED_AGENT if finds_hunter else Percept.NOTHING


@kernel
def kill_at(game: Game, row: int, col: int) -> None:
    for player in game.players:
        if player.is_playing and player.row == row and player.col == col:
            player.outcome = die(game, player)


@inline_kernel
def die(game: Game, player: Player) -> Percept:
    player.is_dead = True
    take_off_the_board(game, player)
    return Percept.DEAD


@inline_kernel
def take_off_the_board(game: Game, player: Player) -> None:
    player.is_playing, player.scents = False, 0
    remove(game.fields, player.row, player.col, piece_of(player))
    if not player.is_wumpus:
        game.cave.hunters_left -= 1


@kernel
def relocate(fields: Array, player: Player, row: int, col: int) -> None:
    remove(fields, player.row, player.col, piece_of(player))
    fields[row, col] |= piece_of(player)
    player.row, player.col = row, col


@kernel
def piece_of(player: Player) -> Thing:
    return Thing.WUMPUS if player.is_wumpus else Thing.HUNTER
