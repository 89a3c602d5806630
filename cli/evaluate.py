"""`botyard eval`."""

import contextlib
import json
import sys
from typing import Annotated, Any

import typer

from ..errors import BotyardError
from ..registry import find_task
from ..wording import own_changes, title_of, with_interval
from .arguments import (
    POLICY_HELP,
    Address,
    AsJson,
    EnvId,
    Sample,
    Seed,
    Settings,
    Workers,
    parse_settings,
)
from .tables import print_table


def run(
    env_id: EnvId,
    policies: Annotated[
        list[str] | None, typer.Option("--policy", help=f"{POLICY_HELP} May be repeated.")
    ] = None,
    episodes: Annotated[int, typer.Option(help="Episodes for each policy.")] = 100,
    seed: Seed = 0,
    sample: Sample = False,
    settings: Settings = None,
    round_robin: Annotated[
        bool, typer.Option("--round-robin", help="Play each policy against each, on both sides.")
    ] = False,
    workers: Workers = None,
    address: Address = None,
    as_json: AsJson = False,
) -> None:
    """Evaluate policies on the same episodes, with 95% intervals."""
    from ..training.evaluation.evaluate import comparison, paired_reports
    from ..training.workers import worker_pool

    options, policies = parse_settings(settings), policies or ["scripted"]
    pairings = _pairings(env_id, policies, options) if round_robin else [options]
    output, reports = sys.stdout, []
    with contextlib.ExitStack() as stack:
        if as_json:  # a user's policy may print
            stack.enter_context(contextlib.redirect_stdout(sys.stderr))
        rounds = [
            comparison(env_id, policies, episodes, seed, None, pairing, not sample)
            for pairing in pairings
        ]
        pool = stack.enter_context(worker_pool(workers, address))
        for evaluations in rounds:
            for report in paired_reports(evaluations, pool):
                reports.append(report)
                if as_json:
                    print(_strict_json(report), file=output, flush=True)
    if not as_json:
        print_round_robin(reports, policies) if round_robin else print_reports(reports)


def _strict_json(report: Any) -> str:
    """JSON has no infinity, so an interval without an end has null."""
    return json.dumps(json.loads(json.dumps(report), parse_constant=lambda _: None))


def _pairings(env_id: str, policies: list[str], options: dict[str, Any]) -> list[dict[str, Any]]:
    from ..make import Seating, make_world
    from ..training.evaluation.setup import MODEL_OPTIONS

    if "opponents" in options:
        raise BotyardError("--round-robin chooses the opponents; leave out --set opponents")
    _, task_options = Seating.split({k: v for k, v in options.items() if k not in MODEL_OPTIONS})
    world = make_world(env_id, **task_options)
    if len({seat.side for seat in world.seats()}) < 2:
        raise BotyardError(f"--round-robin needs a game with two sides, and {env_id} has one")
    return [options | {"opponents": policy} for policy in policies]


def print_reports(reports: list[Any]) -> None:
    first, *rest = reports
    rows = [
        (name, *(with_interval(r["metrics"][name]) for r in reports)) for name in first["metrics"]
    ]
    title = "\n".join([title_of(*reports), *own_changes(reports)])
    print_table(title, ("mean [95%]", *map(_heading, reports)), rows)
    if rest and first["episodes"] > 1:  # one episode gives no interval
        rows = [
            (name, *(_difference(r["differences"][name]) for r in rest))
            for name in first["metrics"]
        ]
        title = (
            f"\nLead over {_heading(first)}, episode by episode; * where the interval leaves out 0"
        )
        print_table(title, ("mean [95%]", *map(_heading, rest)), rows)


def print_round_robin(reports: list[Any], policies: list[str]) -> None:
    first, count = reports[0], len(policies)
    plain = [r | {"changes": _without_opponents(r["changes"])} for r in reports[:count]]
    print(title_of(*plain), *own_changes(plain), sep="\n")
    main = find_task(first["env"]).main_metric
    for metric in dict.fromkeys((main, *{"win"} & first["metrics"].keys())):
        rows = [
            (
                _heading(reports[row]),
                *(with_interval(r["metrics"][metric]) for r in reports[row::count]),
            )
            for row in range(count)
        ]
        header = ("mean [95%]", *(f"against {policy}" for policy in policies))
        print_table(f"\n{metric} of the learner's side", header, rows)


def _without_opponents(changes: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in changes.items() if name != "opponents"}


def _heading(report: Any) -> str:
    return report["policy"] + (f" ({len(report['runs'])} runs)" if "runs" in report else "")


def _difference(estimate: Any) -> str:
    low, high = estimate["ci95"]
    return with_interval(estimate, "+") + " *" * (low > 0 or high < 0)
