"""From a name, a path or an object to a policy."""

import inspect
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..envs.core.engine.players import Policy
from ..envs.core.text import TextWorld
from ..envs.core.world import World
from ..errors import BotyardError, brief, class_place, function_place, unknown
from ..registry import TASKS, TEXT_TASKS, Task, find_task, load_entry_point, short_id
from ..scripted.baseline import Baseline
from .base import BatchedPolicy
from .compiled import CompiledPolicy, load_baseline
from .run_folder import load_run
from .sb3 import ModelPolicy, saved_model
from .simple import IdlePolicy, Random
from .text import TextPolicy
from .users.agents import BatchedAgent, CallableAgent, FunctionPolicy, PlainAgent, PredictingAgent
from .users.copies import is_sb3
from .users.source_file import agent_in, is_source_file

PRETRAINED = Path(__file__).with_name("pretrained")  # a run folder for each id


def load(policy: Any, world: World[Any], seats: Sequence[int] = (), **wrappers: Any) -> Policy:
    """Load a policy, and check that it fits a world.

    Args:
        policy: A name, a run folder, an SB3 `.zip`, "module:callable", a function or an agent.
        world: The world that it is to play in.
        seats: The seats that it is to play, if they are known.
        **wrappers: For an SB3 model without its env: `vecnormalize` and `frame_stack`.
    """
    loaded = _load(policy, world, seats, wrappers)
    if isinstance(world, TextWorld) and not isinstance(loaded, TextPolicy):
        return TextPolicy(loaded, world)
    is_beside_learner = bool(seats) and world.learner not in seats
    return loaded.holding() if is_beside_learner and isinstance(loaded, ModelPolicy) else loaded


def in_numbers(name: str, world: World[Any], seats: Sequence[int] = ()) -> Policy:
    """Load a baseline as it plays the world's own observations, also beneath a text layer."""
    return _load(name, world, seats, {})


def _load(policy: Any, world: World[Any], seats: Sequence[int], wrappers: dict[str, Any]) -> Policy:
    if wrappers := {name: value for name, value in wrappers.items() if value is not None}:
        return _wrapped_model(policy, world, **wrappers)
    if isinstance(policy, str | os.PathLike) and is_source_file(policy):
        path = Path(os.path.expanduser(policy))  # noqa: PTH111
        return _users_own(path.name, agent_in(path), world, seats)
    if isinstance(policy, os.PathLike):
        return _stored(Path(policy), world)
    if not isinstance(policy, str):
        return _users_own(getattr(policy, "__name__", type(policy).__name__), policy, world, seats)
    task = find_task(world.task_id)
    if policy == "random":
        return CompiledPolicy(policy, Random(world), world.config.forms())
    if policy == "idle":
        return IdlePolicy(world)
    if policy == "pretrained":
        return load_run(policy, _pretrained(task), world)
    name = (task.scripted or policy) if policy == "scripted" else policy
    if name in task.baselines:
        return load_baseline(name, load_entry_point(task.baselines[name]), world, seats)
    if policy == "scripted":  # a default, so the caller may never have named it
        ways = "name another policy, such as 'random', as policy=, others= or opponents="
        raise BotyardError(f"{task.id} has no scripted baseline; register one, or {ways}")
    if re.fullmatch(r"[\w.]+:[\w.]+", policy) and not os.path.lexists(policy):
        return _users_own(policy, load_entry_point(policy), world, seats)
    if os.path.lexists(policy) or Path(policy).stem != policy:
        return _stored(Path(policy), world)
    mistake = unknown("policy", policy, policy_names(task))
    raise BotyardError(f"{mistake}, or give a run folder, a .zip or module:callable")


def _pretrained(task: Task) -> Path:
    if task.id in TEXT_TASKS:
        raise BotyardError(f"{task.id} is played in text, and has no pretrained policy")
    if not (folder := PRETRAINED / short_id(task.id)).is_dir():
        raise BotyardError(f"{task.id} has no pretrained policy; make one with `botyard train`")
    return folder


def run_or_pretrained(name: str | os.PathLike[str]) -> Path:
    """Return the path of a run folder. An id stands for its pretrained policy's."""
    if any(name in (env_id, env_id.partition("/")[2]) for env_id in TASKS):
        return _pretrained(find_task(name))
    return Path(os.path.expanduser(name))  # noqa: PTH111


