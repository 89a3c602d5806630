"""The page of commands, from their own help."""

import inspect
from collections.abc import Iterator
from typing import Any

import typer

from botyard.cli import app

from .writing import code, page, table

INTRODUCTION = """# Commands

`botyard --help` lists the commands, and `botyard COMMAND --help` a command's options.
`python -m botyard` is the same as `botyard`.

- `--set key=value` passes [an option of the task](envs/index.md). The value is read as JSON if it
  can be, and otherwise as text.
- `--policy` takes [any policy](api.md#policies) that has a name or a file.
- An id may be written `module:id`, which first imports the module that registers it.
- A mistake gives one line on stderr, and exit status 2."""
GUIDES = {
    "evaluation.md": ("eval", "collect"),
    "suite.md": ("suite",),
    "training.md": ("train", "sweep", "plot", "export"),
    "classroom.md": ("record", "grade"),
    "play.md": ("play",),
    "start/install.md": ("compile",),
    "benchmarks.md": ("bench",),
    "formats.md": ("stage",),
    "erebus.md": ("erebus",),
    "ros.md": ("ros",),
    "match.md": ("match",),
}


def commands_page() -> str:
    commands = dict(walk(typer.main.get_command(app), "botyard"))
    rows = [
        [f"[`{name}`](#{name.replace(' ', '-')})", paragraphs(command.help)[0]]
        for name, command in commands.items()
    ]
    sections = (part for name, command in commands.items() for part in section(name, command))
    return page(INTRODUCTION, table(["Command", "What it does"], rows), *sections)


def walk(group: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    for word, command in group.commands.items():
        is_group = hasattr(command, "commands")
        if not is_group or command.invoke_without_command:
            yield f"{prefix} {word}", command
        if is_group:
            yield from walk(command, f"{prefix} {word}")


def paragraphs(text: str | None) -> list[str]:
    """Help is plain text, so what Markdown would act on is escaped."""
    text = inspect.cleandoc(text or "").replace("<", "&lt;").replace("|", "&#124;")
    return [" ".join(part.split()) for part in text.split("\n\n")]


def section(name: str, command: Any) -> Iterator[str]:
    guides = [file for file, words in GUIDES.items() if name.split()[1] in words]
    yield f"## `{name}`"
    yield from paragraphs(command.help)
    if rows := [row(each) for each in command.params if not each.hidden]:
        yield table(["Argument", "Default", "Meaning"], rows)
    yield from (f"[The guide]({file}) has more." for file in guides)


def row(parameter: Any) -> list[str]:
    value = parameter.metavar or parameter.opts[0].rpartition("-")[2].upper()
    if parameter.param_type_name == "argument":
        shown = code(value + "..." * (parameter.nargs != 1 and not value.endswith("...")))
    elif parameter.is_flag:
        shown = code(*parameter.opts, *parameter.secondary_opts)
    else:
        shown = code(*(f"{flag} {value}" for flag in parameter.opts))
    has_default = parameter.default is not None and parameter.default is not False
    default = "Required" if parameter.required else code(parameter.default) * has_default
    return [shown, default, " ".join(paragraphs(parameter.help))]
