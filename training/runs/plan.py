"""From what a user asks for to the record of a run, with every setting settled."""

import dataclasses
import importlib.metadata
import json
import os
import platform
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ...envs.core.building import rebuilt
from ...envs.core.options import GENERAL_FORMS, checked_choices
from ...envs.core.rng import checked_seed
from ...envs.core.world import World
from ...errors import BotyardError, brief, unknown
from ...make import make_world
from ...policies.loading import PRETRAINED, run_or_pretrained
from ...policies.migrations import RENAMED
from ...policies.run_folder import VERSION, Run, read_run
from ...policies.trained import NETWORK_OPTIONS, Interface, PolicyConfig, bounds_of
from ...registry import find_task, short_id
from ...version import __version__
from ..evaluation.levels import trained_levels
from ..evaluation.setup import resolve
from ..learner.hyperparameters import ALGORITHMS, USUAL_STEPS, PPORecipe, Recipe, recipe_type
from ..learner.recipes import Table, read_recipe, recipe_for
from .inputs import require_no_code, training_options, with_absolute_paths

LIBRARIES = ("numpy", "numba", "gymnasium", "torch")
SB3_LIBRARIES = ("stable-baselines3", "sb3-contrib")
#: What a run takes over along with another's weights, and the value where that one has none.
NETWORK_SHAPE = {"layers": (), "filters": (), "memory": 0, "activation": "relu"}
OF_KICKSTARTING = {"teacher_weights", "last_teacher_weights", "teacher_decay", "copied_parts"}
OF_THE_TEACHER = {"imitation_share", "imitation_rate", *OF_KICKSTARTING}
OF_PPO = {"learning_rate", "minibatch", "epochs", "entropy", "last_entropy", "clip"}


def plan(
    env_id: str,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    hp: Mapping[str, Any] | None = None,
    algo: str = "ppo",
    init: str | None = None,
    batch_scale: Callable[[int, int], int] | None = None,
) -> Run:
    """Settle everything about a run. `hp` replaces parts of the task's recipe.

    `batch_scale` is that of the `Hardware` that is to train it.
    """
    options, hp = plain_settings(env_id, options or {}), checked_hp(env_id, algo, hp or {})
    source = None if init is None else read_run(run_or_pretrained(init))
    if source is not None:
        connected = sorted(source["options"].keys() & source["forms"].keys())
        options = {name: source["options"][name] for name in connected} | options
    world = resolve(env_id, "idle", options).world
    _require_played_as_trained(world, options, hp)
    start = _taken_from(source, env_id, algo) if source else {}
    settings = recipe_for(world, algo, options, hp, start)
    config = PolicyConfig(**{k: settings.pop(k) for k in PolicyConfig.names() if k in settings})
    recipe = recipe_type(algo)(**settings)
    _require_applied(algo, config, recipe, hp)
    interface = Interface(world, config, {})
    if batch_scale and algo == "ppo" and not hp.keys() & {"seats", "minibatch"}:
        recipe = _scaled(recipe, batch_scale, interface.layout.size, env_id, hp)
    is_asked = bool(hp.get("masks")) or algo == "sb3-maskable-ppo"
    if interface.masker and "features" in world.config.forms().values() and not is_asked:
        # `predict` will be given only the features, and few masks can be told from those.
        config = dataclasses.replace(config, masks=interface.masker.masks_features)
    if hp.get("masks") and not interface.masker:
        raise BotyardError("masks has no effect: no mask can be told from what this network reads")
    if "options" not in hp:
        _require_same_inputs(interface.world, recipe.options)
    run: Run = {
        "version": VERSION,
        "env": world.task_id,
        "seed": checked_seed(seed),
        "algo": algo,
        "options": options,
        "forms": {k: v for k, v in world.config.forms().items() if k not in GENERAL_FORMS},
        "policy": dataclasses.asdict(config),
        "recipe": dataclasses.asdict(recipe),
        "versions": [versions(algo)],
    }
    if bounds := {} if interface.features else bounds_of(interface.layout):
        run["bounds"] = bounds
    if init is not None and source is not None:
        run["init"], run["trained_levels"] = init, [*map(list, trained_levels(source))]
        if config.features == source["policy"]["features"]:  # its weights count on these
            run |= {name: source[name] for name in ("bounds", "own_mask") if name in source}  # type: ignore[typeddict-item]
    return run


