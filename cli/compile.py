"""`botyard compile`."""

from typing import Annotated

import typer


def run(
    env_ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="By default, all.")
    ] = None,
    workers: Annotated[int | None, typer.Option(help="By default, one for each core.")] = None,
) -> None:
    """Compile some tasks and their policies now, so that their first runs start at once."""
    from ..training import precompile

    precompile(env_ids or (), workers)
