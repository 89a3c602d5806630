"""The conversation with the simulator, without ROS. Expected values are the original's numbers."""

import random

import numpy as np
import pytest
from caves import places

import botyard
from botyard import BotyardError
from botyard.bridges.ros.agent import Agent
from botyard.bridges.ros.cave import OpenCave
from botyard.bridges.ros.messages import (
    ActionRequest,
    ActionResponse,
    InitialPoseRequest,
    InitialPoseResponse,
)
from botyard.bridges.ros.picture import OpenCaveRenderer
from botyard.bridges.ros.simulator import Simulator
from botyard.envs.wumpus.state import Thing
from botyard.stages import parse_cave

MOVE, LEFT, RIGHT, SHOOT, PICK_UP, LEAVE = range(6)
UP, WEST, DOWN, EAST = range(4)
BUMP, SCREAM, SILENCE, GOLD_FOUND, EXITED, NOT_ALLOWED, DRAFTY, STINKY, SHINY = range(9)
DEAD, OTHER_AGENT, KILLED_AGENT, YOUR_TURN = range(9, 13)


class Talk:
    def __init__(self, drawing=None, seed=0, **options):
        self.log = []
        stage = {"stage": parse_cave(drawing)} if drawing else {}
        self.simulator = Simulator(OpenCave(stage | options, seed), self.log.append)

    def join(self, *ids):
        return [each for id in ids for each in self.simulator.answer(InitialPoseRequest(id))]

    def act(self, id, action):
        return self.simulator.answer(ActionRequest(id, action))


def test_the_first_to_join_is_told_its_turn_before_its_scents_and_later_turns_after():
    talk = Talk("""
        . P .
        W ^ .
        . G .
    """)
    assert talk.join(7) == [(7, 1, 1, 3, True, UP), (7, 1, 1, UP, (YOUR_TURN, DRAFTY, STINKY))]
    assert talk.act(7, LEFT) == [(7, 1, 1, WEST, ()), (7, 1, 1, WEST, (DRAFTY, STINKY, YOUR_TURN))]
    assert talk.act(7, LEAVE)[0].responses == (NOT_ALLOWED,)
    assert talk.act(7, PICK_UP)[0].responses == (NOT_ALLOWED, DRAFTY, STINKY)
    assert talk.act(7, SHOOT)[0].responses == (SCREAM, DRAFTY)
    assert talk.act(7, SHOOT)[0].responses == (NOT_ALLOWED, DRAFTY)


def test_a_hunter_takes_gold_and_leaves_and_its_id_is_free_again():
    talk = Talk("""
        P G W
        . ^ .
        . . .
    """)
    talk.join(1)
    assert talk.act(1, MOVE)[0] == (1, 0, 1, UP, (SHINY, DRAFTY, STINKY))
    assert talk.act(1, MOVE)[0].responses == (BUMP, SHINY, DRAFTY, STINKY)
    assert talk.act(1, PICK_UP)[0].responses == (GOLD_FOUND, SHINY, DRAFTY, STINKY)
    for action in (RIGHT, RIGHT, MOVE):
        talk.act(1, action)
    assert talk.act(1, LEAVE) == [(1, 1, 1, DOWN, (EXITED,))]
    assert talk.act(1, MOVE) == []
    assert talk.join(1)[1].responses == (YOUR_TURN,)


def test_a_hunter_that_walks_to_its_death_gets_both_messages_and_nobody_is_skipped():
    talk = Talk("""
        W P . .
        . ^ ^ ^
        . . . .
        G . . .
    """)
    talk.join(1, 2, 3)
    assert talk.act(1, MOVE) == [
        (1, 0, 0, 0, (DEAD,)),
        (1, 0, 1, UP, (STINKY,)),
        (2, 1, 2, UP, (YOUR_TURN,)),
    ]
    talk.act(2, RIGHT)
    assert talk.act(3, LEFT)[-1].agentId == 2
    assert talk.act(2, MOVE)[0] == (2, 1, 2, EAST, (OTHER_AGENT,))


def test_a_wumpus_gets_no_pose_and_no_scents_and_its_victim_is_told_first():
    talk = Talk("""
        W P .
        . . .
        ^ . G
    """)
    assert talk.join(-1) == [(-1, 0, 0, 0, (YOUR_TURN,))]
    assert talk.act(-1, UP) == [(-1, 0, 0, 2, (BUMP,)), (-1, 0, 0, 0, (YOUR_TURN,))]
    assert talk.join(5) == [(5, 2, 0, 3, True, UP)]
    assert talk.act(-1, DOWN) == [(-1, 1, 0, 2, ()), (5, 2, 0, UP, (STINKY, YOUR_TURN))]
    talk.act(5, LEFT)
    assert talk.act(-1, DOWN) == [
        (5, 0, 0, 0, (DEAD,)),
        (-1, 2, 0, 2, (KILLED_AGENT,)),
        (-1, 2, 0, 0, (YOUR_TURN,)),
    ]


def test_an_arrow_tells_each_played_wumpus_of_its_death():
    talk = Talk("""
        > . W W
        . . . .
        . . . .
        . . . G
    """)
    talk.join(1, -1, -2)
    assert talk.act(1, SHOOT) == [
        (-1, 0, 0, 0, (DEAD,)),
        (-2, 0, 0, 0, (DEAD,)),
        (1, 0, 0, EAST, (SCREAM,)),
        (1, 0, 0, EAST, (YOUR_TURN,)),
    ]


