"""One cycle of play: the players act and move, and the ball flies or changes hands."""

import math

from ...core.jit import inline_kernel, kernel
from ...core.rng import Rng, below, normal, uniform
from ..geometry.rink import (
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
    rounded,
    scaled,
    squared,
)
from ..state import EVERYONE, NOBODY, Action, Ball, Game, Player, Rules, seats_of


@inline_kernel
def play_cycle(game: Game, rng: Rng) -> None:
    rules, ball = game.rules, game.ball
    game.match.cycle += 1
    ball.previous = ball.position
    if ball.carrier != NOBODY:
        game.flight.action = Action.NOTHING
    for player in game.players:
        player.speaker = NOBODY
    for seat in range(len(game.players)):
        act(game, seat, rng)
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
    """A dash holds until the next one. Without the ball, a throw or a kick does nothing."""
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
    """Of several speakers, a player hears the nearest."""
    speaker = game.players[seat]
    first, stop = seats_of(game.rules, speaker.team)
    if speaker.order.listener != EVERYONE:
        first, stop = speaker.order.listener, speaker.order.listener + 1
    for other in range(first, stop):
        if other == seat:
            continue
        listener, nearest = game.players[other], math.inf
        if listener.speaker != NOBODY:
            nearest = squared(game.players[listener.speaker].position - listener.position)
        gap = squared(speaker.position - listener.position)
        if gap <= nearest:
            listener.voices = listener.voices + 1 if gap == nearest else 1
            if wins_lot(rng, listener.voices):
                listener.speaker, listener.word = seat, speaker.order.word


@kernel
def wins_lot(rng: Rng, candidates: int) -> bool:
    """Whether the latest of some equal candidates displaces the one chosen so far."""
    return candidates == 1 or below(rng, candidates) == 0


@kernel
def release(game: Game, seat: int, rng: Rng) -> None:
    rules, ball, flight, player = game.rules, game.ball, game.flight, game.players[seat]
    if player.order.action == Action.THROW:
        speed, error = rules.throw_speed, rules.throw_error
    else:
        speed, error = rules.kick_speed, rules.kick_error
    ball.velocity = player.order.push * speed * heading(error * normal(rng))
    ball.carrier = NOBODY
    flight.action, flight.seat, flight.origin = player.order.action, seat, ball.position
    player.may_take_from = game.match.cycle + rules.release_cycles


@kernel
def skate(rules: Rules, player: Player, top_speed: float) -> None:
    """The edge takes away all of a player's speed into it."""
    change = scaled(player.acceleration - scaled(player.velocity, rules.drag), rules.cycle_s)
    player.velocity = capped(player.velocity + change, top_speed)
    player.previous = player.position
    player.position += scaled(player.velocity, rules.cycle_s)
    if not is_inside(player.position, rules.rink):
        player.position = kept_inside(player.position, rules.rink)
        player.velocity = rebound(rules, player.position, player.velocity, 0.0)


@kernel
def roll(rules: Rules, ball: Ball) -> None:
    """A ball that meets the edge ends its cycle there, so its path is always one straight line."""
    start, end = ball.position, ball.position + ball.velocity * rules.cycle_s
    if not is_inside(end, rules.rink):
        _, leaves = circle_crossings(rounded(start, rules.rink), rounded(end, rules.rink), 1.0)
        end = kept_inside((start + leaves * (end - start)) * JUST_INSIDE, rules.rink)
        ball.velocity = rebound(rules, end, ball.velocity, rules.bounce)
    speed = max(length(ball.velocity) - rules.friction * rules.cycle_s, 0.0)
    ball.position = end
    ball.velocity = resized(ball.velocity, speed)
    ball.acceleration = resized(ball.velocity, -rules.friction)


@kernel
def rebound(rules: Rules, point: complex, velocity: complex, bounce: float) -> complex:
    normal = outward(point, rules.rink)
    return velocity - (1 + bounce) * max(dot(velocity, normal), 0.0) * normal


@kernel
def try_catches(game: Game, rng: Rng) -> None:
    """Each team has one try, and the nearer player has the first. A fast ball is hard to catch."""
    rules, ball = game.rules, game.ball
    first, first_gap = challenger(game, 0, ball.previous, ball.position, rng)
    second, second_gap = challenger(game, 1, ball.previous, ball.position, rng)
    if first == NOBODY and second == NOBODY:
        return
    if second_gap < first_gap or (second_gap == first_gap and wins_lot(rng, 2)):
        first, second = second, first
    chance = 1 - length(ball.velocity) / rules.uncatchable_speed
    for seat in (first, second):
        if seat != NOBODY and uniform(rng) < chance:
            player = game.players[seat]
            before, after = ball.previous - player.previous, ball.position - player.position
            enters, _ = circle_crossings(before, after, rules.reach_m)
            game.flight.end = ball.previous + max(enters, 0.0) * (ball.position - ball.previous)
            take(game, seat)
            return


@kernel
def try_tackle(game: Game, rng: Rng) -> None:
    if game.match.cycle > game.ball.safe_until:
        carrier = game.players[game.ball.carrier]
        seat, _ = challenger(game, 1 - carrier.team, carrier.previous, carrier.position, rng)
        if seat != NOBODY and uniform(rng) < game.rules.tackle_chance:
            take(game, seat)


@kernel
def challenger(game: Game, team: int, start: complex, end: complex, rng: Rng) -> tuple[int, float]:
    """Who of a team came nearest to a moving thing, within reach, at any moment of the cycle."""
    chosen, nearest, candidates = NOBODY, game.rules.reach_m**2, 0
    first, stop = seats_of(game.rules, team)
    for seat in range(first, stop):
        player = game.players[seat]
        gap = closest_approach(start - player.previous, end - player.position)
        if gap <= nearest and game.match.cycle >= player.may_take_from:
            candidates = candidates + 1 if gap == nearest else 1
            nearest = gap
            if wins_lot(rng, candidates):
                chosen = seat
    return chosen, nearest


@kernel
def take(game: Game, seat: int) -> None:
    """A pass earns no safety, or a huddle could hand the ball round for ever."""
    ball, team = game.ball, game.players[seat].team
    if team != ball.owner:
        ball.safe_until = game.match.cycle + game.rules.safe_cycles
    ball.carrier = ball.holder = seat
    ball.owner = team


@kernel
def carry(ball: Ball, carrier: Player) -> None:
    ball.position = carrier.position
    ball.velocity = carrier.velocity
    ball.acceleration = carrier.acceleration
