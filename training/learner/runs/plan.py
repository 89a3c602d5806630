"""From what a user asks for to the record of a run, with every setting settled."""

import dataclasses
import importlib.metadata
import json
import os
import platform
from collections.abc import Mapping
from typing import Any

import numpy as np

from .... import __version__
from ....envs.core.rng import checked_seed
from ....errors import BotyardError, brief, unknown
from ....policies.loading import PRETRAINED, run_or_pretrained
from ....policies.run_folder import VERSION, Run, read_run
from ....policies.trained import PolicyConfig
from ....registry import find_task, short_id
from ...evaluation.setup import EvaluationSetup
from ..hyperparameters import ALGORITHMS, Recipe, recipe_type
from ..recipes import recipe_for
from .inputs import require_no_code, with_absolute_paths

MOST_IMITATION_IN_SELF_PLAY = 0.5  # of the run, since only PPO learns from those games
LIBRARIES = ("numpy", "numba", "gymnasium", "torch")
SB3_LIBRARIES = ("stable-baselines3", "sb3-contrib")
#: What a run takes over from the one whose weights it starts from, beside the wiring.
NETWORK_SHAPE = ("layers", "filters", "memory", "activation")
#: What such a run has no need of.
FIRST_STEPS = ("curriculum", "imitate")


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
    world, kind = EvaluationSetup(env_id, "idle", options).world, recipe_type(algo)
    settings = recipe_for(world, algo)
    if init is not None:
        source = read_run(run_or_pretrained(init))
        shape = source["recipe"].keys() & NETWORK_SHAPE & set(kind.names())
        settings = {k: v for k, v in settings.items() if k not in (*NETWORK_SHAPE, *FIRST_STEPS)}
        settings |= dataclasses.asdict(PolicyConfig(**source["wiring"]))
        settings |= {name: source["recipe"][name] for name in shape}
    if "seconds" in hp:
        settings["steps"] = None
    if hp.get("self_play") and "imitation_share" in settings:
        settings["imitation_share"] = min(settings["imitation_share"], MOST_IMITATION_IN_SELF_PLAY)
    settings |= hp
    wiring = PolicyConfig(**{k: settings.pop(k) for k in PolicyConfig.names() if k in settings})
    _require_fit(algo, wiring)
    run: Run = {
        "version": VERSION,
        "env": world.task_id,
        "seed": checked_seed(seed),
        "algo": algo,
        "options": options,
        "forms": world.config.forms(),
        "wiring": dataclasses.asdict(wiring),
        "recipe": dataclasses.asdict(kind(**settings)),
        "versions": [versions(algo)],
    }
    if init is not None:
        run["init"] = init
    return run


def _require_fit(algo: str, wiring: PolicyConfig) -> None:
    if wiring.masks and algo not in ("ppo", "sb3-maskable-ppo"):
        raise BotyardError(f"{algo} cannot use masks; ppo and sb3-maskable-ppo can")
    if wiring.temperature is not None and algo in ("sb3-dqn", "sb3-sac"):
        raise BotyardError(f"a run of {algo} keeps only its best action, so it has no temperature")


def stored_init(env_id: str, init: str | os.PathLike[str] | None) -> str | None:
    """Name the run whose weights a new one starts from: by its absolute path, or as an id."""
    if init is None:
        return None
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
