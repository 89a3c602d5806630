"""`botyard ros`."""

from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from ..errors import BotyardError, whole_number
from .arguments import POLICY_HELP, Settings, parse_settings
from .live import AnySeed, chosen_seed, number_within, report


class ServeByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not args or args[0] not in (*self.commands, *ctx.help_option_names):
            args = ["serve", *args]
        return super().parse_args(ctx, args)


app = typer.Typer(
    cls=ServeByDefault, help="The Wumpus simulator as a ROS 1 node. Without a command: serve."
)


@app.command()
def serve(
    stage: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="A .wwf or text cave, or a bundled one.")
    ] = None,
    settings: Settings = None,
    seed: AnySeed = None,
    window: Annotated[bool, typer.Option("--window", help="Show the cave, with Settings.")] = False,
) -> None:
    """Run the simulator's node, until Ctrl-C."""
    from ..bridges.ros import server

    options = parse_settings(settings)
    if stage is not None and options.setdefault("stage", stage) != stage:
        raise BotyardError("FILE and --set stage name two caves; leave one out")
    server.serve(options, chosen_seed(seed), window, report)


@app.command()
def join(
    agent_id: Annotated[int, typer.Option("--id", help="Above 0 a hunter, below 0 a wumpus.")] = 1,
    policy: Annotated[str, typer.Option(help=POLICY_HELP)] = "nanobot",
    seed: AnySeed = None,
    delay: Annotated[float, typer.Option(help="Seconds to wait before each action.")] = 0.2,
) -> None:
    """Let NanoBot, or another policy, play over the topics."""
    from ..bridges.ros import client

    if whole_number("--id", agent_id, -(2**31), 2**31 - 1) == 0:
        raise BotyardError("--id must be above 0 for a hunter, or below 0 for a wumpus")
    client.join(agent_id, policy, chosen_seed(seed), number_within("--delay", delay, 0, 60), report)


@app.command()
def path() -> None:
    """Print the folder that gives rostopic and rospy the messages, for PYTHONPATH."""
    from ..bridges.ros.messages import PACKAGE_FOLDER

    print(PACKAGE_FOLDER)
