"""The observations, features and flat actions that no id has by default."""

from collections.abc import Iterator
from typing import Any

from botyard.registry import TEXT_TASKS, short_id

from .ids import brief_space, shown_names
from .writing import WORLD_TITLES, choices, code, fields_table, page, table

INTRODUCTION = """# Other observations and actions

Each id's page, in [the gallery](envs/index.md), lists its options and its default observation and
actions. This page lists the other forms, which you choose with `observation=`,
[`features=`](controls.md#features) and [`actions="flat"`](controls.md#actions). Sizes are those of
the id that is named."""


def forms_page(worlds: dict[str, list[Any]]) -> str:
    paragraphs = []
    for folder, its_worlds in worlds.items():
        in_numbers = [world for world in its_worlds if world.task_id not in TEXT_TASKS]
        paragraphs += [f"## {WORLD_TITLES[folder]}", *observations(in_numbers)]
        paragraphs += flat_actions(in_numbers)
    return page(INTRODUCTION, *paragraphs)


def link(world: Any) -> str:
    return f"[`{short_id(world.task_id)}`](envs/{short_id(world.task_id)}.md)"


def observations(worlds: list[Any]) -> Iterator[str]:
    """Give each layout once, and refer to an id's page for one that stands there."""
    defaults, listed = {}, set()
    for world in worlds:
        defaults.setdefault(meanings(world.observation_layout()), world)
    for title, world in (form for each in worlds for form in forms_of(each)):
        layout = world.observation_layout()
        if (key := meanings(layout)) in listed:
            continue
        listed.add(key)
        yield f"### {title}"
        if key in defaults:
            yield f"The page of {link(defaults[key])} lists its fields."
        else:
            yield f"On {link(world)} this is a `{brief_space(layout.space())}`."
            yield fields_table(layout)


def meanings(layout: Any) -> tuple[Any, ...]:
    return tuple((name, field.meaning) for name, field in layout.fields.items())


def forms_of(world: Any) -> Iterator[tuple[str, Any]]:
    for form in choices(world.config, "observation"):
        if form != "features":  # it stands for the first of the features
            source = world.with_forms({"observation": form})
            yield f"Observation `{form}`", source
            for name in source.feature_forms():
                title = f"Features `{name}`, made from `{form}`"
                yield title, source.with_forms({"features": name})


def flat_actions(worlds: list[Any]) -> Iterator[str]:
    ids: dict[str, list[str]] = {}
    for world in worlds:
        if names := world.action_form().flat_names:
            ids.setdefault(shown_names(names), []).append(short_id(world.task_id))
    if ids:
        yield "### Flat actions"
        yield table(["Ids", "Names, from 0"], ([code(*each), key] for key, each in ids.items()))
