"""`botyard stage`."""

from pathlib import Path
from typing import Annotated

import typer

from ..stages.catalog import kind_of, read_stage, write_stage
from .arguments import Overwrite

app = typer.Typer(help="Check, show and convert stage files.")
Source = Annotated[str, typer.Argument(metavar="FILE", help="A file, or a bundled stage's name.")]


@app.command()
def check(source: Source) -> None:
    """Say what a stage holds, or what is wrong with it."""
    stage = read_stage(source)
    print(f"{source}: {kind_of(stage).describe(stage)}")


@app.command()
def show(source: Source) -> None:
    """Print a stage."""
    stage = read_stage(source)
    print(kind_of(stage).show(stage), end="")


@app.command()
def convert(
    source: Source,
    out: Annotated[Path, typer.Argument(metavar="OUT", help="Its suffix names the format.")],
    overwrite: Overwrite = False,
) -> None:
    """Write a stage in another format."""
    write_stage(read_stage(source), out, overwrite=overwrite)
    print(f"wrote {out}")
