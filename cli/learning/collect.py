"""`botyard collect`."""

from typing import Annotated

import typer

from ..arguments import POLICY_HELP, EnvId, Sample, Seed, Settings, parse_settings


def run(
    env_id: EnvId,
    policy: Annotated[str, typer.Option(help=POLICY_HELP)] = "scripted",
    episodes: Annotated[int, typer.Option(help="Episodes to store.")] = 100,
    seed: Seed = 0,
    dataset: Annotated[
        str | None, typer.Option(help="Its id in Minari. The default is botyard/ID/POLICY-v0.")
    ] = None,
    sample: Sample = False,
    settings: Settings = None,
) -> None:
    """Store a policy's episodes as a Minari dataset."""
    from ...training import collect

    options = parse_settings(settings)
    stored = collect(
        env_id, policy, episodes, seed, dataset_id=dataset, deterministic=not sample, **options
    )
    print(f"{stored.total_episodes:,} episodes, {stored.total_steps:,} steps")
    print(f"in {stored.storage.data_path.parent}")
    print(f'load them with minari.load_dataset("{stored.id}")')
