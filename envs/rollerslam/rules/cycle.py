"""One cycle of play: the players act and move, and the ball flies or changes hands."""

import math

from ...core.jit import inline_kernel, kernel
from ...core.rng import Rng, below, normal, uniform
from ..geometry.rink import metres_to_go
from ..geometry.vectors import (
    JUST_INSIDE,
    capped,
    circle_crossings,
    closest_approach,
    dot,
    heading,
    is_inside,
    kept_inside,
    length,
    outward,
    resized,
    scaled,
    squared_length,
    to_unit_circle,
)
from ..state import EVERYONE, NOBODY, Action, Ball, Game, Player, Rules, facing, is_down, seats_of


@inline_kernel
def play_cycle(game: Game, rng: Rng) -> None:
    """Carry out the orders, move the players and the ball, and settle who has it."""
    rules, ball = game.rules, game.ball
    game.match.cycle += 1
    ball.previous = ball.position
    if ball.carrier != NOBODY:
        game.flight.action = Action.NOTHING
    for player in game.players:
        player.speaker = NOBODY
    for seat in range(len(game.players)):
        act(game, seat, rng)
    if rules.fall_chance > 0:
        take_falls(game, rng)
    for seat in range(len(game.players)):
        share = rules.carrier_speed if seat == ball.carrier else 1.0
        skate(rules, game.players[seat], share * rules.top_speed)
    if ball.carrier == NOBODY:
        roll(rules, ball)
        game.flight.end = ball.position
        try_catches(game, rng)
    if ball.carrier != NOBODY:
        try_tackle(game, rng)
        carry(ball, game.players[ball.carrier])


@inline_kernel
def act(game: Game, seat: int, rng: Rng) -> None:
    """Carry out one player's order.

    A dash holds until the next one. Without the ball, a throw or a kick does nothing.
    """
    player = game.players[seat]
    action = player.order.action
    if action == Action.DASH:
        player.acceleration = scaled(player.order.push, game.rules.acceleration)
    elif action == Action.SAY:
        say(game, seat, rng)
    elif action != Action.NOTHING and seat == game.ball.carrier:
        release(game, seat, rng)


@kernel
def say(game: Game, seat: int, rng: Rng) -> None:
    """Say a word to one team-mate or to all. Of several speakers, a player hears the nearest."""
    speaker = game.players[seat]
    first, stop = seats_of(game.rules, speaker.team)
    if speaker.order.listener != EVERYONE:
        first, stop = speaker.order.listener, speaker.order.listener + 1
    for other in range(first, stop):
        if other == seat:
            continue
        listener, nearest = game.players[other], math.inf
        if listener.speaker != NOBODY:
            nearest = squared_length(game.players[listener.speaker].position - listener.position)
        gap = squared_length(speaker.position - listener.position)
        if gap <= nearest:
            listener.tied_speakers = listener.tied_speakers + 1 if gap == nearest else 1
            if wins_tie_break(rng, listener.tied_speakers):
                listener.speaker, listener.word = seat, speaker.order.word


@kernel
def wins_tie_break(rng: Rng, candidates: int) -> bool:
    """Whether the latest of some tied candidates replaces the one chosen so far.

    Asked of each in turn, it gives all of them the same chance.
    """
    return candidates == 1 or below(rng, candidates) == 0


@kernel
def release(game: Game, seat: int, rng: Rng) -> None:
    """Throw or kick the ball, with a Gaussian error in its direction."""
    rules, ball, flight, player = game.rules, game.ball, game.flight, game.players[seat]
    if player.order.action == Action.THROW:
        speed, error = rules.throw_speed, rules.throw_error
    else:
        speed, error = rules.kick_speed, rules.kick_error
    ball.velocity = player.order.push * speed * heading(error * normal(rng))
    ball.carrier = NOBODY
    flight.action, flight.seat, flight.origin = player.order.action, seat, ball.position
    player.may_take_from = game.match.cycle + rules.release_cycles
    for anyone in game.players:
        anyone.may_take_from = max(anyone.may_take_from, game.match.cycle + rules.loft_cycles)


@kernel
def take_falls(game: Game, rng: Rng) -> None:
    """Let anyone but the carrier fall by chance. A fallen player lies still, and takes no ball."""
    rules, cycle = game.rules, game.match.cycle
    for seat in range(len(game.players)):
        player = game.players[seat]
        may_fall = seat != game.ball.carrier and not is_down(game, seat)
        if may_fall and uniform(rng) < rules.fall_chance:
            player.may_skate_from = cycle + rules.down_cycles
            player.may_take_from = max(player.may_take_from, player.may_skate_from)
        if is_down(game, seat):
            player.velocity = player.acceleration = 0j


