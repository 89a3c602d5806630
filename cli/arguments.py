"""The arguments that several commands share."""

import json
from typing import Annotated, Any

import typer

from ..errors import BotyardError, brief

EnvId = Annotated[str, typer.Argument(metavar="ID", help="A task, such as NanoBot-v0.")]
Seed = Annotated[int, typer.Option(help="Episode i is played with this seed + i.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="An option of the task. May be repeated."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]
Sample = Annotated[bool, typer.Option("--sample", help="Have networks sample their actions.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")]
Workers = Annotated[int | None, typer.Option(help="Spread the work over this many processes.")]
Address = Annotated[
    str | None, typer.Option(help="Join this Ray cluster: HOST:PORT, ray://HOST:PORT or auto.")
]
Steps = Annotated[int | None, typer.Option(help="Samples to train on; by default the recipe's.")]
Seconds = Annotated[float | None, typer.Option(help="CPU seconds to train for.")]
Hyperparameters = Annotated[
    list[str] | None,
    typer.Option("--hp", metavar="KEY=VALUE", help="A hyper-parameter. May be repeated."),
]
ALGO_HELP = "ppo (ours), sb3-ppo, sb3-maskable-ppo, sb3-recurrent-ppo, sb3-dqn or sb3-sac."
POLICY_HELP = (
    "random, idle, scripted, a baseline, pretrained, a run folder, an SB3 .zip, a .py file "
    "or module:callable."
)

# These name files and policies, so a value such as 2026 is still text.
TEXT_OPTIONS = ("stage", "others", "opponents", "vecnormalize")
# Arguments of the functions behind the commands, which a task's option must not replace.
RESERVED = (
    "env_id",
    "id",
    "policy",
    "episodes",
    "seed",
    "num_envs",
    "autoreset",
    "render_mode",
    "deterministic",
    "dataset_id",
    "tasks",
)
RESERVED_FOR_WORKERS = ("workers", "address")
PYTHON_WORDS = {"True": True, "False": False, "None": None}


def parse_settings(settings: list[str] | None, reserved: tuple[str, ...] = ()) -> dict[str, Any]:
    """Turn each KEY=VALUE of `--set` into an option."""
    options = parse_pairs("--set", settings, TEXT_OPTIONS)
    for key in (key for key in options if key in RESERVED + RESERVED_FOR_WORKERS + reserved):
        raise BotyardError(f"{key} is not an option of a task, so --set does not take it")
    return options


def parse_pairs(flag: str, pairs: list[str] | None, texts: tuple[str, ...] = ()) -> dict[str, Any]:
    """Read each KEY=VALUE. A value is JSON if it can be, unless its key is among the `texts`."""
    values = {}
    for pair in pairs or []:
        key, equals, text = pair.partition("=")
        key = key.strip()
        if not key or not equals:
            raise BotyardError(f"{flag} takes KEY=VALUE, not {brief(pair)}")
        try:
            value = json.loads(text)
        except (ValueError, RecursionError):
            value = PYTHON_WORDS.get(text, text)
        is_names = isinstance(value, list) and all(isinstance(item, str) for item in value)
        is_meant = isinstance(value, str | None) or (key == "stage" and is_names)
        values[key] = value if is_meant or key not in texts else text
    return values