@pytest.mark.parametrize(("action", "wumpus_action"), [(6, 4), (-1, -1), (2**31 - 1, 5)])
def test_an_unknown_action_costs_a_hunter_its_turn_but_not_a_wumpus(action, wumpus_action):
    talk = Talk("^ . .\n. . G\n. . W")
    talk.join(1, -1)
    assert talk.act(1, action) == [(-1, 2, 2, 0, (YOUR_TURN,))]
    assert talk.act(-1, wumpus_action) == []
    assert talk.act(-1, WEST)[0] == (-1, 2, 1, 2, ())


def test_bad_requests_are_logged_and_ignored():
    talk = Talk("^ W\nG .")
    assert talk.act(0, MOVE) == []
    talk.join(1, -1)
    assert talk.join(0, 1, -1, -2, 2) + talk.act(-1, UP) == []
    reasons = ["above 0", "in use", "in use", "no wumpus is free", "no field", "the turn of 1"]
    assert all(reason in line for reason, line in zip(reasons, talk.log[3:], strict=True))
    assert talk.act(1, LEFT)[-1].agentId == -1


def test_a_start_that_a_wumpus_has_taken_is_passed_over():
    talk = Talk("^ W .\n. . .\n. G .")
    talk.join(-1)
    talk.act(-1, WEST)
    (pose,) = talk.join(1)
    assert (pose.x, pose.y) in {(0, 2), (1, 1), (1, 2), (2, 0), (2, 2)}


def test_a_hunter_that_cannot_reach_the_gold_is_better_than_none():
    assert len(Talk("G P . .\nP . . .\n. . . .\n. . . ^").join(1, 2)) == 3


def test_64_hunters_and_64_wumpus_players_are_let_in_and_no_more():
    talk = Talk(size=30, traps=0, wumpuses=70)
    talk.join(*range(-65, 0), *range(1, 66))
    assert talk.simulator.turns == [*range(-65, -1), *range(1, 65)]


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"hunters": 2}, "unknown option of the cave 'hunters'"),
        ({"sise": 2}, "did you mean 'size'"),
        ({"size": 3}, "do not fit"),
        ({"stage": parse_cave("^ . G\n. . .")}, "square caves only"),
    ],
)
def test_a_cave_that_the_simulator_cannot_have_is_refused(options, error):
    with pytest.raises(BotyardError, match=error):
        OpenCave(options, 0)


@pytest.mark.parametrize("seed", range(3))
def test_random_traffic_keeps_the_cave_in_order(seed):
    talk, rng = Talk(seed=seed, size=6, traps=3, wumpuses=3), random.Random(seed)
    simulator, homes, renderer = talk.simulator, {}, OpenCaveRenderer(talk.simulator)
    for step in range(400):
        cave = simulator.cave
        if step % 20 == 0:
            assert renderer.draw(cave.game, 0).pixels.std() > 10
        if rng.random() < 0.2:
            taken = places(cave.game, Thing.HUNTER) | places(cave.game, Thing.GOLD)
            taken |= {homes[id] for id in simulator.turns if id > 0}
            hazards = places(cave.game, Thing.TRAP) | places(cave.game, Thing.WUMPUS)
            for pose in talk.join(rng.randint(-3, 5)):
                if isinstance(pose, InitialPoseResponse):
                    homes[pose.agentId] = pose.x, pose.y
                    assert (pose.x, pose.y) not in taken
                    assert all(abs(pose.x - x) + abs(pose.y - y) > 1 for x, y in hazards)
        elif answers := talk.act(simulator.mover, rng.choice([0, 0, 0, *range(-1, 7)])):
            told = [each.agentId for each in answers if YOUR_TURN in each.responses]
            assert told == [simulator.mover] * bool(simulator.turns)
        standing = [cave.player(id) for id in simulator.turns if id > 0]
        assert places(cave.game, Thing.HUNTER) == {(each.row, each.col) for each in standing}
        assert cave.game.cave.hunters_left == len(standing)
    assert sum("died" in line for line in talk.log) > 2


def turns_of(talk, agent, id=1):
    """Let an agent play alone. Yield each action before the simulator gets it."""
    pose, *messages = talk.join(id)
    agent.spawn(pose)
    while talk.simulator.turns:
        *_, action = map(agent.receive, messages)
        yield action
        messages = talk.act(id, action)


@pytest.mark.parametrize("seed", range(4))
def test_the_messages_give_a_policy_the_observations_of_the_env_with_that_seed(seed):
    batch = botyard.make_batch("Wumpus-v0", size=6, autoreset=False)
    obs, agent = batch.reset(seed), Agent("nanobot", False, 6, seed)
    for _, action in zip(range(150), turns_of(Talk(seed=seed, size=6), agent)):
        assert np.array_equal(agent.obs, obs[0, 0])
        obs, *_ = batch.step([[action]])
    assert batch.metrics["length"][0, 0] > 5
    assert not batch.metrics["death"][0, 0]


def test_a_wumpus_learns_the_size_of_the_cave_from_a_bump():
    agent = Agent("wumpus-hunt", True, 256, seed=0)
    talk = Talk("W . .\n. . .\n. . G")
    messages, bumps = talk.join(-1), 0
    for _ in range(200):
        *_, action = map(agent.receive, messages)
        messages = talk.act(-1, action)
        bumps += BUMP in messages[0].responses
    assert bumps == 1


def test_a_pose_outside_the_cave_is_refused():
    agent = Agent("idle", False, 4, seed=0)
    agent.spawn(InitialPoseResponse(1, 3, 3, 4, True, UP))
    for x, y, heading in [(4, 0, 0), (0, -1, 0), (0, 0, 4)]:
        with pytest.raises(BotyardError, match="outside its cave"):
            agent.receive(ActionResponse(1, x, y, heading, (YOUR_TURN,)))
    with pytest.raises(BotyardError, match="size is 257"):
        Agent("idle", False, 257, seed=0)
