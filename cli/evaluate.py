"""`botyard eval`."""

import contextlib
import json
import sys
from typing import Annotated, Any

import typer

from .arguments import POLICY_HELP, AsJson, EnvId, Seed, Settings, parse_settings
from .tables import print_table


def run(
    env_id: EnvId,
    policies: Annotated[
        list[str] | None, typer.Option("--policy", help=f"{POLICY_HELP} May be repeated.")
    ] = None,
    episodes: Annotated[int, typer.Option(help="Episodes for each policy.")] = 100,
    seed: Seed = 0,
    settings: Settings = None,
    as_json: AsJson = False,
) -> None:
    """Evaluate policies on the same episodes, with 95% intervals."""
    from ..training import evaluate
    from ..training.sides import Side

    options, policies = parse_settings(settings), policies or ["scripted"]
    stray_output = sys.stderr if as_json else sys.stdout  # a user's policy may print
    with contextlib.redirect_stdout(stray_output):
        loaded = [Side(env_id, policy, options).policy for policy in policies]  # refuse early
    reports = []
    for name, policy in zip(policies, loaded):
        with contextlib.redirect_stdout(stray_output):
            reports.append(evaluate(env_id, policy, episodes, seed, **options) | {"policy": name})
        if as_json:
            print(json.dumps(reports[-1]), flush=True)
    if not as_json:
        print_reports(reports)


def print_reports(reports: list[Any]) -> None:
    first = reports[0]
    title = f"{first['env']}: {first['episodes']:,} episodes from seed {first['seed']}"
    rows = [(name, *(_cell(r["metrics"][name]) for r in reports)) for name in first["metrics"]]
    print_table(title, ("mean [95%]", *map(_heading, reports)), rows)


def _heading(report: Any) -> str:
    others = report["options"].get("others")
    return f"{report['policy']} beside {others}" if others else report["policy"]


def _cell(estimate: Any) -> str:
    low, high = estimate["ci95"]
    digits = 3 if max(abs(low), abs(high)) < 10 else 1
    return f"{estimate['mean']:.{digits}f} [{low:.{digits}f}, {high:.{digits}f}]"
