"""What the server says about a match. Displays get the rink's frame, in metres and seconds."""

from typing import Any

from gymnasium import spaces

from ...envs.core.records import plain
from ...envs.rollerslam.geometry.rink import BASKET_WIDTH_M, GOAL_WIDTH_M
from ...envs.rollerslam.rules.judge import read_call
from ...envs.rollerslam.state import NOBODY, TEAMS, facing
from .explanations import turned
from .live_match import ClientSeats, Match
from .protocol import Message, pair

MOST_CALLS = 50  # keeps a message within its limit


def describe_match(match: Match) -> Message:
    rules = match.game.rules
    return {
        "env": match.world.task_id,
        "options": match.options,
        "seats": match.agents,
        "free": match.free_seats(),
        "cycles": match.cycles,
        "cycle_s": float(rules.cycle_s),
        "rink": {
            "edge": pair(complex(rules.rink)),
            "field": pair(complex(rules.field)),
            "goal_x": float(rules.goal_x),
            "goal_area": float(rules.goal_area_m),
            "goal_width": GOAL_WIDTH_M,
            "basket_width": BASKET_WIDTH_M,
        },
    }


def describe_seats(group: ClientSeats) -> Message:
    space = group.space
    return {
        "seats": group.agents,
        "layout": {name: [part.start, part.stop] for name, part in group.layout.items()},
        "choices": space.nvec.tolist() if isinstance(space, spaces.MultiDiscrete) else None,
    }


def calls_since(match: Match, first: int) -> list[Message]:
    made = int(match.game.match.calls_made)
    return [read_call(match.game, index)._asdict() for index in range(first, made)]


def describe_result(match: Match) -> Message:
    game = match.game
    made = int(game.match.calls_made)
    return {
        "cycle": match.cycle,
        "score": dict(zip(TEAMS, game.teams["points"].tolist())),
        "calls": calls_since(match, max(made - MOST_CALLS, 0)),
        "calls_made": made,
    }


def describe_state(match: Match) -> Message:
    game, ball = match.game, plain(match.game.ball)
    return describe_result(match) | {
        "lap": {team: round(lap, 3) for team, lap in zip(TEAMS, game.teams["lap"].tolist())},
        "may_score": dict(zip(TEAMS, game.teams["may_score"].tolist())),
        "ball": {
            "position": pair(ball.position),
            "velocity": pair(ball.velocity),
            "carrier": _agent(match, ball.carrier),
        },
        "players": _describe_players(match),
        "said": [
            {"cycle": cycle, "from": text.speaker, "to": text.listener, "text": text.words}
            for cycle, text in match.talk.latest
        ],
    }


def _describe_players(match: Match) -> list[Message]:
    players: list[Any] = plain(match.game.players)
    cycle = int(match.game.match.cycle)
    return [
        {
            "seat": agent,
            "name": name,
            "position": pair(player.position),
            "velocity": pair(player.velocity),
            "acceleration": pair(player.acceleration),
            "is_down": cycle < player.may_skate_from,
            "goal": goal,
            "target": None if target is None else pair(facing(player.team) * target),
            "heard": None
            if player.speaker == NOBODY
            else {"word": player.word, "from": match.agents[player.speaker]},
            "last_heard": _last_heard(match, seat),
        }
        for seat, (agent, player, (name, (goal, target, _))) in enumerate(
            zip(match.agents, players, match.names_and_intents())
        )
    ]


def describe_explanations(match: Match, wanted: set[str]) -> dict[str, Message]:
    """What some players are thinking. A state has no room for that of every player."""
    players = zip(match.agents, match.game.players, match.names_and_intents() if wanted else ())
    return {
        agent: {"seat": agent} | turned(intent.explanation, facing(int(player.team)))
        for agent, player, (_, intent) in players
        if agent in wanted
    }


def _last_heard(match: Match, seat: int) -> Message | None:
    if seat not in match.last_heard:
        return None
    word, speaker, cycle = match.last_heard[seat]
    return {"word": word, "from": match.agents[speaker], "cycle": cycle}


def _agent(match: Match, seat: int) -> str | None:
    return None if seat == NOBODY else match.agents[seat]
