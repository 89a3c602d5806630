"""What a sweep searches, and how Optuna chooses from it."""

import json
from collections.abc import Mapping
from typing import Any

import optuna
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import TrialState

from ...errors import BotyardError, brief
from ...policies.trained import PolicyConfig
from ..learner.hyperparameters import recipe_type
from .folders import try_out
from .plan import checked_hp, only_imitates, plan

#: An algorithm searches those that it has, unless it is given a space.
USUAL_SPACE: dict[str, Any] = {
    "learning_rate": "0.0003:0.03:log",
    "minibatch": [256, 512, 1024, 2048, 4096],
    "epochs": [1, 2, 4],
    "entropy": "0.001:0.1:log",
    "gae_lambda": "0.6:0.98",
    "gradient_steps": [1, 2, 4],
}
#: For a run with no PPO after its imitation.
IMITATION_SPACE = {"imitation_rate": "0.0003:0.03:log"}


def checked_space(
    env_id: str, algo: str, space: Any, options: dict[str, Any], hp: dict[str, Any]
) -> dict[str, Any]:
    """Return a space as plain JSON, or refuse one with a value that no run could take."""
    if space is None:
        recipe = recipe_type(algo)(**plan(env_id, 0, options, hp, algo)["recipe"])
        usual = IMITATION_SPACE if only_imitates(recipe) else USUAL_SPACE
        space = {name: usual[name] for name in usual if name in recipe.names() and name not in hp}
    if not isinstance(space, Mapping) or not space:
        raise BotyardError(f"space must name one or more hyper-parameters, not {brief(space)}")
    checked_hp(env_id, algo, dict.fromkeys(space))
    plain = {}
    for name, span in space.items():
        if name in hp:
            raise BotyardError(f"{name} is both fixed and searched; leave one out")
        if isinstance(span, list | tuple) and span:
            values = plain[name] = [checked_hp(env_id, algo, {name: each})[name] for each in span]
        else:
            plain[name], ends = span, _range(algo, name, span)
            values = [ends.low, ends.high]
        for value in values:
            try_out(plan(env_id, 0, options, hp | {name: value}, algo))
    return plain


def _range(algo: str, name: str, span: Any) -> FloatDistribution | IntDistribution:
    number = (PolicyConfig if name in PolicyConfig.names() else recipe_type(algo)).number_type(name)
    try:
        low, high, *scale = span.split(":")
        if number is None or scale not in ([], ["log"]):
            raise ValueError
        kind: Any = IntDistribution if number is int else FloatDistribution
        return kind(number(low), number(high), log=bool(scale))
    except (AttributeError, ValueError):
        ranges = ", or LOW:HIGH, or LOW:HIGH:log with LOW above 0" if number else ""
        raise BotyardError(
            f"the space of {name} must be a list of choices{ranges}, not {brief(span)}"
        ) from None


def holds(settings: dict[str, Any], values: Any) -> bool:
    """Whether some values are a point of a sweep's space."""
    space = settings["space"]
    if not isinstance(values, dict) or values.keys() != space.keys():
        return False
    for name, value in values.items():
        if isinstance(space[name], list):
            is_inside = value in space[name]
        else:
            ends = _range(settings["algo"], name, space[name])
            is_inside = isinstance(value, type(ends.low)) and ends.low <= value <= ends.high
        if not is_inside:
            return False
    return True


def suggest(
    settings: dict[str, Any], trials: list[dict[str, Any]], count: int, random_trials: int
) -> list[dict[str, Any]]:
    """Choose the next trials' values. The study is made anew from those that have ended."""
    space = settings["space"]
    listed = {name for name, span in space.items() if isinstance(span, list)}
    distributions: dict[str, Any] = {
        name: CategoricalDistribution(list(map(json.dumps, span)))  # Optuna takes no lists
        if name in listed
        else _range(settings["algo"], name, span)
        for name, span in space.items()
    }
    sampler = optuna.samplers.TPESampler(
        n_startup_trials=random_trials, seed=hash((settings["seed"], len(trials))) % 2**32
    )
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    optuna.logging.set_verbosity(verbosity)
    for trial in trials:
        params = {k: json.dumps(v) if k in listed else v for k, v in trial["hp"].items()}
        state = TrialState.PRUNED if trial["score"] is None else TrialState.COMPLETE
        study.add_trial(
            optuna.trial.create_trial(
                state=state, value=trial["score"], params=params, distributions=distributions
            )
        )
    asked = [study.ask(distributions).params for _ in range(count)]
    return [{k: json.loads(v) if k in listed else v for k, v in each.items()} for each in asked]
