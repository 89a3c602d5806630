"""The task of agreeing on the best of four sites.

A site has some of four qualities, and the best has one more than each of the others. A robot
senses only one quality, so no robot can tell which site is best, however long it looks.
"""

from ...core.jit import count_bits, inline_kernel, kernel
from ...core.records import Array, Record, Table
from ...core.rng import Rng, below, uniform
from ..generate.placement import new_swarm
from ..rules.motion import is_stopped
from ..rules.tick import tick
from ..state import NOBODY, TICKS_PER_S, Game, Robot, common, task_state
from .holding import HOLD_TICKS, SUCCESS_REWARD, Hold, has_succeeded, is_held

SITES = QUALITIES = 4
FEWEST_AT_BEST = 2  # qualities; with one, a single robot could find the best site
SITE_LIGHT = 48.0  # site k shines k + 1 times as brightly
QUALITY_LIGHT = 24.0  # added for a robot whose quality the site has


class Settings(Record):
    binding_votes: bool
    site_size: float


class Site(Record):
    x: float
    y: float
    qualities: int  # a bit each


class Counters(Record):
    best_site: int
    largest_group: int  # of robots that stand in one site
    voted_sites: int  # a bit for each site that has a binding vote


@task_state
class DecideGame(Game):
    settings: Settings
    counters: Counters
    hold: Hold
    sites: Table[Site]
    ticks_stood: Array  # seat -> how long it has stood in a site


class Metrics(Record):
    success: bool
    agreement: float
    at_best: float
    time_to_decide: float


@kernel
def quality_sensed_by(role: int) -> int:
    return role % QUALITIES


@kernel
def site_radius(game: DecideGame) -> float:
    return game.settings.site_size * min(game.rules.width, game.rules.height)


@kernel
def reset(game: DecideGame, rng: Rng) -> None:
    new_swarm(common(game), rng, pins_leaders=False)
    counters = game.counters
    game.hold.ticks = game.hold.success_tick = counters.largest_group = counters.voted_sites = 0
    game.ticks_stood.fill(0)
    counters.best_site = below(rng, SITES)
    most = FEWEST_AT_BEST + below(rng, QUALITIES - FEWEST_AT_BEST + 1)
    for index in range(SITES):
        site, radius = game.sites[index], site_radius(game)
        site.x = place_in_half(game.rules.width, index % 2, radius, rng)
        site.y = place_in_half(game.rules.height, index // 2, radius, rng)
        site.qualities = 0
        while count_bits(site.qualities) < (most if index == counters.best_site else most - 1):
            site.qualities |= 1 << below(rng, QUALITIES)
    update_light(game)


@kernel
def place_in_half(side: float, half: int, radius: float, rng: Rng) -> float:
    """Draw one coordinate of a disc that lies wholly within one half of a side."""
    return half * side / 2 + radius + uniform(rng) * (side / 2 - 2 * radius)


@kernel
def step(game: DecideGame, rng: Rng) -> None:
    """Play a tick. Once all have stood in one site for 5 s, the swarm has decided."""
    tick(game, rng)
    update_light(game)
    counters = game.counters
    counters.largest_group, favourite = 0, NOBODY
    for site in range(SITES):
        group = 0
        for robot in game.robots:
            group += int(is_stopped(robot) and site_under(game, robot) == site)
        if group > counters.largest_group:
            counters.largest_group, favourite = group, site
    is_decided = is_held(game.hold, counters.largest_group == len(game.robots))
    if is_decided and favourite == counters.best_site:
        game.hold.success_tick = game.clock.ticks
    if game.settings.binding_votes:
        bind_votes(game)


@inline_kernel
def bind_votes(game: DecideGame) -> None:
    """A robot that has stood in a site for 5 s has voted for it, and cannot move again."""
    for seat in range(len(game.robots)):
        robot = game.robots[seat]
        site = site_under(game, robot) if is_stopped(robot) else NOBODY
        game.ticks_stood[seat] = 0 if site == NOBODY else game.ticks_stood[seat] + 1
        if game.ticks_stood[seat] >= HOLD_TICKS:
            robot.is_pinned = True
            game.counters.voted_sites |= 1 << site


@inline_kernel
def site_under(game: DecideGame, robot: Robot) -> int:
    """Return the site that a robot is in, or `NOBODY`. Each quarter of the floor has one."""
    index = int(2 * robot.x > game.rules.width) + 2 * int(2 * robot.y > game.rules.height)
    dx, dy = robot.x - game.sites[index].x, robot.y - game.sites[index].y
    return index if dx * dx + dy * dy <= site_radius(game) ** 2 else NOBODY


@inline_kernel
def update_light(game: DecideGame) -> None:
    """Show each robot which site it is in, and whether that has the quality which it senses."""
    for robot in game.robots:
        site = site_under(game, robot)
        robot.light = SITE_LIGHT * (site + 1)
        if site != NOBODY and game.sites[site].qualities >> quality_sensed_by(robot.role) & 1:
            robot.light += QUALITY_LIGHT


@kernel
def read_light(light: float) -> tuple[int, bool]:
    """Undo `update_light`: return the site, or `NOBODY`, and whether it has the robot's quality."""
    steps = int(light / QUALITY_LIGHT + 0.5)
    return steps // 2 - 1, steps % 2 == 1


@inline_kernel
def in_game(game: DecideGame, seat: int) -> bool:
    is_split = count_bits(game.counters.voted_sites) > 1
    return game.hold.ticks < HOLD_TICKS and not is_split


@inline_kernel
def points(game: DecideGame, seat: int) -> float:
    """Pay for agreement at any site, so that no reward before the last gives the best one away."""
    bonus = SUCCESS_REWARD if has_succeeded(game.hold) else 0.0
    return game.counters.largest_group / len(game.robots) + bonus


@inline_kernel
def measure(game: DecideGame, seat: int, metrics: Metrics) -> None:
    metrics.success = has_succeeded(game.hold)
    metrics.agreement = game.counters.largest_group / len(game.robots)
    robot = game.robots[seat]
    metrics.at_best = is_stopped(robot) and site_under(game, robot) == game.counters.best_site
    metrics.time_to_decide = game.clock.ticks / TICKS_PER_S
