"""`botyard record`."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import whole_number
from .arguments import POLICY_HELP, EnvId, Overwrite, Seed, Settings, parse_settings


def run(
    env_id: EnvId,
    out: Annotated[Path, typer.Option(help="A .gif or .mp4, or a .png of the last frame.")],
    policy: Annotated[str, typer.Option(help=POLICY_HELP)] = "scripted",
    episodes: Annotated[int, typer.Option(help="Episodes, one after another.")] = 1,
    seed: Seed = 0,
    settings: Settings = None,
    reasoning: Annotated[
        bool, typer.Option("--reasoning", help="Draw what a baseline is thinking.")
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Record a policy at play."""
    from ..envs.core.rng import checked_seed
    from ..training.evaluation.setup import EvaluationSetup
    from ..training.recording.frames import frames
    from ..training.recording.video import write_video

    setup = EvaluationSetup(env_id, policy, parse_settings(settings))
    pictures = frames(setup, checked_seed(seed), whole_number("episodes", episodes, 1), reasoning)
    write_video(pictures, out, setup.world.render_fps, overwrite)
    print(f"wrote {out}")
