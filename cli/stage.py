"""`botyard stage`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import BotyardError, brief
from ..stages.catalog import kind_of, read_stage, write_stage
from ..stages.maze import Maze
from .arguments import Overwrite, parse_settings

GENERATED = "generated"

app = typer.Typer(help="Check, show and convert stage files.")
Source = Annotated[
    str,
    typer.Argument(
        metavar="FILE", help="A file, a bundled stage's name, or `generated` for a new maze."
    ),
]
Seed = Annotated[int | None, typer.Option(help="Of a generated maze; 0 by default.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="An option of a generated maze. May repeat."),
]


def load(source: str, seed: int | None, settings: list[str] | None) -> Any:
    if source != GENERATED:
        if settings or seed is not None:
            raise BotyardError(f"--seed and --set are for {GENERATED!r}, not for {brief(source)}")
        return read_stage(source)
    from ..envs.maze.generate.export import generate_maze

    return generate_maze(seed or 0, **parse_settings(settings))


@app.command()
def check(source: Source, seed: Seed = None, settings: Settings = None) -> None:
    """Say what a stage holds, or what is wrong with it."""
    stage = load(source, seed, settings)
    print(f"{source}: {kind_of(stage).describe(stage)}")


@app.command()
def show(
    source: Source,
    matrix: Annotated[
        bool, typer.Option("--matrix", help="Print a maze's answer matrix, with commas.")
    ] = False,
    seed: Seed = None,
    settings: Settings = None,
) -> None:
    """Print a stage."""
    stage = load(source, seed, settings)
    if not matrix:
        print(kind_of(stage).show(stage), end="")
    elif isinstance(stage, Maze):
        from ..envs.maze.generate.export import answer_matrix

        print("\n".join(map(",".join, answer_matrix(stage))))
    else:
        raise BotyardError(f"--matrix is for mazes, and {source} is a {kind_of(stage).world} stage")


@app.command()
def convert(
    source: Source,
    out: Annotated[Path, typer.Argument(metavar="OUT", help="Its suffix names the format.")],
    overwrite: Overwrite = False,
    seed: Seed = None,
    settings: Settings = None,
) -> None:
    """Write a stage in another format."""
    write_stage(load(source, seed, settings), out, overwrite=overwrite)
    print(f"wrote {out}")
