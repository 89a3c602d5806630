"""How each task is trained. A recipe is a table of hyper-parameters, as `--hp` takes them."""

from typing import Any

from ...envs.core.world import World
from ...policies.decoding import ActionDecoder
from ...policies.features import extractor_type
from ...policies.trained import PolicyConfig
from ...registry import find_task, short_id
from .hyperparameters import USUAL_STEPS, recipe_type
from .tuned import BY_LENS, RECIPES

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


def recipe_for(world: World[Any], algo: str = "ppo") -> dict[str, Any]:
    """Return a task's recipe for an algorithm, less what does not fit the user's options."""
    recipe = dict(RECIPES.get(short_id(world.task_id), {}))
    if (lens := _lens_for(world, recipe.get("lens", "plain"))) != recipe.get("lens", "plain"):
        recipe |= {"lens": lens, "filters": ()} | BY_LENS.get(lens, {})
    if world.given_options.keys() - {*world.config.FORMS, "action_repeat"}:
        recipe.pop("curriculum", None)  # it leads up to the task's own options
    if algo != "ppo":
        recipe = _for_sb3(recipe, algo)
    return recipe | _fitting_choices(world, recipe)


def _lens_for(world: World[Any], own: str) -> str:
    """A recipe's own feature extractor is for its task's own observation."""
    usual = find_task(world.task_id).options.get("observation")
    is_usual = world.given_options.get("observation", usual) == usual
    names = (own, *BY_LENS) if is_usual and own != "plain" else (*BY_LENS, own)
    return next(name for name in (*names, "plain") if extractor_type(name).fits(world))


def _for_sb3(ours: dict[str, Any], algo: str) -> dict[str, Any]:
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


def _fitting_choices(world: World[Any], recipe: dict[str, Any]) -> dict[str, Any]:
    """A recipe's choices are among its task's default actions, of which small teams have fewer."""
    space = world.action_form_in_use().space
    if space.dtype.kind == "f" or world.config.is_flat:
        return {"flat": False, "choices": None}
    is_flat = recipe.get("flat", False) and bool(space.shape)
    if recipe.get("choices") is None:
        return {"flat": is_flat}
    allowed = ActionDecoder(world, None, is_flat).values
    kept = (tuple(v for v in part if v in some) for part, some in zip(recipe["choices"], allowed))
    return {"choices": tuple(kept)}
