"""The bundled ids. Each is a row of options for one of the worlds."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import gymnasium

from .registry import NAMESPACE, find_task, register, register_text


def _register_wumpus(name: str, summary: str, steps: int, **options: Any) -> None:
    baselines = {
        "bayes": "botyard.scripted.wumpus:Bayes",
        "nanobot": "botyard.scripted.wumpus:NanoBot",
        "reflex": "botyard.scripted.wumpus:Reflex",
    }
    if options.get("wumpus_players"):
        baselines["wumpus-hunt"] = "botyard.scripted.wumpus:WumpusHunt"
    register(
        name,
        "botyard.envs.wumpus.world:WumpusWorld",
        summary=summary,
        max_episode_steps=steps,
        main_metric="score",
        options=options,
        baselines=baselines,
    )


_register_wumpus("Wumpus-v0", "The Kassel simulator's 10 × 10 cave", 600)
_register_wumpus(
    "WumpusTextbook-v0",
    "Russell and Norvig's 4 × 4 cave",
    100,
    rules="textbook",
    size=4,
    traps=None,
    wumpuses=1,
    solvable=False,
)
_register_wumpus(
    "NanoBot-v0", "NanoBot's 4 × 4 board", 100, rules="nanobot", size=4, traps=2, wumpuses=1
)
_register_wumpus(
    "WumpusArena-v0", "Two hunters and a roaming wumpus, in turns", 600, hunters=2, wumpus_players=1
)
register(
    "WumpusDeduce-v0",
    "botyard.envs.wumpus.world:WumpusWorld",
    summary="Deduction in a crowded cave, from percepts alone",
    max_episode_steps=400,
    main_metric="success",
    options={"traps": 7, "wumpuses": 10, "observation": "percepts"},
    baselines={
        name: f"botyard.scripted.wumpus:{kind}OnPercepts"
        for name, kind in (("bayes", "Bayes"), ("nanobot", "NanoBot"), ("reflex", "Reflex"))
    },
)
register(
    "NanoBotDrive-v0",
    "botyard.envs.wumpus.world:DriveWorld",
    summary="NanoBot's board, on two wheels",
    max_episode_steps=18_000,
    main_metric="success",
    baselines={
        "bayes": "botyard.scripted.wumpus:BayesOnWheels",
        "nanobot": "botyard.scripted.wumpus:NanoBotOnWheels",
        "unsquared": "botyard.scripted.wumpus:Unsquared",
        "dead-reckoning": "botyard.scripted.wumpus:DeadReckoning",
        "reflex": "botyard.scripted.wumpus:ReflexOnWheels",
    },
)


def _register_cave_v1(name: str, kinds: Mapping[str, str], **changes: Any) -> None:
    old = find_task(f"{name}-v0")
    baselines = {each: f"botyard.scripted.wumpus:{kind}" for each, kind in kinds.items()}
    changes |= {"id": f"{name}-v1", "options": {**old.options, **changes["options"]}}
    register(**vars(replace(old, baselines=baselines, **changes)))


_register_cave_v1(
    "WumpusDeduce",
    {"bayes": "BayesOnPercepts", "nanobot": "NanoBotOnPercepts", "reflex": "WaryReflex"},
    summary="A crowded cave in which only deduction leads safely to the gold",
    main_metric="score",
    options={"needs_deduction": True, "arrow": False},
)
_register_cave_v1(
    "NanoBotDrive",
    {
        "bayes": "SteeredBayes",
        "nanobot": "SteeredNanoBot",
        "squaring": "BayesOnWheels",
        "reflex": "DashingReflex",
    },
    summary="NanoBot's board, on two wheels that slip",
    options={
        "slip": 0.2,
        "questions": 12,
        "start_error": 35.0,
        "far_gold": True,
        "counts_actions": False,
    },
)


register_text(
    replace(
        find_task("WumpusTextbook-v0"),
        id="botyard/WumpusText-v0",
        entry_point="botyard.envs.wumpus.language.world:TextCave",
        summary="The textbook's cave in words, for language models",
        baselines={
            "bayes": "botyard.scripted.wumpus:BayesOnPercepts",
            "nanobot": "botyard.scripted.wumpus:NanoBotOnPercepts",
        },
    )
)


def _register_swarm(
    name: str,
    world: str,
    summary: str,
    steps: int,
    metric: str,
    own: dict[str, str],
    **options: Any,
) -> None:
    baselines = {**own, "wander": "Wander"}
    register(
        name,
        f"botyard.envs.swarm.world:{world}",
        summary=summary,
        max_episode_steps=steps,
        main_metric=metric,
        options=options,
        baselines={each: f"botyard.scripted.swarm:{kind}" for each, kind in baselines.items()},
    )


_register_swarm(
    "SwarmWander-v0",
    "WanderWorld",
    "Jasmine robots cover ground without collisions",
    400,
    "coverage",
    {},
)
_register_swarm(
    "SwarmStreet-v0",
    "StreetWorld",
    "Jasmine robots build a communication street",
    12_000,
    "street_length",
    {"street": "Street", "reflex": "StreetReflex"},
    register_behaviors="000101",
)
_register_swarm(
    "SwarmStreet-v1",
    "GoalStreetWorld",
    "Jasmine robots build a street round walls to a goal",
    8_000,
    "success",
    {"guide": "Guide", "reflex": "GoalStreetReflex"},
    robots=14,
    register_behaviors="000101",
)
_register_swarm(
    "SwarmAggregate-v0",
    "AggregateWorld",
    "Jasmine robots gather under the brighter lamp",
    6_000,
    "at_bright",
    {"beeclust": "Beeclust", "reflex": "AggregateReflex"},
    robots=15,
    width=1500,
)
_register_swarm(
    "SwarmDecide-v0",
    "DecideWorld",
    "Jasmine robots agree on the best of four sites",
    3_000,
    "success",
    {"gossip": "Gossip", "reflex": "DecideReflex"},
    robots=7,
    register_behaviors="0000000001020202",
)
_register_swarm(
    "SwarmDecide-v1",
    "DecideWorld",
    "Jasmine robots agree on the best site, and each has one vote",
    1_200,
    "success",
    {"voter": "Voter", "reflex": "VoteReflex"},
    **find_task("SwarmDecide-v0").options,
    binding_votes=True,
    width=800,
    height=800,
    site_size=0.22,
    senses_contact=False,
    wheel_slip=15,
    sensor_noise=100,
)
_register_swarm(
    "SwarmGoal-v0",
    "GoalStreetWorld",
    "Jasmine robots build a street to a goal that the scout tracks by its scent",
    4_800,
    "success",
    {"tracker": "Tracker", "reflex": "GoalStreetReflex"},
    **find_task("SwarmStreet-v1").options,
    possible_goals=3,
    scent=True,
    wheel_slip=15,
    sensor_noise=100,
)


def _register_rollerslam(
    name: str,
    summary: str,
    steps: int | None,
    metric: str = "return",
    reflex: str = "Reflex",
    **options: Any,
) -> None:
    register(
        name,
        "botyard.envs.rollerslam.world:RollerslamWorld",
        summary=summary,
        max_episode_steps=steps,
        main_metric=metric,
        options=options,
        baselines={
            "team": "botyard.scripted.rollerslam:Team",
            "chase": "botyard.scripted.rollerslam:Chase",
            "reflex": f"botyard.scripted.rollerslam:{reflex}",
        },
    )


_PASSING_RULES: dict[str, Any] = {
    "carrier_speed": 0.4,
    "reach_m": 1.5,
    "release_s": 2,
    "loft_s": 0.3,
    "must_clear": True,
    "landing_speed": 7,
    "down_s": 5,
    "draw_worth": 0,
}

_register_rollerslam("Rollerslam-v0", "The full match, 20 a side", None, reflex="Still")
_register_rollerslam(
    "Rollerslam-v1",
    "The full match, as the player nearest the ball",
    None,
    "win",
    control="active",
    kick_speed=25,
)
_register_rollerslam(
    "RollerslamTeam-v0",
    "The full match, with a carrier so slow that it must pass",
    None,
    "win",
    control="active",
    kick_speed=25,
    fall_chance=0.005,
    **_PASSING_RULES,
)
_register_rollerslam(
    "Rollerslam3v3-v0", "Three a side on a small rink", None, team_size=3, scale=0.5, duration_s=60
)
_register_rollerslam(
    "Rollerslam3v3-v1",
    "Three a side, for long enough that luck cannot win",
    None,
    "win",
    team_size=3,
    scale=0.5,
    duration_s=180,
)
_register_rollerslam(
    "RollerslamTrio-v0",
    "Three a side, with a carrier so slow that it must pass",
    None,
    "win",
    team_size=3,
    scale=0.5,
    kick_speed=22,
    fall_chance=0.01,
    **_PASSING_RULES,
)
_register_rollerslam(
    "RollerslamShoot-v0", "One attacker, one defender", 200, game="shoot", team_size=1, scale=0.6
)
_register_rollerslam(
    "RollerslamLap-v0",
    "One carrier against two chasers, for a lap",
    900,
    game="lap",
    team_size=1,
    red_size=2,
    scale=0.6,
    carrier_speed=1,
    tackle_chance=0.05,
)


def _register_maze(
    name: str, summary: str, world: str, baselines: Mapping[str, str], **options: Any
) -> None:
    register(
        name,
        f"botyard.envs.maze.world:{world}",
        summary=summary,
        main_metric="score",
        options=options,
        baselines={each: f"botyard.scripted.maze:{kind}" for each, kind in baselines.items()},
    )


_MAZE_BASELINES = {"explorer": "Explorer", "wall-follower": "WallFollower", "reflex": "Reflex"}
_register_maze("Maze-v0", "The Erebus rescue maze, on two wheels", "MazeWorld", _MAZE_BASELINES)
_register_maze(
    "MazeTiles-v0", "The Erebus rescue maze, half a tile at a time", "TilesWorld", _MAZE_BASELINES
)
# Following a wall does not lead through this maze, and there is no time to wander. Only tokens pay.
_LOOPED_MAZE = {"areas": 1, "islands": 24, "tokens": 12, "checkpoints": 0, "duration_s": 150}
_register_maze(
    "MazeRaw-v0",
    "A maze with many loops, from raw sensors",
    "TilesWorld",
    {"mapper": "Mapper", "explorer": "Explorer", "reflex": "RawReflex"},
    observation="raw",
    **_LOOPED_MAZE,
)
_register_maze(
    "MazeRaw-v1",
    "A looped maze, where a token is out of focus once it is in reach",
    "TilesWorld",
    {"mapper": "Mapper", "explorer": "Explorer", "reflex": "ClockReflex"},
    **_LOOPED_MAZE | {"observation": "raw", "min_token_range": 0.09, "whole_seconds": True},
)
_register_maze(
    "MazeCamera-v0",
    "A looped maze, with tokens to be read from images",
    "TilesWorld",
    {"reader": "Reader", "explorer": "Explorer", "reflex": "CameraReflex"},
    observation="images",
    **_LOOPED_MAZE,
)

# Gymnasium calls an id out of date if a higher version has the same name. These ids are tasks of
# their own, and replace nothing.
for _id in ("SwarmStreet-v1", "Rollerslam-v1", "Rollerslam3v3-v1"):
    gymnasium.registry[f"{NAMESPACE}/{_id}"].name = _id
