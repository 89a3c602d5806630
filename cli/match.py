"""`botyard match`."""

import os
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ..bridges.match.address import DEFAULT_PORT, parse_address
from ..errors import BotyardError, import_extra, whole_number
from .arguments import POLICY_HELP, Settings, parse_settings
from .live import AnySeed, chosen_seed, number_within, report

app = typer.Typer(help="Rollerslam over the network.")

LOCAL = f"127.0.0.1:{DEFAULT_PORT}"
Where = Annotated[str, typer.Argument(metavar="ADDRESS", help="What the server printed.")]
Token = Annotated[
    str | None, typer.Option(envvar="BOTYARD_TOKEN", help="The secret that every client needs.")
]


@app.command()
def serve(
    env_id: Annotated[str, typer.Argument(metavar="ID", help="A Rollerslam task.")] = (
        "Rollerslam-v0"
    ),
    settings: Settings = None,
    seed: AnySeed = None,
    policy: Annotated[str, typer.Option(help=f"For free seats: {POLICY_HELP}")] = "scripted",
    wait: Annotated[
        int | None,
        typer.Option(help="Start when so many seats are taken.", show_default="1 in lockstep"),
    ] = None,
    judge: Annotated[
        bool, typer.Option("--judge", help="Wait for a client to be the judge.")
    ] = False,
    lockstep: Annotated[
        bool, typer.Option("--lockstep", help="Wait for every player, and not for the clock.")
    ] = False,
    timeout: Annotated[float, typer.Option(help="Seconds that lockstep waits for one.")] = 10.0,
    cycle_ms: Annotated[
        float | None, typer.Option(help="How long a cycle waits.", show_default="real time")
    ] = None,
    host: Annotated[str, typer.Option(help="Where to listen; 0.0.0.0 is everywhere.")] = (
        "127.0.0.1"
    ),
    port: Annotated[int, typer.Option(help="0 takes any free port.")] = DEFAULT_PORT,
    token: Token = None,
) -> None:
    """Serve one match and its viewer. A baseline plays every seat that no client takes."""
    import_extra("websockets", "server")
    import asyncio

    from ..bridges.match import live_match, protocol, server, views, web

    if token is not None and not (token and token.isprintable()):
        raise BotyardError("--token must be printable text, and not empty")
    number_within("--timeout", timeout, 0.01, 86_400)
    wait_ms = None if cycle_ms is None else number_within("--cycle-ms", cycle_ms, 1, 60_000)
    options = parse_settings(settings)
    seats = len(live_match.rollerslam_world(env_id, options).seats())
    players = whole_number("--wait", int(lockstep) if wait is None else wait, 0, seats)
    with web.listen(host, whole_number("--port", port, 0, 65_535)) as listener:
        address = web.address_of(listener, token)
        match = live_match.Match(env_id, options, chosen_seed(seed), policy)
        wait_s = match.world.config.cycle_s if wait_ms is None else wait_ms / 1000
        server_options = server.ServerOptions(
            wait_s, lockstep, timeout, players, address.token, judge
        )
        report(f"watch at {address.page}")
        report(f"seed {match.seed}" + f"; waiting for {players} of {seats} seats" * bool(players))
        if judge:
            report("waiting for a judge to say start")
        asyncio.run(server.MatchServer(match, server_options, report).run(listener))
    report(protocol.score_in_words(views.describe_result(match)))


@app.command()
def join(
    address: Where = LOCAL,
    policy: Annotated[str, typer.Option(help=POLICY_HELP)] = "scripted",
    seats: Annotated[
        list[str] | None,
        typer.Option(
            "--seat",
            help="Such as red_3, or red for the team. May be repeated.",
            show_default="the first free one",
        ),
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="What viewers see.", show_default="the policy")
    ] = None,
    token: Token = None,
) -> None:
    """Play seats of a match with a policy."""
    import_extra("websockets", "server")
    from ..bridges.match import client, protocol

    if name is None:  # without its folders, which are nobody else's business
        name = Path(policy).name[: protocol.MAX_LABEL] or None
    name = protocol.label("--name", name)
    with client.connect_to(parse_address(address, token)) as connection:
        client.play(connection, policy, seats or None, name, report)


@app.command()
def judge(
    address: Where = LOCAL,
    duration: Annotated[
        float | None,
        typer.Option(help="Say end after so many seconds of play.", show_default="the task's"),
    ] = None,
    name: Annotated[str | None, typer.Option(help="What viewers see.")] = None,
    token: Token = None,
) -> None:
    """Take the judge's seat: start the match, time it and end it."""
    import_extra("websockets", "server")
    from ..bridges.match import client, protocol

    if duration is not None:
        number_within("--duration", duration, 0, 86_400)
    name = protocol.label("--name", name)
    with client.connect_to(parse_address(address, token)) as connection:
        client.judge(connection, name, duration, report)


@app.command()
def watch(
    address: Where = LOCAL,
    browser: Annotated[bool, typer.Option(help="Open the viewer in a browser.")] = True,
    token: Token = None,
) -> None:
    """Open the viewer, and print the judge's calls."""
    import_extra("websockets", "server")
    from ..bridges.match import client

    where = parse_address(address, token)
    with client.connect_to(where) as connection:
        if browser and not _open_browser(where.page):
            report(f"there is no display or no browser here; to see the match, open {where.page}")
        client.follow(connection, partial(print, flush=True))  # with no reader left, it ends


def _open_browser(url: str) -> bool:
    """With no display, Python would start a text browser, which cannot draw the rink."""
    import webbrowser

    has_display = sys.platform in ("win32", "darwin") or any(
        map(os.getenv, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))
    )
    return has_display and webbrowser.open(url)
