"""Laying out a new cave: at random, or from a stage."""

from ...core.jit import kernel
from ...core.records import Array
from ...core.rng import Rng, below, uniform
from ..rules import close_round, spread_scents
from ..sensors.notes import open_notebook
from ..state import (
    HAZARDS,
    Cave,
    Game,
    Heading,
    Percept,
    Player,
    Rules,
    Thing,
    ahead,
    is_inside,
    neighbour,
    remove,
    things_beside,
)

# The sizes that the simulator's Random button draws from.
SMALLEST_RANDOM, LARGEST_RANDOM = 4, 24
FAIR_ATTEMPTS = 100
NO_START = HAZARDS | Thing.GOLD | Thing.HUNTER | Thing.RESERVED


@kernel
def new_game(game: Game, rng: Rng) -> None:
    rules, cave = game.rules, game.cave
    cave.height, cave.width, cave.has_arrow = rules.height, rules.width, rules.has_arrow
    cave.hunters_left = rules.hunters
    if rules.is_staged:
        copy_stage(game)
        spawn_hunters(game, rng)
    else:
        generate(game, rng)
    seat_wumpuses(game, rng)
    for seat in range(len(game.players)):
        open_notebook(game, seat)
    spread_scents(game)
    close_round(game, rng)


@kernel
def generate(game: Game, rng: Rng) -> None:
    """Draw caves until one suits. If they are too crowded for that, build one that must."""
    rules, cave = game.rules, game.cave
    traps, wumpuses = rules.traps, rules.wumpuses
    if rules.is_randomized:
        size = SMALLEST_RANDOM + below(rng, LARGEST_RANDOM - SMALLEST_RANDOM + 1)
        cave.height = cave.width = size
        cave.has_arrow = size % 2 == 0
        traps = 1 + below(rng, size * size // 4)
        wumpuses = max(1 + below(rng, size), rules.wumpus_players)
    for attempt in range(FAIR_ATTEMPTS + 1):
        is_last = attempt == FAIR_ATTEMPTS
        game.fields.fill(0)
        for player in game.players:
            player.is_playing = False
        if rules.starts_in_corner or is_last:
            start_in_corner(game, is_last or not rules.things_overlap)
        scatter_hazards(rules, cave, game.fields, traps, wumpuses, rng)
        if place_gold(game, is_last, rng) and spawn_hunters(game, rng):
            return


@kernel
def corner_place(cave: Cave, index: int) -> tuple[int, int]:
    """List the fields by diagonals from the bottom left. No order has fewer neighbours."""
    for diagonal in range(cave.height + cave.width - 1):
        for col in range(max(0, diagonal - cave.height + 1), min(diagonal + 1, cave.width)):
            if index == 0:
                return cave.height - 1 - (diagonal - col), col
            index -= 1
    return 0, cave.width - 1


@kernel
def start_in_corner(game: Game, keeps_clear: bool) -> None:
    for seat in range(game.rules.hunters):
        row, col = corner_place(game.cave, seat)
        enter_hunter(game, seat, row, col)
        for heading in range(4 if keeps_clear else 0):
            next_row, next_col = ahead(row, col, heading)
            if is_inside(game.cave, next_row, next_col):
                game.fields[next_row, next_col] |= Thing.RESERVED


@kernel
def scatter_hazards(
    rules: Rules, cave: Cave, fields: Array, traps: int, wumpuses: int, rng: Rng
) -> None:
    """Wumpuses go first, since traps that come by chance might leave no room for them."""
    kept_clear = Thing.HUNTER | Thing.RESERVED
    for _ in range(wumpuses):
        row, col = draw_field(cave, fields, kept_clear | Thing.WUMPUS, 0, rng)
        fields[row, col] |= Thing.WUMPUS
    taken = kept_clear | (Thing.TRAP.value if rules.things_overlap else HAZARDS)
    for _ in range(traps):
        row, col = draw_field(cave, fields, taken, 0, rng)
        fields[row, col] |= Thing.TRAP
    if traps < 0:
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
        flood(cave, fields, game.queue, game.players[0].row, game.players[0].col)
        wanted = Thing.REACHED.value
    taken = Thing.HUNTER | (0 if rules.things_overlap else HAZARDS)
    row, col = draw_field(cave, fields, taken, wanted, rng)
    if row < 0:
        return False
    fields[row, col] |= Thing.GOLD
    if rules.is_solvable:
        flood(cave, fields, game.queue, row, col)
    return True


@kernel
def draw_field(cave: Cave, fields: Array, unwanted: int, wanted: int, rng: Rng) -> tuple[int, int]:
    """Draw a field with all the wanted things and no unwanted one; (-1, -1) if there is none."""
    area = cave.height * cave.width
    misses = 0
    while misses != area or has_field(cave, fields, unwanted, wanted):
        row, col = below(rng, cave.height), below(rng, cave.width)
        if fields[row, col] & (unwanted | wanted) == wanted:
            return row, col
        misses += 1
    return -1, -1


@kernel
def has_field(cave: Cave, fields: Array, unwanted: int, wanted: int) -> bool:
    for row in range(cave.height):
        for col in range(cave.width):
            if fields[row, col] & (unwanted | wanted) == wanted:
                return True
    return False


@kernel
def flood(cave: Cave, fields: Array, queue: Array, row: int, col: int) -> None:
    """Mark every field that a path free of hazards joins to this one."""
    if fields[row, col] & (HAZARDS | Thing.REACHED):
        return
    fields[row, col] |= Thing.REACHED
    queue[0] = row << 8 | col
    done, queued = 0, 1
    while done < queued:
        row, col = queue[done] >> 8, queue[done] & 0xFF
        for heading in range(4):
            beside = neighbour(cave, row, col, heading)
            is_new = not fields[beside] & (HAZARDS | Thing.REACHED)
            fields[beside] |= Thing.REACHED.value * is_new
            queue[queued] = beside[0] << 8 | beside[1]
            queued += is_new
        done += 1


@kernel
def spawn_hunters(game: Game, rng: Rng) -> bool:
    """Give a start to each hunter that has none. Fail if one has no way to the gold."""
    rules, cave, fields = game.rules, game.cave, game.fields
    wanted = Thing.REACHED.value if rules.is_solvable else 0
    for seat in range(rules.hunters):
        hunter = game.players[seat]
        if hunter.is_playing:
            if not rules.is_staged and fields[hunter.row, hunter.col] & wanted != wanted:
                return False
            continue
        while True:
            row, col = draw_field(cave, fields, NO_START, wanted, rng)
            if row < 0:
                return False
            if not things_beside(cave, fields, row, col) & HAZARDS:
                break
            fields[row, col] |= Thing.RESERVED
        enter_hunter(game, seat, row, col)
    return True


@kernel
def enter_hunter(game: Game, seat: int, row: int, col: int) -> None:
    hunter = game.players[seat]
    enter(hunter, row, col)
    hunter.heading = Heading.RIGHT if game.rules.starts_facing_right else Heading.UP
    hunter.has_arrow = game.cave.has_arrow
    game.fields[row, col] |= Thing.HUNTER


@kernel
def enter(player: Player, row: int, col: int) -> None:
    player.row = player.home_row = row
    player.col = player.home_col = col
    player.heading, player.outcome = Heading.UP, Percept.NOTHING
    player.is_playing = True
    player.is_wumpus = player.is_dead = player.has_news = False
    player.has_arrow = player.has_gold = player.has_shot = False
    player.scents = player.ways_home = 0
    player.action = player.kills = player.fields_found = player.actions_taken = 0


@kernel
def seat_wumpuses(game: Game, rng: Rng) -> None:
    """Players take over wumpuses drawn by lot. The others stand still."""
    for seat in range(game.rules.hunters, len(game.players)):
        row, col = draw_field(game.cave, game.fields, 0, Thing.WUMPUS.value, rng)
        enter(game.players[seat], row, col)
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
