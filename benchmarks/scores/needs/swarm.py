"""Short cuts through the swarm's tasks of the suite."""

from typing import NamedTuple

import numpy as np

from botyard.envs.core.jit import kernel, lowest_bit
from botyard.envs.core.records import Array, per_row, preset
from botyard.envs.core.rng import Rng, uniform
from botyard.envs.swarm.state import NOBODY, TICKS_PER_S
from botyard.envs.swarm.tasks.decide import SITES, read_light
from botyard.scripted.baseline import Baseline, Behaviour
from botyard.scripted.swarm import sdk
from botyard.scripted.swarm.reflexes import SILENT, write
from botyard.scripted.swarm.wander import side_to_swerve, turn_or_drive
from botyard.swarm import Motion

from .need import Need
from .swarm_map import mapper
from .swarm_queue import queuer

STAND_TICKS = 101  # as long as a swarm's success needs
SURVEY_TICKS, WINDOW_TICKS, LAST_CALL_TICKS = (seconds * TICKS_PER_S for seconds in (12, 11, 25))
ENTERING_TICKS, SPIN_TICKS = 7, 36
#: The turns of a look to both sides of something, and how long it must then keep still.
GLANCE, WATCH_TICKS = (10, 10, -10, -10, -10, -10, 10, 10), 30
ROAM, SPIN, WATCH, STAND = range(4)


class Clock(NamedTuple):
    ticks: Array
    routine: Array  # ticks of driving between two stands, and the chance of turning in each


@kernel
def rewind(clock: Clock) -> None:
    clock.ticks[0] = 0


@kernel
def shuffle_and_stand(clock: Clock, obs: Array, action: Array, rng: Rng) -> None:
    clock.ticks[0] += 1
    if clock.ticks[0] % (clock.routine[0] + STAND_TICKS) >= clock.routine[0]:
        write(action, Motion.STOP, SILENT)
    else:
        write(action, Motion.LEFT_10 if uniform(rng) < clock.routine[1] else Motion.FORWARD, SILENT)


def swarm_routines():
    """All drive blindly, and then stand together."""

    def baseline(*routine):
        class Shuffle(Baseline):
            behaviour = Behaviour(rewind, shuffle_and_stand)

            def blueprint(self):
                return Clock(per_row(int, 1), preset(np.array(routine)))

        return Shuffle

    return [baseline(100, 0.0), baseline(20, 0.3), baseline(100, 0.5)]


class Mute(sdk.Registers):
    ticks: int
    site: int
    ticks_in_site: int
    good_sites: int  # a bit for each site that has its quality
    watched_mm: float  # to what its beamer has found
    watched_ticks: int
    misses: int  # ticks for which that has not been there


@kernel
def start(robot: Mute) -> None:
    robot.status_plan = ROAM


@kernel
def survey(robot: Mute) -> None:
    robot.site, has_quality = read_light(robot.light)
    robot.ticks += 1
    robot.ticks_in_site = 0 if robot.site == NOBODY else robot.ticks_in_site + 1
    if has_quality:
        robot.good_sites |= 1 << robot.site


@kernel
def vote_for(robot: Mute, site: int) -> None:
    is_there = robot.site == site and robot.ticks_in_site >= ENTERING_TICKS
    robot.status_plan = STAND if is_there else ROAM


