"""`botyard record`."""

from pathlib import Path
from typing import Annotated, Any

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
    graded_in: Annotated[
        Path | None,
        typer.Option(help="Play the policy as `grade` does, as a submission in this folder."),
    ] = None,
) -> None:
    """Record a policy at play."""
    from ..training.recording.record import record

    options = parse_settings(settings, ("out", "reasoning", "overwrite"))
    arguments: dict[str, Any] = {"episodes": episodes, "seed": seed, "out": out}
    arguments |= {"reasoning": reasoning, "overwrite": overwrite}
    if graded_in is None:
        record(env_id, policy, **arguments, **options)
    else:
        from ..classroom.replaying import record_as_graded

        record_as_graded(graded_in, env_id, policy, options, **arguments)
    print(f"wrote {out}")
