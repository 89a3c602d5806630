"""`voter`: `gossip` for votes that bind. It lets the facts spread before it stops in a site.

Each fact has its own tick out of 16. So nothing is left to chance, and a network can copy it.
"""

from ...envs.swarm.actions import WORDS
from ...envs.swarm.state import NOBODY, TICKS_PER_S
from . import gossip, sdk
from .gossip import Gossiper, Plan, gather_facts, is_best
from .sdk import kernel
from .wander import side_to_swerve, turn_or_drive

WAITING_TICKS = 10 * TICKS_PER_S  # with few facts, a wrong site can look like the best
ENTERING_TICKS = 7  # it drives on into a site, which keeps the rim clear


class Voting(Gossiper):
    ticks: int
    ticks_in_site: int


@kernel
def plan(robot: Voting) -> None:
    site = gather_facts(robot)
    robot.ticks += 1
    robot.ticks_in_site = 0 if site == NOBODY else robot.ticks_in_site + 1
    may_vote = robot.ticks > WAITING_TICKS and robot.ticks_in_site > ENTERING_TICKS
    robot.status_plan = Plan.STAY if may_vote and is_best(robot.facts, site) else Plan.ROAM


@kernel
def execute(robot: Voting) -> None:
    if robot.status_plan == Plan.STAY:
        sdk.stop(robot)
    else:
        turn_or_drive(robot, side_to_swerve(robot))
    if robot.facts >> robot.ticks % WORDS & 1:
        robot.told = robot.ticks % WORDS
        sdk.queue_message(robot, robot.told, 1, sdk.ALL_AROUND)


class Voter(sdk.Program):
    """Wanders and tells each fact in its turn. After 10 s it stops in the site that proves best."""

    registers = Voting
    steps = sdk.Steps(gossip.start, plan, execute)