@kernel
def tour(robot: Mute) -> None:
    """Each site has its turn by the clock, and a robot votes for the first that it likes."""
    survey(robot)
    site = min(robot.ticks // WINDOW_TICKS, SITES - 1)
    vote_for(robot, site if robot.good_sites >> site & 1 or site == SITES - 1 else NOBODY)


@kernel
def judge_alone(robot: Mute) -> None:
    """It surveys the sites, and votes for the first one that has its quality."""
    survey(robot)
    if robot.ticks > SURVEY_TICKS:
        vote_for(robot, lowest_bit(robot.good_sites or 1))


@kernel
def follow_first_vote(robot: Mute) -> None:
    """One robot judges alone. The others search the sites for its body, or vote for the first."""
    if robot.id == 0:
        judge_alone(robot)
        return
    survey(robot)
    if robot.ticks > LAST_CALL_TICKS:
        vote_for(robot, 0)
    elif robot.ticks > SURVEY_TICKS and robot.site != NOBODY:
        if robot.status_plan == ROAM and robot.ticks_in_site == 2 * ENTERING_TICKS:
            robot.status_plan = SPIN
        elif robot.status_plan == SPIN and robot.plan_ticks >= SPIN_TICKS:
            robot.status_plan = ROAM
        stand_by_still_robot(robot, 140.0)


@kernel
def chain_bodies(robot: Mute) -> None:
    """Only the leader is still at first. So a tree of still robots grows from it, and sheds."""
    if robot.role == sdk.Role.NORMAL:
        stand_by_still_robot(robot, 115.0)
        if robot.status_plan == STAND and sdk.chance(robot, 0.0002):
            robot.status_plan = SPIN
        elif robot.status_plan == SPIN and robot.plan_ticks > len(GLANCE):
            robot.status_plan = ROAM


@kernel
def stand_by_still_robot(robot: Mute, farthest_mm: float) -> None:
    """Stand while the beamer rests on something that is narrower than a wall, and stays put."""
    gap = sdk.gap_mm(robot.sensors[sdk.BEAMER])
    robot.watched_ticks += 1
    robot.watched_mm -= robot.travelled_mm
    robot.misses = 0 if abs(gap - robot.watched_mm) < 12 else robot.misses + 1
    if robot.status_plan == STAND:
        robot.status_plan = STAND if robot.misses < WATCH_TICKS else ROAM
    elif robot.status_plan == WATCH:
        is_wide = robot.watched_ticks in (2, 6) and gap < robot.watched_mm + 20
        if is_wide or robot.misses > len(GLANCE):
            robot.status_plan, robot.watched_ticks = ROAM, 0
        elif robot.watched_ticks > WATCH_TICKS:
            robot.status_plan = STAND
    elif 75 < gap < farthest_mm and robot.watched_ticks > 4:
        robot.status_plan, robot.watched_mm = WATCH, gap
        robot.watched_ticks = robot.misses = 0


@kernel
def execute(robot: Mute) -> None:
    if robot.status_plan == ROAM:
        turn_or_drive(robot, side_to_swerve(robot))
    elif robot.status_plan == SPIN:
        turn_or_drive(robot, 1)
    elif robot.status_plan == WATCH and robot.watched_ticks < len(GLANCE):
        sdk.rotate(robot, GLANCE[robot.watched_ticks])
    elif robot.status_plan == WATCH and robot.watched_ticks < len(GLANCE) + 4:
        sdk.move(robot, -5)  # so that two which watch each other do not both look still
    else:
        sdk.stop(robot)


def program(plan):
    class Program(sdk.Program):
        registers = Mute
        steps = sdk.Steps(start, plan, execute)

    return Program


# A teacher that needs messages would be a poor one here. So in one task the learner starts from
# `reflex`, which sends none, and in the other it is paid for each member, in small arenas first.
PPO = {
    "choices": [["STOP", "FORWARD", "LEFT_10", "RIGHT_10"], *[[0]] * 8],  # words would be lost
    "action_repeat": 4,
    "temperature": 1,
    "epochs": 1,
    "minibatch": 4088,
    "reward_scale": 0.3,
}
FROM_REFLEX = PPO | {
    "imitate": "reflex",
    "imitation_share": 0.15,
    "learning_rate": 0.003,
    "gamma": 0.997,
    "entropy": 0.002,
    "last_entropy": 0,
}
FROM_REWARDS = PPO | {
    "imitate": None,
    "gamma": 0.98,
    "gae_lambda": 0.8,
    "entropy": 0.005,
    "last_entropy": 0,
    "options": {"max_episode_steps": 2400, "reward": {"return": 1, "street_length": 0.3}},
    "curriculum": [
        {"until": 0.3, "goal_cells": 2, "possible_goals": 1, "width": 750, "height": 750},
        {"until": 0.6, "goal_cells": 3, "possible_goals": 1},
    ],
}

NEEDS = [
    Need(
        "SwarmDecide-v1",
        "Messages",
        swarm_routines,
        lambda: [
            "scripted",
            "reflex",
            *map(program, (tour, judge_alone, follow_first_vote)),
            queuer(),
        ],
        hp=FROM_REFLEX,
        options={"message_loss": 1},
        trials=200,
    ),
    Need(
        "SwarmGoal-v0",
        "Messages",
        swarm_routines,
        lambda: ["scripted", program(chain_bodies), mapper()],
        hp=FROM_REWARDS,
        options={"message_loss": 1},
    ),
]
