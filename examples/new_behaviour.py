from enum import IntEnum

import botyard
from botyard.scripted.swarm import sdk
from botyard.scripted.swarm.wander import Wanderer, roam

ROLES = "000001"  # no scouts, one leader, and the rest normal

ALARM = 7


class Plan(IntEnum):
    PATROL = 30
    RAISE_ALARM = 31


class Sentry(Wanderer):
    alarms_sent: int


def start(robot: Sentry) -> None:
    is_leader = robot.role == sdk.Role.LEADER
    robot.status_plan = Plan.RAISE_ALARM if is_leader else Plan.PATROL


def plan(robot: Sentry) -> None:
    if robot.has_message and robot.received_word1 == ALARM:
        robot.status_plan = Plan.RAISE_ALARM


def execute(robot: Sentry) -> None:
    if robot.status_plan == Plan.PATROL:
        roam(robot)
    else:
        sdk.stop(robot)
        sdk.queue_message(robot, ALARM, 1, sdk.ALL_AROUND)
        robot.alarms_sent += 1


class Alarm(sdk.Program):
    registers = Sentry
    steps = sdk.Steps(start, plan, execute)


if __name__ == "__main__":
    batch = botyard.make_batch("SwarmWander-v0", register_behaviors=ROLES, max_episode_steps=-1)
    policy = botyard.load_policy(Alarm, batch)
    obs, memory = batch.reset(seed=0), policy.initial_state(range(batch.num_seats))
    for _ in range(1200):  # a minute
        actions, memory = policy.predict(obs, memory)
        obs, *_ = batch.step(actions)
    alarmed = sdk.registers_of(memory).alarms_sent > 0
    print(f"{alarmed.sum()} of {len(alarmed)} robots have raised the alarm")
