"""`botyard export`."""

from pathlib import Path
from typing import Annotated

import typer

from ..arguments import Overwrite

RUN_HELP = "A run folder, or an id for its pretrained policy."


def run(
    source: Annotated[str, typer.Argument(metavar="RUN", help=RUN_HELP)],
    out: Annotated[Path, typer.Option(help="An .onnx file.")],
    overwrite: Overwrite = False,
) -> None:
    """Write a trained policy as an ONNX model."""
    from ...training import export

    export(source, out, overwrite=overwrite)
    print(f"wrote {out}")
