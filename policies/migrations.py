"""Older formats of `run.json`, brought up to the newest.

Every value that an older format left unsaid is written out here, so no present default counts.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from ..envs.core.actions import bounds
from ..envs.core.world import World
from .trained import bounds_of

Table = dict[str, Any]

RECIPE_OF_1: Table = {
    "seconds": None,
    "curriculum": [],
    "clip": 0.2,
    "value_weight": 0.5,
    "last_entropy": None,
    "memory": 0,
    "critic": "metrics",
    "critic_width": 32,
    "precision": "fastest",
}
WIRING_OF_2 = {
    "lens": "plain",
    "choices": None,
    "repeat": 1,
    "temperature": 0.0,
    "flat": False,
    "masks": True,
}
#: The hyper-parameters of format 2 that are now options: each one's new name and value.
RENAMED: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "lens": ("features", lambda lens: None if lens in ("plain", "pixels") else lens),
    "flat": ("actions", lambda is_flat: "flat" if is_flat else None),
    "repeat": ("action_repeat", lambda steps: steps),
}


def renamed(values: Mapping[str, Any]) -> Table:
    """Give some hyper-parameters of format 2 their present names."""
    pairs = ((RENAMED.get(name, (name, lambda same: same)), v) for name, v in values.items())
    return {name: convert(value) for (name, convert), value in pairs}


def from_1(run: Table) -> Table:
    recipe = RECIPE_OF_1 | run["recipe"]
    return run | {"version": 2, "algo": "ppo", "versions": [], "recipe": recipe}


def from_2(run: Table, world_with: Callable[[bool], World[Any]]) -> Table:
    """Turn a run's `wiring` into the options that its network plays through.

    Args:
        run: Its record.
        world_with: Makes the world that it was trained for, with or without its stage and ranges.
    """
    wiring, options = WIRING_OF_2 | run.pop("wiring"), run["options"]
    lens, policy, more = wiring["lens"], renamed(wiring), dict[str, Any]()
    policy["action_repeat"] *= options.get("action_repeat", 1)
    if "action_repeat" in options:
        options["action_repeat"] = policy["action_repeat"]
        if (options.get("max_episode_steps") or -1) > 0:  # it counted the world's steps
            options["max_episode_steps"] = -(
                -options["max_episode_steps"] // policy["action_repeat"]
            )
    is_scaled = run["forms"].get("observation") == "features"
    if lens == "raw" or (lens == "percepts" and is_scaled):  # these fitted other observations too
        for table in (table for table in (options, run["forms"]) if "observation" in table):
            table["observation"] = "raw" if lens == "raw" else "memory"
    # `cave` divided by the bounds, which are the cave's own size only if that never varies.
    varies = options.get("ranges") or options.get("randomize") or options.get("stage")
    if policy["features"] is None or (lens == "cave" and (varies or is_scaled)):
        policy["features"], more["bounds"] = None, bounds_of(world_with(True).observation_layout())
    if wiring["choices"] is None:
        policy["choices"] = _choices_of(world_with(False), wiring["flat"])
    policy["masks"] &= lens in ("cave", "percepts", "rink", "maze", "camera")
    if policy["masks"] and (mask := _mask_of(lens, world_with(False))):
        more["own_mask"] = mask
    return run | {"version": 3, "policy": policy} | more


def _choices_of(world: World[Any], is_flat: bool) -> list[list[int]] | None:
    """A network had no output for a flat action that the space lacks, or a part with one value."""
    if is_flat:
        actions = world.with_forms({"actions": "flat"}).action_set()
        return [np.flatnonzero(actions.mask_rules(False)[1]).tolist()]
    space = world.action_set().space
    if not (isinstance(space, spaces.MultiDiscrete) and 1 in space.nvec):
        return None
    return [[*range(low, high + 1)] for low, high in bounds(space).T.astype(int)]


def _mask_of(lens: str, world: World[Any]) -> list[Any]:
    """Where a lens's mask was not its world's, as `decoding.OwnMask` reads it."""
    if lens == "percepts":  # shooting and leaving were always allowed
        always = [["heading", way, 1] for way in range(4)]
        return [[3, always], [4, [["percepts", 8, 1]]], [5, always]]
    if lens == "cave":  # picking up only without gold, and leaving also without
        flags = {4: "at_gold", 5: "at_home"}
        return [[flag, [[field, 0, 1], ["is_wumpus", 0, -1]]] for flag, field in flags.items()]
    if lens == "rink" or isinstance(space := world.action_form().space, spaces.Box):
        return []
    is_raw = world.config.commands == "raw"  # it never left early, and never waited
    has_wait = isinstance(space, spaces.Discrete) and (
        is_raw or "battery" in world.observation_layout()
    )
    return [[-2, [["can_exit", 0, 1]]]] * is_raw + [[3, []]] * has_wait
