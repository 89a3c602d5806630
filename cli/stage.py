"""`botyard stage`."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import BotyardError, brief
from ..stages.catalog import kind_of, read_stage, write_stage
from ..stages.maze import Maze
from .arguments import Overwrite, parse_settings

GENERATED = "generated:"

app = typer.Typer(help="Check, show and convert stage files.")
Source = Annotated[
    str,
    typer.Argument(
        metavar="FILE", help="A file, a bundled stage's name, or generated:SEED for a maze."
    ),
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="An option of a generated maze. May repeat."),
]


def load(source: str, settings: list[str] | None) -> Any:
    if not source.startswith(GENERATED):
        if settings:
            raise BotyardError(f"--set is for {GENERATED}SEED, not for {brief(source)}")
        return read_stage(source)
    seed = source.removeprefix(GENERATED)
    if not re.fullmatch("[0-9]{1,20}", seed):
        raise BotyardError(f"{GENERATED} takes a seed, as in {GENERATED}7, not {brief(seed)}")
    from ..envs.maze.export import generate_maze

    return generate_maze(int(seed), **parse_settings(settings))


@app.command()
def check(source: Source, settings: Settings = None) -> None:
    """Say what a stage holds, or what is wrong with it."""
    stage = load(source, settings)
    print(f"{source}: {kind_of(stage).describe(stage)}")


@app.command()
def show(
    source: Source,
    matrix: Annotated[
        bool, typer.Option("--matrix", help="Print a maze's answer matrix, with commas.")
    ] = False,
    settings: Settings = None,
) -> None:
    """Print a stage."""
    stage = load(source, settings)
    if not matrix:
        print(kind_of(stage).show(stage), end="")
    elif isinstance(stage, Maze):
        from ..envs.maze.export import answer_matrix

        print("\n".join(map(",".join, answer_matrix(stage))))
    else:
        raise BotyardError(f"--matrix is for mazes, and {source} is a {kind_of(stage).world} stage")


@app.command()
def convert(
    source: Source,
    out: Annotated[Path, typer.Argument(metavar="OUT", help="Its suffix names the format.")],
    overwrite: Overwrite = False,
    settings: Settings = None,
) -> None:
    """Write a stage in another format."""
    write_stage(load(source, settings), out, overwrite=overwrite)
    print(f"wrote {out}")
