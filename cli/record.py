"""`botyard record`."""

from pathlib import Path
from typing import Annotated

import typer

from .arguments import POLICY_HELP, EnvId, Overwrite, Seed, Settings, parse_settings


def run(
    env_id: EnvId,
    out: Annotated[
        Path,
        typer.Option(help="An .html replay page, a .gif, an .mp4, or a .png of the last frame."),
    ],
    policy: Annotated[str, typer.Option(help=POLICY_HELP)] = "scripted",
    episodes: Annotated[int, typer.Option(help="Episodes, one after another.")] = 1,
    seed: Seed = 0,
    settings: Settings = None,
    reasoning: Annotated[
        bool,
        typer.Option("--reasoning", help="Draw what the policy's explain() shows."),
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Record a policy at play."""
    from ..training.recording.record import record

    options = parse_settings(settings, ("out", "reasoning", "overwrite"))
    record(
        env_id, policy, episodes, seed, out=out, reasoning=reasoning, overwrite=overwrite, **options
    )
    print(f"wrote {out}")
