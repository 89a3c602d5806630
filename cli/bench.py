"""`botyard bench`."""

import json
from typing import Annotated

import typer

from ..errors import BotyardError
from ..registry import TASKS, find_task, short_id
from .arguments import AsJson, Settings, parse_settings
from .tables import print_table


def run(
    env_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="By default, all.")] = None,
    apis: Annotated[
        list[str] | None,
        typer.Option("--api", help="single, vector, batch, parallel or render. May be repeated."),
    ] = None,
    num_envs: Annotated[int, typer.Option("--envs", help="The size of a batch.")] = 1024,
    seconds: Annotated[float, typer.Option(help="CPU time for each of three runs.")] = 0.2,
    settings: Settings = None,
    as_json: AsJson = False,
) -> None:
    """Measure steps per second of CPU time on this machine, with random actions."""
    from ..training.evaluation import speed, timer

    if not 0 < seconds <= 3600:
        raise BotyardError(f"--seconds must be above 0 and at most 3600, not {seconds}")
    options, rows = parse_settings(settings), []
    for task in [find_task(env_id)] if env_id else TASKS.values():
        for api in apis or speed.APIS:
            step, envs, seats = speed.workload(api, task.id, num_envs, options)
            rate = timer.calls_per_second(step, seconds) * envs
            rows.append(
                (short_id(task.id), api, f"{envs:,}", f"{rate:,.0f}", f"{rate * seats:,.0f}")
            )
            if as_json:
                rates = {
                    "env_steps_per_s": round(rate, 2),
                    "agent_steps_per_s": round(rate * seats, 2),
                }
                result = {"env": task.id, "api": api, "envs": envs, "options": options} | rates
                print(json.dumps(result), flush=True)
    if not as_json:
        print_table("Steps a second", ("id", "api", "envs", "env-steps", "agent-steps"), rows)
