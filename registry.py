"""The one table of tasks. `tasks.py` has the bundled rows.

It is plain data: entry points are loaded only when they are used.
"""

import importlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import gymnasium
import pettingzoo

from .errors import BotyardError, brief, unknown, whole_number
from .pickling import dumps, loads

NAMESPACE = "botyard"


@dataclass(frozen=True)
class Task:
    """One row of the table. `register` describes the fields."""

    id: str
    entry_point: Any
    summary: str = ""
    max_episode_steps: int | None = None
    main_metric: str = "return"
    options: Mapping[str, Any] = field(default_factory=dict)
    baselines: Mapping[str, Any] = field(default_factory=dict)
    scripted: str | None = None


TASKS: dict[str, Task] = {}


class TravellingId(str):
    """An id whose pickle holds its task, so that a spawned worker can make an env from its spec."""

    __slots__ = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrived, (str(self), dumps(TASKS[self]))

    def __deepcopy__(self, memo: object) -> Self:
        return self


def _arrived(env_id: str, task: bytes) -> TravellingId:
    if env_id not in TASKS:
        fields = vars(loads(task))
        if env_id not in TASKS:  # loading it imports its world's module, which may register it
            register(**fields)
    return TravellingId(env_id)


#: The tasks that are played in text. They have no batches, and so are kept apart.
TEXT_TASKS: dict[str, Task] = {}


def register(
    id: str,
    entry_point: Any,
    *,
    summary: str = "",
    max_episode_steps: int | None = None,
    main_metric: str = "return",
    options: Mapping[str, Any] | None = None,
    baselines: Mapping[str, Any] | None = None,
    scripted: str | None = None,
) -> None:
    """Add a task to botyard, Gymnasium and PettingZoo.

    Args:
        id: The task's id, such as "mine/Tug-v0". Without a namespace, it goes into "botyard".
        entry_point: A `World` subclass, or "module:name" for one. Text is imported only when the
            task is first made.
        summary: One line, which `botyard list` shows.
        max_episode_steps: The step limit, which truncates an episode. None is no limit.
        main_metric: The metric by which policies are ranked: "return", or one of the world's own.
        options: The task's defaults for its world's options.
        baselines: The task's scripted baselines by name. Each is a `Baseline` subclass, or
            "module:name" for one.
        scripted: The baseline that the policy "scripted" stands for. The default is the first.

    Raises:
        BotyardError: If the id is malformed or already registered.
    """
    if not isinstance(id, str) or not re.fullmatch(r"([\w-]+/)?[\w.-]+-v\d+", id):
        raise BotyardError(f"an id must look like 'namespace/Name-v0', not {brief(id)}")
    id = id if "/" in id else f"{NAMESPACE}/{id}"
    if id in TASKS or id in TEXT_TASKS:
        raise BotyardError(f"{id} is already registered")
    if max_episode_steps is not None:
        max_episode_steps = whole_number("max_episode_steps", max_episode_steps, 1)
    baselines = dict(baselines or {})
    if scripted is not None and scripted not in baselines:
        raise unknown("baseline", scripted, baselines)
    best = scripted or next(iter(baselines), None)
    defaults = dict(options or {})
    TASKS[id] = Task(
        id, entry_point, summary, max_episode_steps, main_metric, defaults, baselines, best
    )
    gymnasium.register(
        id,
        entry_point="botyard.make:single_env",
        vector_entry_point="botyard.make:vector_env",
        max_episode_steps=max_episode_steps,
        # The env does both jobs itself, and each wrapper would slow every step.
        order_enforce=False,
        disable_env_checker=True,
        kwargs={"env_id": TravellingId(id)},
    )
    if hasattr(pettingzoo, "register"):
        for api in ("parallel", "aec"):
            pettingzoo.register(api, id, f"botyard.make:{api}_env", kwargs={"env_id": id})


def find_task(env_id: object) -> Task:
    """Look up an id, with or without its namespace. "module:id" imports the module first."""
    module, _, name = str(env_id).rpartition(":")
    if module:
        load_entry_point(f"{module}:__name__")
    tasks = TASKS | TEXT_TASKS
    for candidate in (name, f"{NAMESPACE}/{name}"):
        if candidate in tasks:
            return tasks[candidate]
    matches = [task for task in tasks.values() if task.id.partition("/")[2] == name]
    if len(matches) == 1:
        return matches[0]
    raise unknown("id", short_id(name), map(short_id, tasks))


def require_numbers(env_id: object, purpose: str) -> None:
    """Refuse a task that is played in text."""
    if (task := find_task(env_id)).id in TEXT_TASKS:
        raise BotyardError(
            f"{short_id(task.id)} is played in text, and {purpose} needs numbers; "
            "it works with gym.make, evaluate and record"
        )


def short_id(env_id: str) -> str:
    return env_id.removeprefix(f"{NAMESPACE}/")


def load_entry_point(entry_point: Any) -> Any:
    """Import "module:name". Anything else is the object itself."""
    if not isinstance(entry_point, str):
        return entry_point
    if not re.fullmatch(r"\w+(\.\w+)*:\w+(\.\w+)*", entry_point):
        raise BotyardError(f"{brief(entry_point)} must have the form 'module:name'")
    module, _, path = entry_point.partition(":")
    try:
        found = importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise BotyardError(f"cannot load {module}: no module named {error.name}") from error
    for name in path.split("."):
        if not hasattr(found, name):
            raise BotyardError(f"cannot load {entry_point}: {module} has no {path}")
        found = getattr(found, name)
    return found


def register_text(task: Task) -> None:
    """Add a task that is played in text, to botyard and Gymnasium."""
    TEXT_TASKS[task.id] = task
    gymnasium.register(
        task.id,
        entry_point="botyard.make:text_env",
        max_episode_steps=task.max_episode_steps,
        order_enforce=False,
        disable_env_checker=True,
        kwargs={"env_id": task.id},
    )