@kernel
def skate(rules: Rules, player: Player, top_speed: float) -> None:
    """Move a player for one cycle. The rink's edge takes away all of its speed into the edge."""
    change = scaled(player.acceleration - scaled(player.velocity, rules.drag), rules.cycle_s)
    player.velocity = capped(player.velocity + change, top_speed)
    player.previous = player.position
    player.position += scaled(player.velocity, rules.cycle_s)
    if not is_inside(player.position, rules.rink):
        player.position = kept_inside(player.position, rules.rink)
        player.velocity = rebound(rules, player.position, player.velocity, 0.0)


@kernel
def roll(rules: Rules, ball: Ball) -> None:
    """Move a free ball for one cycle, and slow it.

    A ball that meets the edge ends its cycle there, so its path is always one straight line.
    """
    start, end = ball.position, ball.position + ball.velocity * rules.cycle_s
    if not is_inside(end, rules.rink):
        _, leaves = circle_crossings(
            to_unit_circle(start, rules.rink), to_unit_circle(end, rules.rink), 1.0
        )
        end = kept_inside((start + leaves * (end - start)) * JUST_INSIDE, rules.rink)
        ball.velocity = rebound(rules, end, ball.velocity, rules.bounce)
    speed = max(length(ball.velocity) - rules.friction * rules.cycle_s, 0.0)
    ball.position = end
    ball.velocity = resized(ball.velocity, speed)
    ball.acceleration = resized(ball.velocity, -rules.friction)


@kernel
def rebound(rules: Rules, point: complex, velocity: complex, bounce: float) -> complex:
    """The velocity after hitting the edge. `bounce` is the share of speed into it that returns."""
    normal = outward(point, rules.rink)
    return velocity - (1 + bounce) * max(dot(velocity, normal), 0.0) * normal


@kernel
def try_catches(game: Game, rng: Rng) -> None:
    """Let each team's nearest player try to catch a free ball, the nearer of the two first.

    The faster the ball, the smaller the chance.
    """
    rules, ball = game.rules, game.ball
    first, first_gap = challenger(game, 0, ball.previous, ball.position, rng)
    second, second_gap = challenger(game, 1, ball.previous, ball.position, rng)
    if first == NOBODY and second == NOBODY:
        return
    if second_gap < first_gap or (second_gap == first_gap and wins_tie_break(rng, 2)):
        first, second = second, first
    chance = 1 - length(ball.velocity) / rules.uncatchable_speed
    for seat in (first, second):
        if seat != NOBODY and uniform(rng) < chance:
            player = game.players[seat]
            before, after = ball.previous - player.previous, ball.position - player.position
            enters, _ = circle_crossings(before, after, rules.reach_m)
            game.flight.end = ball.previous + max(enters, 0.0) * (ball.position - ball.previous)
            count_pass(game, seat)
            take(game, seat)
            return


@kernel
def count_pass(game: Game, catcher: int) -> None:
    """Count the ground that a throw has gained, if the player who catches it is a team-mate."""
    flight, side = game.flight, game.players[catcher].team
    if flight.action == Action.THROW and side == game.ball.owner and catcher != flight.seat:
        team, turn = game.teams[side], facing(side)
        before = metres_to_go(game.rules, turn * flight.origin, team.may_score)
        after = metres_to_go(game.rules, turn * flight.end, team.may_score)
        team.passed_m += max(before - after, 0.0)


@kernel
def try_tackle(game: Game, rng: Rng) -> None:
    """Let the nearest opponent try to take the ball from a carrier who is no longer safe."""
    if game.match.cycle > game.ball.safe_until:
        carrier = game.players[game.ball.carrier]
        seat, _ = challenger(game, 1 - carrier.team, carrier.previous, carrier.position, rng)
        if seat != NOBODY and uniform(rng) < game.rules.tackle_chance:
            take(game, seat)


@kernel
def challenger(game: Game, team: int, start: complex, end: complex, rng: Rng) -> tuple[int, float]:
    """Find the player of a team who came nearest to something that moved from `start` to `end`.

    Return its seat and squared distance. The seat is NOBODY if no one came within reach.
    """
    chosen, nearest, candidates = NOBODY, game.rules.reach_m**2, 0
    first, stop = seats_of(game.rules, team)
    for seat in range(first, stop):
        player = game.players[seat]
        gap = closest_approach(start - player.previous, end - player.position)
        if gap <= nearest and game.match.cycle >= player.may_take_from:
            candidates = candidates + 1 if gap == nearest else 1
            nearest = gap
            if wins_tie_break(rng, candidates):
                chosen = seat
    return chosen, nearest


@kernel
def take(game: Game, seat: int) -> None:
    """Give a player the ball. If it won it for its team, it is safe from tackles for a while.

    The receiver of a pass is not safe, or a huddle could hand the ball round for ever.
    """
    ball, team = game.ball, game.players[seat].team
    if team != ball.owner:
        ball.safe_until = game.match.cycle + game.rules.safe_cycles
    ball.carrier = ball.holder = seat
    ball.owner = team


@kernel
def carry(ball: Ball, carrier: Player) -> None:
    """Move the ball along with its carrier."""
    ball.position = carrier.position
    ball.velocity = carrier.velocity
    ball.acceleration = carrier.acceleration
