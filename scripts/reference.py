"""Write docs/reference.md and docs/hyperparameters.md from the code. A test checks both."""

import dataclasses
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

from botyard.envs.wumpus.language.dialogue import METRICS as TEXT_METRICS
from botyard.make import make_world
from botyard.policies.trained import PolicyConfig
from botyard.registry import TASKS, TEXT_TASKS, Task, short_id
from botyard.training.learner.hyperparameters import ALGORITHMS

PAGE = Path(__file__).resolve().parents[1] / "docs" / "reference.md"
INTRODUCTION = """# Options and observations

The ids, options and observation layouts of each world. Options are keyword arguments of any
function that makes an env, and `--set key=value` in a command. Defaults are written as JSON, so
`null` is Python's `None`. An observation is a flat array, in which each field starts at the index
given.

`python scripts/reference.py` writes this page from the code.
"""
COLUMNS = ["Id", "Seats", "Step limit", "Action", "Metrics", "Baselines"]
HYPERPARAMETERS_PAGE = PAGE.with_name("hyperparameters.md")
HYPERPARAMETERS = """# Hyper-parameters

These are the names that `--hp` and `--space` take in [training](training.md). A task's recipe
replaces many of the defaults, and a run's `run.json` has the values that it used.

`python scripts/reference.py` writes this page from the code.
"""


def table(header: list[str], rows: list[list[str]]) -> Iterator[str]:
    for row in (header, ["---"] * len(header), *rows):
        yield f"| {' | '.join(row)} |"
    yield ""


def code(*values: Any) -> str:
    return ", ".join(f"`{value}`" for value in values)


def choices(config: Any, name: str) -> tuple[Any, ...]:
    hint = get_type_hints(type(config))[name]
    return get_args(hint) if get_origin(hint) is Literal else ()


def option_rows(worlds: list[Any]) -> list[list[str]]:
    """An option that only some of a world's tasks have is marked with their ids."""
    rows = []
    fields: dict[str, Any] = {}
    for field in (field for world in worlds for field in dataclasses.fields(world.config)):
        fields.setdefault(field.name, field)
    for name, field in fields.items():
        owners = [world for world in worlds if hasattr(world.config, name)]
        values = [json.dumps(getattr(world.config, name)) for world in owners]
        allowed = choices(owners[0].config, name)
        meaning = field.metadata["meaning"] + (
            f" One of {code(*allowed)}." if len(allowed) > 1 else ""
        )
        if len(owners) < len(worlds):
            meaning += f" Only for {code(*(short_id(world.task_id) for world in owners))}."
        rows.append([code(name), code(*(values[:1] if len(set(values)) == 1 else values)), meaning])
    return rows


def action_names(worlds: list[Any]) -> Iterator[str]:
    """A long run of numbered names is cut short."""
    rows = {}
    for world in worlds:
        form = world.action_form()
        parts = {f"Part {at}": names for at, names in enumerate(form.names)} | {
            "Flat": form.flat_names
        }
        for part, names in parts.items():
            shown = code(*names) if len(names) < 40 else f"{code(*names[:12])} … {code(names[-1])}"
            rows.setdefault((part, shown), []).append(short_id(world.task_id))
    yield "### Names for `choices`\n"
    named = [[code(*ids), part, names] for (part, names), ids in rows.items() if names]
    yield from table(["Ids", "Of", "Names, in order"], named)


def section(tasks: list[Task]) -> Iterator[str]:
    worlds = [make_world(task.id) for task in tasks]
    first = worlds[0]
    yield f"## {code(*(short_id(task.id) for task in tasks))}\n"
    rows = [
        [
            code(short_id(task.id)),
            str(len(world.seats())),
            str(task.max_episode_steps or "its clock"),
            code(world.action_set().space),
            code(*world.metrics.dtype.names),
            code(*task.baselines),
        ]
        for task, world in zip(tasks, worlds)
    ]
    yield from table(COLUMNS, rows)
    yield "### Options\n\nSeveral defaults are one for each id, in the order above.\n"
    yield from table(["Option", "Default", "Meaning"], option_rows(worlds))
    yield from action_names(worlds)
    listed = set()
    for form in choices(first.config, "observation") or [None]:
        world = first.with_forms({"observation": form}) if form else first
        title = f"Observation{f' `{form}`' if form else ''}"
        if name := world.features_name():
            source = world.source().config.observation
            yield f"### {title}\n\nThe features `{name}`, made from `{source}`.\n"
            continue
        yield from fields(title, world)
        for name in world.feature_forms():
            if name not in listed:
                yield from fields(f"Features `{name}`, made from `{form}`", world, features=name)
            listed.add(name)


def fields(title: str, world: Any, **forms: Any) -> Iterator[str]:
    layout = world.with_forms(forms).observation_layout()
    yield f"### {title}\n"
    yield f"On `{short_id(world.task_id)}`: {layout.size} values of `{layout.dtype}`.\n"
    rows = [
        [code(name), f"{layout[name].start}", " × ".join(map(str, f.shape)) or "1", f.meaning]
        for name, f in layout.fields.items()
    ]
    yield from table(["Field", "Starts at", "Shape", "Meaning"], rows)


def text_section(task: Task) -> Iterator[str]:
    world = make_world(task.id)
    metrics = [*world.metrics.dtype.names, *TEXT_METRICS]
    row = [code(short_id(task.id)), "1", str(task.max_episode_steps), "Text", code(*metrics)]
    yield f"## {row[0]}\n"
    yield from table(COLUMNS, [[*row, code(*task.baselines)]])
    yield "Its [own page](wumpus-text.md) has its observations, and says which options it takes.\n"


def page() -> str:
    groups: dict[Any, list[Task]] = {}
    for task in TASKS.values():
        if task.id.startswith("botyard/"):
            groups.setdefault(type(make_world(task.id).config).__module__, []).append(task)
    sections = [*map(section, groups.values()), *map(text_section, TEXT_TASKS.values())]
    return "\n".join([INTRODUCTION, *(line for lines in sections for line in lines)])


def hyperparameters_page() -> str:
    """A row for each name, with its default in each algorithm that has it."""
    columns: dict[Any, list[str]] = {}
    for algo, kind in ALGORITHMS.items():
        columns.setdefault(kind, []).append(algo)
    meanings: dict[str, str] = {}
    for field in (field for kind in columns for field in dataclasses.fields(kind)):
        meanings.setdefault(field.name, field.metadata["meaning"])
    rows = []
    for name, meaning in meanings.items():
        defaults = [
            code(json.dumps(getattr(k(), name))) if name in k.names() else "" for k in columns
        ]
        allowed = next(choices(kind(), name) for kind in columns if name in kind.names())
        rows.append([code(name), meaning + f" One of {code(*allowed)}." * bool(allowed), *defaults])
    playing = [
        [code(field.name), code(json.dumps(field.default)), field.metadata["meaning"]]
        for field in dataclasses.fields(PolicyConfig)
    ]
    return "\n".join(
        [
            HYPERPARAMETERS,
            "## Learning\n",
            *table(["Name", "Meaning", *(code(*algos) for algos in columns.values())], rows),
            "## How the network plays\n",
            *table(["Name", "Default", "Meaning"], playing),
        ]
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
    HYPERPARAMETERS_PAGE.write_text(hyperparameters_page(), encoding="utf-8")
