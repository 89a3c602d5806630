"""From what a user asks for to the record of a run, with every setting settled."""

import dataclasses
import importlib.metadata
import json
import os
import platform
from collections.abc import Mapping
from typing import Any

import numpy as np

from ....envs.core.rng import checked_seed
from ....envs.core.world import World
from ....errors import BotyardError, brief, unknown
from ....policies.loading import PRETRAINED, run_or_pretrained
from ....policies.run_folder import VERSION, Run, read_run
from ....policies.trained import PolicyConfig
from ....registry import find_task, short_id
from ....version import __version__
from ...evaluation.setup import resolve
from ..hyperparameters import ALGORITHMS, Recipe, recipe_type
from ..recipes import recipe_for
from .inputs import require_no_code, training_options, with_absolute_paths

LIBRARIES = ("numpy", "numba", "gymnasium", "torch")
SB3_LIBRARIES = ("stable-baselines3", "sb3-contrib")
#: What a run takes over from the one whose weights it starts from, beside the wiring.
NETWORK_SHAPE = ("layers", "filters", "memory", "activation")


def plan(
    env_id: str,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    hp: Mapping[str, Any] | None = None,
    algo: str = "ppo",
    init: str | None = None,
) -> Run:
    """Settle everything about a run. `hp` replaces parts of the task's recipe."""
    options, hp = plain_settings(env_id, options or {}), checked_hp(env_id, algo, hp or {})
    taken: dict[str, Any] = {}
    if init is not None:
        source = read_run(run_or_pretrained(init))
        connected = source["options"].keys() & {*source["forms"], "action_repeat"}
        options = {name: source["options"][name] for name in sorted(connected)} | options
        taken = _network_of(source, algo)
    world = resolve(env_id, "idle", options).world
    _require_played_as_trained(world, hp)
    settings = recipe_for(world, algo, options, taken | hp, is_begun=init is not None)
    wiring = PolicyConfig(**{k: settings.pop(k) for k in PolicyConfig.names() if k in settings})
    recipe = recipe_type(algo)(**settings)
    _require_applied(algo, wiring, recipe, hp)
    run: Run = {
        "version": VERSION,
        "env": world.task_id,
        "seed": checked_seed(seed),
        "algo": algo,
        "options": options,
        "forms": world.config.forms(),
        "wiring": dataclasses.asdict(wiring),
        "recipe": dataclasses.asdict(recipe),
        "versions": [versions(algo)],
    }
    if init is not None:
        run["init"] = init
    return run


def _network_of(source: Run, algo: str) -> dict[str, Any]:
    """Return the hyper-parameters that a run takes over along with another's weights."""
    own = recipe_type(algo)()
    shape = {k: source["recipe"].get(k, getattr(own, k)) for k in NETWORK_SHAPE if k in own.names()}
    wiring = dataclasses.asdict(PolicyConfig(**source["wiring"]))
    if source["algo"] != algo:
        del wiring["masks"], wiring["temperature"]
    return shape | wiring


def _require_played_as_trained(world: World[Any], hp: Mapping[str, Any]) -> None:
    for table in training_options(hp):
        for name in sorted(table.keys() & {*world.config.FORMS, "action_repeat"}):
            raise BotyardError(
                f"{name} must be the same in training and in play, so give it as an option of the "
                "task, and not in the hyper-parameters options or curriculum"
            )


def _require_applied(algo: str, wiring: PolicyConfig, recipe: Recipe, hp: dict[str, Any]) -> None:
    for name in sorted(hp.keys() & {"imitation_share", "imitation_rate"}):
        if not getattr(recipe, "imitate", None):
            raise BotyardError(f"{name} has no effect without a policy to imitate")
    if wiring.masks and algo not in ("ppo", "sb3-maskable-ppo"):
        raise BotyardError(f"{algo} cannot use masks; ppo and sb3-maskable-ppo can")
    if wiring.temperature is not None and algo in ("sb3-dqn", "sb3-sac"):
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
        if owners := [other for other, each in ALGORITHMS.items() if name in each.names()]:
            raise BotyardError(f"{name} is a hyper-parameter of {', '.join(owners)}, not of {algo}")
        raise unknown("hyper-parameter", name, names)
    plain = plain_settings(env_id, hp)
    for name in plain.keys() & kind.names():
        if isinstance(value := plain[name], float) and kind.number_type(name) is int:
            plain[name] = int(value) if value.is_integer() else value  # as 1e6 is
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