def is_model(policy: Any) -> bool:
    """Whether a policy, as a user gives it, is a Stable-Baselines3 model or its `.zip`."""
    return is_sb3(policy) or (
        isinstance(policy, str | os.PathLike) and Path(policy).suffix.lower() == ".zip"
    )


def _wrapped_model(policy: Any, world: World[Any], **wrappers: Any) -> Policy:
    if not is_model(policy):
        raise BotyardError(f"{' and '.join(wrappers)} is for an SB3 model, not {brief(policy)}")
    if is_sb3(policy):
        return ModelPolicy(type(policy).__name__, policy, world, **wrappers)
    return saved_model(Path(os.path.expanduser(policy)), world, **wrappers)  # noqa: PTH111


def policy_name(value: Any) -> str:
    """Name a policy as a user gives it, or a list of them."""
    if isinstance(value, list | tuple):
        return ", ".join(dict.fromkeys(map(policy_name, value)))
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    return str(getattr(value, "name", None) or getattr(value, "__name__", type(value).__name__))


def policy_names(task: Task) -> list[str]:
    """List the names of a task's policies. Each wins over a folder of the same name."""
    names = ["random", "idle", *["scripted"] * bool(task.baselines), *task.baselines]
    return names + ["pretrained"] * (PRETRAINED / short_id(task.id)).is_dir()


def _stored(path: Path, world: World[Any]) -> Policy:
    path = Path(os.path.expanduser(path))  # noqa: PTH111  # Path's own fails on an unknown user
    if path.suffix.lower() == ".zip" and not os.path.isdir(path):  # noqa: PTH112
        return saved_model(path, world)
    if not os.path.isdir(path):  # noqa: PTH112  # Path's own raises for a name that is too long
        problem = (
            "not a run folder or a .zip, nor a .py file"
            if os.path.lexists(path)
            else "no such run folder"
        )
        raise BotyardError(f"{path}: {problem}")
    return load_run(str(path), path, world)


def _users_own(name: str, found: Any, world: World[Any], seats: Sequence[int]) -> Policy:
    """Wrap a `Baseline`, an SB3 model, an agent or its class, or a function of one observation."""
    is_class = isinstance(found, type)
    if is_class and issubclass(found, Baseline):
        return load_baseline(name, found, world, seats)
    if isinstance(found, BatchedPolicy | BatchedAgent | TextPolicy):
        return found
    if is_sb3(found):
        return ModelPolicy(name, found, world)
    if is_class:
        _require_call(name, found, "no arguments")
    own = [None] * is_class  # `self`, which a class's functions still take
    if hasattr(found, "predict"):
        return _predicting(getattr(found, "name", name), found, world)
    is_callable = any("__call__" in vars(k) for k in found.__mro__) if is_class else callable(found)
    if hasattr(found, "act") and not is_callable:
        is_method = inspect.isfunction(inspect.getattr_static(found, "act"))
        _require_call(name, found.act, "act(percepts)", *own * is_method, None)
        return PlainAgent(name, found, world)
    if not is_callable:
        given = class_place(found) if is_class else brief(found)
        raise BotyardError(
            f"{given} is no policy, which must have predict() or act(), or be callable"
        )
    _require_call(name, found.__call__ if is_class else found, "one observation", *own, None)
    is_function = inspect.isfunction(found) or inspect.isbuiltin(found)
    return (FunctionPolicy if is_function else CallableAgent)(name, found, world)


def _predicting(name: str, found: Any, world: World[Any]) -> Policy:
    """One with `initial_state` keeps its memory in the state, so one object can play all seats."""
    agent = found() if isinstance(found, type) else found
    keywords = dict.fromkeys(("state", "episode_start", "deterministic"))
    _require_call(name, agent.predict, f"predict(obs, {', '.join(keywords)})", None, **keywords)
    if hasattr(agent, "initial_state"):
        return BatchedAgent(name, agent)
    return PredictingAgent(name, agent, world)


def _require_call(name: str, function: Any, wanted: str, *arguments: Any, **named: Any) -> None:
    try:
        inspect.signature(function).bind(*arguments, **named)
    except TypeError as error:
        where = function_place(function.__init__ if inspect.isclass(function) else function)
        raise BotyardError(f"the policy {name} is called with {wanted}: {error}{where}") from None
    except ValueError:
        pass  # a built-in with no signature to check
