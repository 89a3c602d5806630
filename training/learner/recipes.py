"""How each task is trained. A recipe is a table of hyper-parameters, as `--hp` takes them."""

from typing import Any

from ...envs.core.world import World
from ...policies.decoding import ActionDecoder
from ...policies.features import extractor_type
from ...policies.trained import PolicyConfig
from ...registry import find_task, short_id
from .hyperparameters import USUAL_STEPS, recipe_type
from .tuned import BY_LENS, RECIPES, Table

MOST_IMITATION_IN_SELF_PLAY = 0.5  # of the run, since only PPO learns from those games
CAMERA_SIZES = {"camera_width", "camera_height"}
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


def recipe_for(
    world: World[Any], algo: str, options: Table, hp: Table, is_begun: bool = False
) -> Table:
    """Lay a user's hyper-parameters over a task's recipe, less what then no longer fits.

    Args:
        world: With the user's options.
        algo: The algorithm that it is for.
        options: The user's options, those of the seats included.
        hp: The user's hyper-parameters.
        is_begun: The run starts from trained weights, and so needs no first steps.
    """
    recipe = dict(RECIPES.get(short_id(world.task_id), {}))
    if (lens := _lens_for(world, recipe.get("lens", "plain"))) != recipe.get("lens", "plain"):
        recipe |= {"lens": lens, "filters": ()} | BY_LENS.get(lens, {})
    if algo != "ppo":
        recipe = _for_sb3(recipe, algo)
    recipe |= _fitting_choices(world, recipe)

    forms = set(world.config.FORMS)
    changed = {name for name, value in hp.items() if value not in (recipe.get(name), None)}
    if "lens" in changed or options.keys() & CAMERA_SIZES:
        # Its smaller pictures give the inputs of the task's own only through its own lens.
        own = recipe.get("options", {})
        recipe["options"] = {name: own[name] for name in own if name not in CAMERA_SIZES}
    unfit = set()
    if is_begun or options.keys() - forms or changed & {"imitate", "lens", "critic"}:
        unfit |= {"curriculum"}
    if is_begun:
        unfit |= {"imitate"}
        if "last_entropy" in recipe:
            recipe["entropy"] = recipe["last_entropy"]
    if "imitate" in changed:  # the teacher's own actions must be within reach
        unfit |= {"choices", "flat", "repeat"}
    if hp.get("flat", recipe["flat"]) != recipe["flat"]:
        unfit |= {"choices"}
    if "action_repeat" in options:
        unfit |= {"repeat"}
    recipe = {name: value for name, value in recipe.items() if name not in unfit}
    if hp.get("seconds") is not None:
        recipe["steps"] = None
    if hp.get("self_play") and "imitation_share" in recipe:
        recipe["imitation_share"] = min(recipe["imitation_share"], MOST_IMITATION_IN_SELF_PLAY)
    return recipe | hp


def _lens_for(world: World[Any], own: str) -> str:
    """A recipe's own feature extractor is for its task's own observation."""
    usual = find_task(world.task_id).options.get("observation")
    is_usual = world.given_options.get("observation", usual) == usual
    names = (own, *BY_LENS) if is_usual and own != "plain" else (*BY_LENS, own)
    return next(name for name in (*names, "plain") if extractor_type(name).fits(world))


def _for_sb3(ours: Table, algo: str) -> Table:
    names = {*OF_THE_TASK} & {*recipe_type(algo).names()} | {*PolicyConfig.names()}
    recipe = {name: value for name, value in ours.items() if name in names}
    recipe["steps"] = ours.get("steps", USUAL_STEPS) // SLOWDOWN[algo]
    recipe["masks"] = algo == "sb3-maskable-ppo"
    if algo in ("sb3-dqn", "sb3-sac"):
        recipe["temperature"] = None
    is_one_value = sum(len(part) > 1 for part in recipe.get("choices") or ()) == 1
    if algo == "sb3-dqn" and not is_one_value:
        recipe |= {"flat": True, "choices": None}
    return recipe


def _fitting_choices(world: World[Any], recipe: Table) -> Table:
    """A recipe's choices are among its task's default actions, of which small teams have fewer."""
    space = world.action_form_in_use().space
    if space.dtype.kind == "f" or world.config.is_flat:
        return {"flat": False, "choices": None}
    is_flat = recipe.get("flat", False) and bool(space.shape)
    if recipe.get("choices") is None:
        return {"flat": is_flat}
    allowed = ActionDecoder(world, None, is_flat).values
    kept = (tuple(v for v in part if v in some) for part, some in zip(recipe["choices"], allowed))
    return {"flat": is_flat, "choices": tuple(kept)}
