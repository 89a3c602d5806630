"""`gossip`: robots pass on what they know of the sites, until each can tell which is best.

A *fact* is that one site has one quality. There are 16, so each is a word.
"""

from enum import IntEnum

from ...envs.core.jit import count_bits
from ...envs.swarm.actions import WORDS
from ...envs.swarm.state import NOBODY, SECTORS
from ...envs.swarm.tasks.decide import (
    FEWEST_AT_BEST,
    QUALITIES,
    SITES,
    quality_sensed_by,
    read_light,
)
from . import sdk
from .sdk import kernel
from .wander import Wanderer, roam

ENTERING_TICKS = 4  # it drives on into a site, which keeps the rim clear


class Plan(IntEnum):
    ROAM = 30
    STAY = 31


class Gossiper(Wanderer):
    facts: int  # a bit each
    told: int  # the fact that it sent last
    ticks_at_best: int


@kernel
def start(robot: Gossiper) -> None:
    robot.status_plan = Plan.ROAM


@kernel
def gather_facts(robot: Gossiper) -> int:
    """Note the facts that the robot senses and hears. Return the site that it is in."""
    site, has_quality = read_light(robot.light)
    if has_quality:
        robot.facts |= 1 << (site * QUALITIES + quality_sensed_by(robot.role))
    for channel in range(SECTORS):
        if robot.strengths[channel] > 0:
            robot.facts |= 1 << robot.inbox[channel]
    return site


@kernel
def plan(robot: Gossiper) -> None:
    site = gather_facts(robot)
    is_at_best = site != NOBODY and is_best(robot.facts, site)
    robot.ticks_at_best = robot.ticks_at_best + 1 if is_at_best else 0
    robot.status_plan = Plan.STAY if robot.ticks_at_best > ENTERING_TICKS else Plan.ROAM


@kernel
def qualities_known(facts: int, site: int) -> int:
    return count_bits((facts >> site * QUALITIES) % 2**QUALITIES)


@kernel
def is_best(facts: int, site: int) -> bool:
    """Tell whether a site has one quality more than each other, as the best one must."""
    most = qualities_known(facts, site)
    for other in range(SITES):
        if other != site and qualities_known(facts, other) != most - 1:
            return False
    return most >= FEWEST_AT_BEST


@kernel
def execute(robot: Gossiper) -> None:
    if robot.status_plan == Plan.STAY:
        sdk.stop(robot)
    else:
        roam(robot)
    if robot.facts:
        robot.told = (robot.told + 1) % WORDS
        while not robot.facts >> robot.told & 1:
            robot.told = (robot.told + 1) % WORDS
        sdk.queue_message(robot, robot.told, 1, sdk.ALL_AROUND)


class Gossip(sdk.Program):
    """Wanders, tells all that it knows in turn, and stops in the site that proves best."""

    registers = Gossiper
    steps = sdk.Steps(start, plan, execute)
