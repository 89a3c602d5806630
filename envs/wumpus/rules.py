"""The rules of the cave. One set of kernels serves the simulator, the textbook and NanoBot."""

import numpy as np

from ..core.jit import inline_kernel, kernel
from ..core.records import Array
from ..core.rng import Rng
from .geometry.grid import LEFT, RIGHT, STRAIGHT, ahead, is_inside, turned
from .sensors.notes import note_arrow, note_field
from .sensors.scents import scents, update_scents
from .state import HAZARDS, Action, Game, Heading, Note, Percept, Player, Rules, Thing, remove

TURNS = {Action.TURN_LEFT: LEFT, Action.TURN_RIGHT: RIGHT}
TURN_BY_ACTION = np.array([TURNS.get(action, STRAIGHT) for action in Action])


@inline_kernel
def take_turn(game: Game, seat: int, rng: Rng) -> None:
    """Carry out one seat's action. A refused action uses up the turn too."""
    player = game.players[seat]
    player.has_moved = True
    player.actions_taken += 1
    if player.is_wumpus:
        player.outcome = move_wumpus(game, player)
    else:
        player.outcome = play_hunter(game, seat)


@inline_kernel
def end_round(game: Game, rng: Rng) -> None:
    """Every seat has had its turn. Hunters note the scents that have changed meanwhile."""
    for seat in range(len(game.players)):
        player = game.players[seat]
        player.has_moved = False
        if player.has_unnoted_scents and player.is_playing:
            note_field(game, seat)


@inline_kernel
def play_hunter(game: Game, seat: int) -> Percept:
    """Carry out a hunter's action, and return the answer to it.

    The rarest cases are tested first, which measurably helps the CPU to predict the branches.
    """
    hunter = game.players[seat]
    if hunter.has_arrow and hunter.action == Action.SHOOT:
        return shoot(game, seat)
    if is_on_gold(hunter) and hunter.action == Action.PICK_UP_GOLD:
        return pick_up_gold(game, hunter)
    if may_leave(game.rules, hunter) and hunter.action == Action.LEAVE:
        return leave(game, hunter)
    if hunter.action == Action.MOVE:
        return move_hunter(game, seat)
    return turn_or_refuse(hunter)


@inline_kernel
def turn_or_refuse(hunter: Player) -> Percept:
    """A turn is always possible. Any other action that gets this far is not."""
    turn = TURN_BY_ACTION[hunter.action]
    hunter.heading = turned(hunter.heading, turn)
    return Percept.NOT_ALLOWED if turn == STRAIGHT else Percept.NOTHING


@kernel
def is_on_gold(hunter: Player) -> bool:
    return hunter.scents & Note.SHINY != 0


@kernel
def is_home(player: Player) -> bool:
    return player.row == player.home_row and player.col == player.home_col


@kernel
def may_leave(rules: Rules, hunter: Player) -> bool:
    """The way out is the hunter's own start field. Except in the textbook, it must carry gold."""
    return may_leave_with(rules, hunter.has_gold) and hunter.is_playing and is_home(hunter)


@kernel
def may_leave_with(rules: Rules, has_gold: bool) -> bool:
    return has_gold or rules.may_leave_without_gold


@inline_kernel
def move_hunter(game: Game, seat: int) -> Percept:
    """Step ahead. The edge and other hunters block the way, and a trap or a wumpus kills."""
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
    """The arrow flies to the edge, kills every wumpus on its way, and harms no hunter.

    NanoBot's arrow reaches only the next field.
    """
    hunter = game.players[seat]
    hunter.has_arrow, hunter.has_shot = False, True
    heard = Percept.SILENCE
    row, col = ahead(hunter.row, hunter.col, hunter.heading)
    while is_inside(game.cave, row, col):
        note_arrow(game, seat, row, col)
        if game.fields[row, col] & Thing.WUMPUS:
            kill_player_at(game, row, col)
            remove(game.fields, row, col, Thing.WUMPUS)
            game.fields[row, col] |= Thing.CARCASS
            heard = Percept.SCREAM
        if game.rules.arrow_is_short:
            break
        row, col = ahead(row, col, hunter.heading)
    update_scents(game)
    return heard


@inline_kernel
def pick_up_gold(game: Game, hunter: Player) -> Percept:
    """Take gold. Except in the textbook some stays, so that every hunter can have its share."""
    hunter.has_gold = True
    if not game.rules.gold_stays:
        remove(game.fields, hunter.row, hunter.col, Thing.GOLD)
        update_scents(game)
    return Percept.GOLD_FOUND


@inline_kernel
def leave(game: Game, hunter: Player) -> Percept:
    take_off_the_board(game, hunter)
    return Percept.EXITED


@inline_kernel
def move_wumpus(game: Game, wumpus: Player) -> Percept:
    """Step in the heading that the action names. It kills a hunter, and traps do not harm it."""
    if not is_heading(wumpus.action):
        return Percept.NOT_ALLOWED
    row, col = ahead(wumpus.row, wumpus.col, wumpus.action)
    if not is_inside(game.cave, row, col):
        return Percept.BUMP
    if game.fields[row, col] & Thing.WUMPUS:
        return Percept.OTHER_AGENT
    outcome = Percept.NOTHING
    if game.fields[row, col] & Thing.HUNTER:
        kill_player_at(game, row, col)
        wumpus.kills += 1
        outcome = Percept.KILLED_AGENT
    relocate(game.fields, wumpus, row, col)
    update_scents(game)
    return outcome


@kernel
def is_heading(action: int) -> bool:
    return action <= Heading.RIGHT


@kernel
def kill_player_at(game: Game, row: int, col: int) -> None:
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
