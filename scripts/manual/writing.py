"""The pieces of Markdown that several generated pages share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

from botyard.make import make_world
from botyard.registry import TASKS, TEXT_TASKS

DOCS = Path(__file__).resolve().parents[2] / "docs"
NOTICE = "<!-- `python scripts/reference.py` writes this page from the code. Do not edit it. -->"
WORLD_TITLES = {
    "wumpus": "Wumpus world",
    "swarm": "Jasmine swarm",
    "maze": "Erebus maze",
    "rollerslam": "Rollerslam",
}


def page(*paragraphs: str) -> str:
    return "\n\n".join([*filter(None, paragraphs), NOTICE]) + "\n"


def table(header: list[str], rows: Iterable[Iterable[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def code(*values: Any) -> str:
    return ", ".join(f"`{value}`" for value in values)


def choices(config: Any, name: str) -> tuple[Any, ...]:
    hint = get_type_hints(type(config))[name]
    return get_args(hint) if get_origin(hint) is Literal else ()


def meaning(config: Any, field: Any) -> str:
    """Say what an option does and, if its values are names, which there are."""
    allowed = choices(config, field.name)
    return field.metadata["meaning"] + f" One of {code(*allowed)}." * (len(allowed) > 1)


def fields_table(layout: Any) -> str:
    rows = [
        [code(name), str(layout[name].start), " × ".join(map(str, f.shape)) or "1", f.meaning]
        for name, f in layout.fields.items()
    ]
    header = ["Field", "Index", "Shape", "Meaning"]
    if getattr(layout.space(), "shape", None) != (layout.size,):  # a picture, or a dict
        header, *rows = [[row[0], *row[2:]] for row in (header, *rows)]
    return table(header, rows)


def worlds_by_folder() -> dict[str, list[Any]]:
    """Make the world of each of our ids, and sort them by their folders in envs/."""
    found: dict[str, list[Any]] = {folder: [] for folder in WORLD_TITLES}
    for env_id in TASKS | TEXT_TASKS:
        world = make_world(env_id)
        found[type(world).__module__.split(".")[2]].append(world)
    return found
