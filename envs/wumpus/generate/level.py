"""Making an episode's level: at random, or from a stage."""

from ...core import search
from ...core.jit import kernel
from ...core.records import Array
from ...core.rng import Rng, below, uniform
from ..geometry.grid import ahead, is_inside, things_beside
from ..sensors.notes import clear_notes, note_field
from ..sensors.scents import scents
from ..state import BY_CHANCE, HAZARDS, Cave, Game, Heading, Percept, Player, Rules, Thing, remove
from .deduction import calls_for_deduction, lay_out_corner

# The sizes that the simulator's Random button draws from.
SMALLEST_RANDOM, LARGEST_RANDOM = 4, 24
RANDOM_ATTEMPTS = 100
NO_START = HAZARDS | Thing.GOLD | Thing.HUNTER | Thing.RESERVED  # no hunter starts on these
NO_FIELD = -1


@kernel
def new_game(game: Game, rng: Rng) -> None:
    """Set up the cave and the players for a new episode."""
    rules, cave = game.rules, game.cave
    cave.height, cave.width, cave.has_arrow = rules.height, rules.width, rules.has_arrow
    cave.hunters_left = rules.hunters
    if rules.is_staged:
        copy_stage(game)
        spawn_hunters(game, rng)
    else:
        generate(game, rng)
    assign_wumpuses(game, rng)
    for seat in range(len(game.players)):
        start_sensing(game, seat)


@kernel
def start_sensing(game: Game, seat: int) -> None:
    """Give a player empty notes. A hunter senses its start field at once."""
    player = game.players[seat]
    clear_notes(game, seat)
    if not player.is_wumpus:
        player.scents = scents(game, player)
        note_field(game, seat)


