"""A label on an env's action space, which says what the env was made with.

Stable-Baselines3 saves a model's spaces and nothing else of its env. Wrappers of observations leave
the action space alone, so the label reaches a `.zip`. It is plain data, in the shape of `run.json`.
"""

import copy
import os
from typing import Any

from .actions import ActionSpace
from .world import World

ATTRIBUTE = "botyard_label"


def labelled_action_space(world: World[Any]) -> ActionSpace:
    space = copy.copy(world.action_set().space)
    vars(space)[ATTRIBUTE] = {
        "config": type(world.config).__name__,
        "forms": world.config.forms(),
        "action_repeat": world.controls.action_repeat,
        "recipe": {"curriculum": []},
    }
    note_levels(space, world)
    return space


def note_levels(space: ActionSpace, world: World[Any]) -> None:
    """Add a world's set of levels and its stage files to those that the env has played."""
    controls, lessons = world.controls, vars(space)[ATTRIBUTE]["recipe"]["curriculum"]
    stages = controls.stages or [vars(world.config).get("stage")]
    files = [os.fspath(stage) for stage in stages if isinstance(stage, str | os.PathLike)]
    levels = {"start_level": controls.start_level, "num_levels": controls.num_levels}
    if (lesson := {**levels, "stage": files or None}) not in lessons:
        lessons.append(lesson)


def label_of(space: Any) -> dict[str, Any] | None:
    return vars(space).get(ATTRIBUTE)