def _scaled(
    recipe: Recipe, batch_scale: Callable[[int, int], int], inputs: int, env_id: str, hp: Table
) -> Recipe:
    """Grow a recipe's batch, and keep its number of updates: the user's steps may allow less."""
    scale = batch_scale(recipe.seats, 4 * inputs * recipe.seats * (recipe.rollout_steps + 1))
    steps = recipe.steps and recipe.steps * scale
    if given := hp.get("steps"):
        usual = read_recipe(short_id(find_task(env_id).id)).get("steps", USUAL_STEPS)
        scale, steps = max(min(scale, given // usual), 1), given
    return dataclasses.replace(
        recipe, steps=steps, seats=recipe.seats * scale, minibatch=recipe.minibatch * scale
    )


def _taken_from(source: Run, env_id: str, algo: str) -> dict[str, Any]:
    """Return the hyper-parameters of a run that starts from weights, and needs no first steps."""
    names, own = recipe_type(algo).names(), read_recipe(short_id(find_task(env_id).id))
    start = {name: source["recipe"].get(name, NETWORK_SHAPE[name]) for name in NETWORK_SHAPE}
    start |= {"curriculum": (), "imitate": None}
    if "last_entropy" in own:
        start["entropy"] = own["last_entropy"]
    policy = dict(source["policy"])
    if source["algo"] != algo:
        del policy["masks"], policy["temperature"]
    return {name: value for name, value in start.items() if name in names} | policy


def _require_played_as_trained(world: World[Any], options: Table, hp: Table) -> None:
    for table in training_options(hp):
        for name in sorted(table.keys() & {*world.config.FORMS, *NETWORK_OPTIONS}):
            raise BotyardError(
                f"{name} must be the same in training and in play, so give it as an option of the "
                "task, and not in the hyper-parameters options or curriculum"
            )
    for name in sorted(options.keys() & hp.keys() & {*NETWORK_OPTIONS} - {"actions"}):
        raise BotyardError(f"{name} is given twice: as an option, and as a hyper-parameter")


def _require_same_inputs(world: World[Any], own: Table) -> None:
    """A recipe may train on smaller pictures, which give the same features as the task's own."""
    forms = world.source().config.forms()
    usual, played = (w.with_forms(forms) for w in (make_world(world.task_id), world))
    shapes = [
        {k: f.shape for k, f in w.observation_form().layout.fields.items()} for w in (usual, played)
    ]
    for name, value in own.items():
        if world.config.number_type(name) if name in world.config.names() else False:
            trained = rebuilt(played, {name: value}).observation_form().layout.fields
            for field, shape in shapes[1].items():
                if trained[field].shape != shape != shapes[0].get(field):
                    raise BotyardError(
                        f"the recipe trains with {name}={value}, which suits only the task's own "
                        f"shape of {field!r}; set {name} too"
                    )


def only_imitates(recipe: Recipe) -> bool:
    return isinstance(recipe, PPORecipe) and bool(recipe.imitate) and recipe.imitation_share == 1


def _require_applied(algo: str, config: PolicyConfig, recipe: Recipe, hp: Table) -> None:
    for name in sorted(hp.keys() & OF_THE_TEACHER):
        if not getattr(recipe, "imitate", None):
            raise BotyardError(f"{name} has no effect without a policy to imitate")
    for name in sorted(hp.keys() & (OF_PPO | OF_KICKSTARTING)):
        if only_imitates(recipe):
            raise BotyardError(
                f"{name} has no effect, since this run only imitates, at its imitation_rate; "
                "set imitation_share below 1 for PPO to follow"
            )
    is_kickstarted = isinstance(recipe, PPORecipe) and any(
        [*recipe.teacher_weights, *recipe.last_teacher_weights]
    )
    if "teacher_decay" in hp and not is_kickstarted:
        raise BotyardError("teacher_decay has no effect without teacher_weights")
    if config.masks and algo not in ("ppo", "sb3-maskable-ppo"):
        raise BotyardError(f"{algo} cannot use masks; ppo and sb3-maskable-ppo can")
    if config.temperature is not None and algo in ("sb3-dqn", "sb3-sac"):
        raise BotyardError(f"a run of {algo} keeps only its best action, so it has no temperature")


def stored_init(env_id: str, init: str | os.PathLike[str] | None) -> str | None:
    """Name the run whose weights a new one starts from: by its absolute path, or as an id."""
    if init is None:
        return None
    if not isinstance(init, str | os.PathLike):
        raise BotyardError(f"init must be a run folder, an id or 'pretrained', not {brief(init)}")
    if init == "pretrained":
        init = short_id(find_task(env_id).id)
    folder = run_or_pretrained(init)
    return folder.name if folder.parent == PRETRAINED else str(folder.absolute())


def checked_hp(env_id: str, algo: str, hp: Mapping[str, Any]) -> dict[str, Any]:
    """Refuse a name that the algorithm does not have, and make the values plain JSON."""
    if not isinstance(hp, Mapping):
        raise BotyardError(f"hp must map hyper-parameters to values, not {brief(hp)}")
    kind = recipe_type(algo)
    names = [*kind.names(), *PolicyConfig.names()]
    for name in (name for name in hp if name not in names):
        if name in RENAMED:
            raise BotyardError(f"{name} is now {RENAMED[name][0]}, as the env's option is called")
        if owners := [other for other, each in ALGORITHMS.items() if name in each.names()]:
            raise BotyardError(f"{name} is a hyper-parameter of {', '.join(owners)}, not of {algo}")
        raise unknown("hyper-parameter", name, names)
    plain = plain_settings(env_id, hp)
    for name in plain.keys() & kind.names():
        if isinstance(value := plain[name], float) and kind.number_type(name) is int:
            plain[name] = int(value) if value.is_integer() else value  # as 1e6 is
    if plain.get("choices") is not None:
        plain["choices"] = [*map(list, checked_choices(plain["choices"]) or ())]
    if plain.get("imitate") == "none":
        plain["imitate"] = None
    require_no_code(plain)
    return plain


def plain_settings(env_id: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return settings as `run.json` would give them back."""

    def plain(value: Any) -> Any:
        if isinstance(value, np.generic | np.ndarray):
            return value.tolist()
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        raise BotyardError(
            f"a run stores its settings as JSON, so it cannot take {brief(value)}; "
            "give a name or a file"
        )

    return with_absolute_paths(env_id, json.loads(json.dumps(dict(settings), default=plain)))


def stored_recipe(run: Run) -> Recipe:
    require_no_code(run["recipe"])
    return recipe_type(run["algo"]).parse({}, run["recipe"])


def versions(algo: str) -> dict[str, str]:
    """The versions of Python, and of the libraries that decide a run's weights."""
    found = {"python": platform.python_version(), "botyard": __version__}
    wanted = LIBRARIES if algo == "ppo" else LIBRARIES + SB3_LIBRARIES
    return found | {name: importlib.metadata.version(name) for name in wanted}