@kernel
def generate(game: Game, rng: Rng) -> None:
    """Draw caves until one has room for the gold and the hunters, and is as the options ask.

    The last attempt cannot fail: it starts the hunters in a corner, with its neighbours kept clear.
    """
    rules, cave = game.rules, game.cave
    traps, wumpuses = rules.traps, rules.wumpuses
    if rules.is_randomized:
        size = SMALLEST_RANDOM + below(rng, LARGEST_RANDOM - SMALLEST_RANDOM + 1)
        cave.height = cave.width = size
        cave.has_arrow = size % 2 == 0
        traps = 1 + below(rng, size * size // 4)
        wumpuses = max(1 + below(rng, size), rules.wumpus_players)
    for attempt in range(RANDOM_ATTEMPTS + 1):
        is_last = attempt == RANDOM_ATTEMPTS
        game.fields.fill(0)
        for player in game.players:
            player.is_playing = False
        if rules.starts_in_corner or is_last:
            start_in_corner(game, is_last or not rules.things_overlap)
        is_laid_out = is_last and rules.needs_deduction
        if is_laid_out:
            lay_out_corner(game)
            traps, wumpuses = max(traps - 1, BY_CHANCE), wumpuses - 1
        scatter_hazards(rules, cave, game.fields, traps, wumpuses, rng)
        is_whole = is_laid_out or (place_gold(game, is_last, rng) and spawn_hunters(game, rng))
        if is_whole and (not rules.needs_deduction or calls_for_deduction(game)):
            return


@kernel
def corner_start(cave: Cave, index: int) -> tuple[int, int]:
    """The start of the hunter with this index, counting by diagonals from the bottom left.

    Starts in this order have the fewest neighbours, so they leave the most room for hazards.
    """
    for diagonal in range(cave.height + cave.width - 1):
        for col in range(max(0, diagonal - cave.height + 1), min(diagonal + 1, cave.width)):
            if index == 0:
                return cave.height - 1 - (diagonal - col), col
            index -= 1
    return 0, cave.width - 1


@kernel
def start_in_corner(game: Game, keeps_clear: bool) -> None:
    """Start all hunters at the bottom left. `keeps_clear` keeps hazards from beside them."""
    for seat in range(game.rules.hunters):
        row, col = corner_start(game.cave, seat)
        start_hunter(game, seat, row, col)
        for heading in range(4):
            next_row, next_col = ahead(row, col, heading)
            if keeps_clear and is_inside(game.cave, next_row, next_col):
                game.fields[next_row, next_col] |= Thing.RESERVED


@kernel
def scatter_hazards(
    rules: Rules, cave: Cave, fields: Array, traps: int, wumpuses: int, rng: Rng
) -> None:
    """Place the wumpuses, and then the traps, which might otherwise leave them no room."""
    kept_clear = Thing.HUNTER | Thing.RESERVED
    for _ in range(wumpuses):
        row, col = random_field(cave, fields, kept_clear | Thing.WUMPUS, 0, rng)
        fields[row, col] |= Thing.WUMPUS
    taken = kept_clear | (Thing.TRAP.value if rules.things_overlap else HAZARDS)
    for _ in range(traps):
        row, col = random_field(cave, fields, taken, 0, rng)
        fields[row, col] |= Thing.TRAP
    if traps == BY_CHANCE:
        for row in range(cave.height):
            for col in range(cave.width):
                if not fields[row, col] & taken and uniform(rng) < rules.trap_probability:
                    fields[row, col] |= Thing.TRAP


@kernel
def place_gold(game: Game, must_succeed: bool, rng: Rng) -> bool:
    """Put the gold down, and mark the fields from which it can be reached."""
    rules, cave, fields = game.rules, game.cave, game.fields
    wanted = 0
    if must_succeed and rules.is_solvable:
        mark_reachable(cave, fields, game.queue, game.players[0].row, game.players[0].col)
        wanted = Thing.REACHED.value
    taken = Thing.HUNTER | (0 if rules.things_overlap else HAZARDS)
    row, col = random_field(cave, fields, taken, wanted, rng)
    if row == NO_FIELD:
        return False
    fields[row, col] |= Thing.GOLD
    if rules.is_solvable:
        mark_reachable(cave, fields, game.queue, row, col)
    return True


@kernel
def random_field(
    cave: Cave, fields: Array, unwanted: int, wanted: int, rng: Rng
) -> tuple[int, int]:
    """Draw a field with all the wanted things and no unwanted one, or else give `NO_FIELD`."""
    area = cave.height * cave.width
    misses = 0
    # Drawing blindly is quick. Only after many misses is it worth checking that any field suits.
    while misses != area or has_field(cave, fields, unwanted, wanted):
        row, col = below(rng, cave.height), below(rng, cave.width)
        if suits(fields[row, col], unwanted, wanted):
            return row, col
        misses += 1
    return NO_FIELD, NO_FIELD


@kernel
def has_field(cave: Cave, fields: Array, unwanted: int, wanted: int) -> bool:
    for row in range(cave.height):
        for col in range(cave.width):
            if suits(fields[row, col], unwanted, wanted):
                return True
    return False


@kernel
def suits(things: int, unwanted: int, wanted: int) -> bool:
    return things & wanted == wanted and not things & unwanted


@kernel
def mark_reachable(cave: Cave, fields: Array, queue: Array, row: int, col: int) -> None:
    """Mark as `REACHED` every field that a path free of hazards joins to this one."""
    search.clear(queue)
    reach_if_safe(fields, queue, row, col)
    while not search.is_empty(queue):
        row, col = search.row_and_column(search.pop(queue))
        for heading in range(4):
            next_row, next_col = ahead(row, col, heading)
            if is_inside(cave, next_row, next_col):
                reach_if_safe(fields, queue, next_row, next_col)


@kernel
def reach_if_safe(fields: Array, queue: Array, row: int, col: int) -> None:
    if not fields[row, col] & (Thing.REACHED | HAZARDS):
        fields[row, col] |= Thing.REACHED
        search.push(queue, search.cell(row, col))


@kernel
def spawn_hunters(game: Game, rng: Rng) -> bool:
    """Give a start to each hunter that has none. Fail if one has no way to the gold."""
    rules = game.rules
    wanted = Thing.REACHED.value if rules.is_solvable else 0
    for seat in range(rules.hunters):
        hunter = game.players[seat]
        if not hunter.is_playing:
            if not spawn_hunter(game, seat, wanted, rng):
                return False
        elif not rules.is_staged and not suits(game.fields[hunter.row, hunter.col], 0, wanted):
            return False
    return True


@kernel
def spawn_hunter(game: Game, seat: int, wanted: int, rng: Rng) -> bool:
    """Start a hunter on a free field with no draught or stench. Return whether there is one."""
    while True:
        row, col = random_field(game.cave, game.fields, NO_START, wanted, rng)
        if row == NO_FIELD:
            return False
        if not things_beside(game.cave, game.fields, row, col) & HAZARDS:
            start_hunter(game, seat, row, col)
            return True
        game.fields[row, col] |= Thing.RESERVED  # so that it is not drawn again


@kernel
def start_hunter(game: Game, seat: int, row: int, col: int) -> None:
    hunter = game.players[seat]
    start_player(hunter, row, col)
    hunter.heading = Heading.RIGHT if game.rules.starts_facing_right else Heading.UP
    hunter.has_arrow = game.cave.has_arrow
    game.fields[row, col] |= Thing.HUNTER


@kernel
def start_player(player: Player, row: int, col: int) -> None:
    """Put a player on its start field, with nothing done and nothing in hand."""
    player.row = player.home_row = row
    player.col = player.home_col = col
    player.heading, player.outcome = Heading.UP, Percept.NOTHING
    player.is_playing = True
    player.is_wumpus = player.is_dead = player.has_moved = player.has_unnoted_scents = False
    player.has_arrow = player.has_gold = player.has_shot = False
    player.scents = 0
    player.leads_home[:] = False
    player.action = player.kills = player.fields_found = player.actions_taken = 0


@kernel
def assign_wumpuses(game: Game, rng: Rng) -> None:
    """Give each wumpus seat one of the cave's wumpuses, at random. The others stand still."""
    for seat in range(game.rules.hunters, len(game.players)):
        row, col = random_field(game.cave, game.fields, 0, Thing.WUMPUS.value, rng)
        start_player(game.players[seat], row, col)
        game.players[seat].is_wumpus = True
        remove(game.fields, row, col, Thing.WUMPUS)  # so that it is not drawn twice
    for wumpus in game.players[game.rules.hunters :]:
        game.fields[wumpus.row, wumpus.col] |= Thing.WUMPUS


@kernel
def copy_stage(game: Game) -> None:
    for row in range(game.cave.height):
        for col in range(game.cave.width):
            game.fields[row, col] = game.staged_fields[row, col]
    for seat in range(game.rules.hunters):
        game.players[seat] = game.staged_hunters[seat]
