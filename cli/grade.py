"""`botyard grade`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import BotyardError
from ..wording import title_of
from .arguments import AsJson, Overwrite, Seed, Settings, parse_settings
from .tables import print_table


def run(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Holds the submissions.")],
    env_id: Annotated[str, typer.Option("--env", metavar="ID", help="The task to play.")],
    episodes: Annotated[int, typer.Option(help="Episodes for each submission.")] = 100,
    seed: Seed = 0,
    settings: Settings = None,
    time_limit: Annotated[
        float, typer.Option(help="Seconds for all of one submission's episodes.")
    ] = 60,
    memory_limit: Annotated[int, typer.Option(help="Megabytes for one submission.")] = 2000,
    workers: Annotated[
        int | None, typer.Option(help="Submissions at once; one for each core by default.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The CSV file to write.")] = Path("grades.csv"),
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Play each submission in a folder on the same levels, and write a table and a CSV."""
    from ..classroom.grading import grade

    options = parse_settings(settings, ("folder", "time_limit", "memory_limit", "out", "overwrite"))
    try:
        book = grade(
            folder,
            env_id,
            episodes,
            seed,
            time_limit=time_limit,
            memory_limit=memory_limit,
            workers=workers,
            out=out,
            overwrite=overwrite,
            **options,
        )
    except BaseException as error:
        if marks_so_far := vars(error).get("gradebook"):
            _print(marks_so_far, as_json)
            where = error.__notes__[-1].splitlines()[0]
            if isinstance(error, BotyardError):
                raise BotyardError(f"{error}; {where}") from None
            print(f"botyard: {where}", file=sys.stderr)
        raise
    _print(book, as_json)
    if not as_json:
        print(f"\nwrote {out}")


def _print(book: Any, as_json: bool) -> None:
    from ..classroom.gradebook import brought, first_replays, table_of

    if as_json:
        print(json.dumps(book))
        return
    header, *rows = table_of(book)
    print_table("\n".join([title_of(book), *brought(book)]), header, rows)
    if replays := first_replays(book):
        print("\nTo replay one failure of each:", *replays, sep="\n")
