"""How each task is trained: a file of hyper-parameters for each id, and a user's settings over it.

Most tasks have a safe habit that is hard to leave, such as standing still. So in most recipes the
bonus for entropy starts high, and the first lessons are ones in which daring pays.

A network that reads pictures needs other sizes. Those are in `features/`, and are laid over the
task's own where the user chooses such features.
"""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gymnasium import spaces

from ....envs.core.layout import ImageLayout
from ....envs.core.world import World
from ....policies.trained import NETWORK_OPTIONS, PolicyConfig
from ....registry import short_id
from ..hyperparameters import USUAL_STEPS, recipe_type

Table = dict[str, Any]

FOLDER = Path(__file__).parent
#: What SB3's algorithms take from our recipe, since it is about the task and not the learner.
OF_THE_TASK = ("gamma", "gae_lambda", "entropy", "reward_scale", "effort", "options", "curriculum")
#: SB3 takes so many times as long over a sample, and so gets that share of our steps.
SLOWDOWN = {
    "sb3-ppo": 4,
    "sb3-maskable-ppo": 4,
    "sb3-recurrent-ppo": 20,
    "sb3-dqn": 20,
    "sb3-sac": 60,
}


def read_recipe(name: str) -> Table:
    """Return a file's hyper-parameters, with the options that its network plays through among them.

    A task with no file gets the defaults.
    """
    path = FOLDER / f"{name}.toml"
    recipe = tomllib.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
    options = recipe.setdefault("options", {})
    return recipe | {name: options.pop(name) for name in NETWORK_OPTIONS if name in options}


def recipe_for(world: World[Any], algo: str, options: Table, hp: Table, start: Table) -> Table:
    """Lay a user's settings over every part of a task's recipe.

    Args:
        world: With the user's options.
        algo: The algorithm that it is for.
        options: The user's options, those of the seats included.
        hp: The user's hyper-parameters.
        start: What the run takes over along with another's weights.
    """
    own = read_recipe(short_id(world.task_id))
    network = _network_options(world, own, start, options, hp)
    if network["features"] != own.get("features"):
        is_picture = isinstance(world.observation_layout(), ImageLayout)
        sizes = read_recipe(f"features/{'pixels' if is_picture else network['features']}")
        own |= sizes | {"options": own["options"] | sizes["options"]}
    recipe = own | network
    if algo != "ppo":
        recipe = _for_sb3(world, recipe, algo)
    recipe["options"] = _beneath(world, recipe["options"], options)
    recipe["curriculum"] = [_beneath(world, part, options) for part in recipe.get("curriculum", ())]
    if hp.get("seconds") is not None:
        recipe["steps"] = None
    return recipe | {k: v for k, v in start.items() if k not in network} | hp


def _network_options(
    world: World[Any], own: Table, start: Table, options: Table, hp: Table
) -> Table:
    """Features belong to an observation, and choices to some actions: they change with those."""
    network = vars(PolicyConfig(**{k: v for k, v in (own | start).items() if k in NETWORK_OPTIONS}))
    network = {name: network[name] for name in NETWORK_OPTIONS}
    possible = [*world.feature_forms()]
    if "features" not in start and own.get("features") not in possible:
        network["features"] = next(iter(possible), None)

    given = {name: value for name, value in (options | hp).items() if name in NETWORK_OPTIONS}
    usual = getattr(type(world.config), "actions", None)
    if "actions" in given or "choices" in options:
        if (given.get("actions") or usual) != (network["actions"] or usual):
            network["choices"] = None
        given["actions"] = "flat" if given.get("actions") == "flat" else None
    return network | given


def _beneath(world: World[Any], table: Mapping[str, Any], options: Table) -> Table:
    """Leave out of some options those that the user's take the place of."""
    given = {*options, *world.controls.ranges}
    replaced = set(given)
    for winner, losers in world.config.OVERRIDES.items():
        if options.get(winner) not in (None, False) or winner in world.controls.ranges:
            replaced |= {*losers}
        if given & {*losers}:
            replaced.add(winner)
    return {name: value for name, value in table.items() if name not in replaced}


def _for_sb3(world: World[Any], ours: Table, algo: str) -> Table:
    names = {*OF_THE_TASK} & {*recipe_type(algo).names()} | {*PolicyConfig.names()}
    recipe = {name: value for name, value in ours.items() if name in names}
    recipe["steps"] = ours.get("steps", USUAL_STEPS) // SLOWDOWN[algo]
    recipe["masks"] = algo == "sb3-maskable-ppo"
    if algo in ("sb3-dqn", "sb3-sac"):
        recipe["temperature"] = None
    forms = PolicyConfig(actions=ours["actions"], choices=ours["choices"]).forms()
    if algo == "sb3-dqn" and isinstance(
        world.with_forms(forms).action_set().space, spaces.MultiDiscrete
    ):
        recipe |= {"actions": "flat", "choices": None}
    return recipe
