"""What the two tasks add to the referee: actions, observations, the robot's own map and rewards."""

import math

import numpy as np
import pytest
from mazes import put, task
from pytest import approx  # noqa: PT013

from botyard.envs.maze.actions import Command, Move

FORWARD, LEFT, RIGHT, WAIT = Move
REPORT_H, REPORT_F, EXIT = (WAIT + Command[name] for name in ("REPORT_H", "REPORT_F", "EXIT"))
HALL = """
    +---+-H-+---+---+---+
    | @       *   ~   x |
    +---+---+---+---+---+
"""
BLOCKED, UNSEEN, VISITS, GROUND = range(4)


def run(env, *actions):
    """Return the last observation by fields, the summed reward, and the last info."""
    results = [env.step(action) for action in actions]
    assert all(result[0] in env.observation_space for result in results)
    info = results[-1][4] | {"is_over": results[-1][2]}
    return env.layout.unpack(results[-1][0]), sum(result[1] for result in results), info


def seconds(seen):
    return (1 - float(seen["clock"])) * 480


def test_a_step_is_8_ticks_of_the_wheels():
    env, _ = task("Maze-v0", HALL)
    seen, *_ = run(env, [8, 8, 0], [6, 6, 0])
    assert seen["position"] == approx((1.5 * 6.28 * 0.02 * 0.128, 0))
    assert seconds(seen) == approx(15 * 0.016, abs=1e-4)  # the clock lags by a tick
    seen, *_ = run(env, [0, 8, 0])
    turn = 6.28 * 0.02 / 0.026 * 0.128  # to the left, so towards the north
    assert (seen["heading"], seen["wheels"]) == (
        approx((math.cos(turn), -math.sin(turn))),
        approx((-1, 1)),
    )


def test_a_continuous_action_gives_the_wheels_and_its_highest_command():
    env, _ = task("Maze-v0", HALL)
    form, game = (
        env.batch.world.with_forms({"actions": "continuous"}).action_form(),
        env.batch.game(),
    )
    for commands, expected in (([0] * 8, 0), ([0.1, 0, 0, 0.3, -1, 0, 0, 0.2], Command.REPORT_F)):
        form.submit(game, 0, np.array([0.3, -0.7, *commands]))
        assert (game.order.left, game.order.right, game.order.command) == (0.3, -0.7, expected)


def test_moves_are_exact_and_cost_the_time_that_they_take():
    env, _ = task("MazeTiles-v0", HALL)
    seen, *_ = run(env, FORWARD, FORWARD, LEFT)
    assert (seen["position"], seen["heading"]) == (approx((0.12, 0)), approx((0, -1)))
    assert seconds(seen) == approx((30 + 30 + 21 - 1) * 0.016, abs=1e-4)
    seen, _, info = run(env, FORWARD)
    assert (seen["position"], seen["blocked"], info["action_mask"][FORWARD]) == (
        approx((0.12, 0)),
        1,
        0,
    )
    assert seconds(seen) == approx((80 + 30) * 0.016, abs=1e-4)


def test_a_move_may_end_in_the_crook_of_a_curve():
    env, _ = task(
        "MazeTiles-v0",
        r"""
        grid: quarters
        +---+---+---+   +
        | @            \
        +   +   +   +   +
        |               |
        +---+---+---+---+
        """,
    )
    seen, *_ = run(env, FORWARD, FORWARD)
    assert seen["position"] == approx((0.12, 0))


def test_a_report_stops_the_robot_for_a_second_and_pays_the_change_in_score():
    env, _ = task("Maze-v0", HALL)
    before, *_ = run(env, *[[8, 8, 0]] * 7)
    seen, reward, info = run(env, [8, 8, Command.REPORT_H])
    assert (reward, info["score"], info["tokens_found"]) == (0.15, 15, 1)
    assert seen["position"] == approx(before["position"])
    assert seconds(seen) - seconds(before) == approx(1.024, abs=1e-4)
    assert run(env, [8, 8, Command.REPORT_H])[1] == -0.05


def test_e_does_nothing_until_it_would_earn_the_bonus():
    env, _ = task("MazeTiles-v0", HALL)
    for actions in ([], [FORWARD, FORWARD, REPORT_H]):
        seen, _, info = run(env, *actions, EXIT)
        assert (info["is_over"], seen["can_exit"], info["action_mask"][EXIT]) == (False, 0, 0)
    seen, _, info = run(env, LEFT, LEFT, FORWARD, FORWARD)
    assert (seen["can_exit"], info["action_mask"][EXIT]) == (1, 1)
    *_, info = run(env, EXIT)
    assert (info["is_over"], info["exit_bonus"]) == (True, 1)
    assert info["score"] == approx(16.5 * (1 + info["map_correctness"]), abs=0.005)


def test_raw_commands_are_the_referees_own():
    env, _ = task("Maze-v0", HALL, commands="raw")
    *_, info = run(env, *[[8, 8, 0]] * 7, [4, 4, Command.REPORT_H])
    assert (info["score"], env.action_masks()[18 + Command.REPORT_H]) == (0, False)
    run(env, *[[4, 4, 0]] * 7)
    assert env.action_masks()[18 + Command.REPORT_H]
    assert run(env, [4, 4, Command.REPORT_H])[2]["score"] == 15
    seen, _, info = run(env, [8, 8, Command.LACK_OF_PROGRESS])
    assert (info["score"], seen["restarted"], seen["position"]) == (10, 1, approx((0, 0)))
    env.reset()
    assert run(env, [4, 4, Command.EXIT])[2]["is_over"]


def test_a_token_is_listed_while_a_camera_sees_it_and_then_remembered():
    env, seen = task("MazeTiles-v0", HALL)
    distance = math.hypot(0.12, 0.0544)  # a drawn token stands just off its wall
    assert seen["tokens"][0] == approx([1, *[0] * 6, 0.12 / distance, 0.0544 / distance, distance])
    assert not seen["tokens"][1:].any()
    assert not seen["in_reach"].any()
    seen, _, info = run(env, FORWARD, FORWARD)
    assert not seen["tokens"].any()
    assert seen["remembered"] == approx((0, 0.0544 / 0.36, 0, -1), abs=2e-3)
    assert seen["in_reach"].tolist() == info["action_mask"][REPORT_H:EXIT].tolist() == [1, *[0] * 6]
    seen, *_ = run(env, REPORT_H, LEFT)
    assert not any(seen[name].any() for name in ("tokens", "remembered", "in_reach"))


@pytest.mark.parametrize(
    "row",
    [
        "|F@             |",  # behind the robot, though in reach
        "| @     |F      |",  # facing away
        "| @     |  F|   |",  # behind a wall
        "| @            F|",  # too far
    ],
)
def test_a_token_that_no_camera_sees_is_not_given_away(row):
    env, seen = task("MazeTiles-v0", f"+---+---+---+---+\n{row}\n+---+---+---+---+")
    assert not any(seen[name].any() for name in ("tokens", "remembered", "in_reach"))
    assert not env.action_masks()[REPORT_F]


def test_tokens_come_nearest_first():
    _, seen = task("MazeTiles-v0", "+---+-S-+-C-+\n| @        U|\n+---+---+---+")
    assert ["HSUFPCO"[slot[:7].argmax()] for slot in seen["tokens"]] == ["S", "C", "U"]


def test_the_floor_ahead_and_the_patch_show_checkpoints_swamps_and_holes():
    env, seen = task("MazeTiles-v0", HALL)
    assert seen["patch"][:5, 4, GROUND].tolist() == [1, 0, 0, 0, 0]
    seen, reward, _ = run(env, *[FORWARD] * 4)
    assert (reward, seen["floor"].tolist()) == (0.1, [0, 0, 1, 0])
    assert seen["patch"][:5, 4, GROUND].tolist() == [-1, -1, -1, 0, 0]
    assert seen["patch"][:5, 4, BLOCKED].tolist() == [1, 1, 0, 0, 0]
    assert (seen["patch"][:, 4, VISITS] > 0).tolist() == [False] * 4 + [True] * 5
    seen, _, info = run(env, FORWARD, FORWARD)
    assert (seen["floor"].tolist(), info["action_mask"][FORWARD]) == ([0, 1, 0, 0], 0)
    seen, reward, info = run(env, FORWARD, FORWARD)
    assert (reward, seen["restarted"], seen["position"]) == (-0.05, 1, approx((0.24, 0)))


def test_the_patch_turns_with_the_robot_and_shows_nothing_through_walls():
    env, seen = task("MazeTiles-v0", "+---+---+\n| @     |\n+---+   +\n| *     |\n+---+---+")
    assert seen["patch"][3:6, 3:6, BLOCKED].tolist() == [[1, 0, 1], [1, 0, 1], [1, 1, 1]]
    assert seen["patch"][4, 6].tolist() == [0, 1, 0, 0]  # the checkpoint
    turned, *_ = run(env, LEFT)
    assert (turned["patch"][..., BLOCKED] == np.rot90(seen["patch"][..., BLOCKED], -1)).all()


def test_the_ways_lead_round_walls_to_unseen_ground_and_home():
    env, seen = task("MazeTiles-v0", "+---+---+\n| @     |\n+---+   +\n|       |\n+---+---+")
    assert (seen["way_home"].tolist(), seen["way_to_unseen"][:2].tolist()) == ([0, 0, 0], [1, 0])
    seen, *_ = run(env, *[FORWARD, FORWARD, RIGHT] * 3)
    assert (seen["home"], seen["way_home"]) == (approx((0.12, 0)), approx((0, -1, 0.36), abs=1e-6))
    assert not seen["way_to_unseen"].any()


def test_the_map_that_is_handed_in_holds_only_what_was_covered_and_reported():
    drawing = "time: 4\n+-H-+---+\n| @ | * |\n+---+---+"
    for actions, right in (([], 15 + 4), ([REPORT_H], 16 + 4)):
        env, _ = task("MazeTiles-v0", drawing)
        *_, info = run(env, *actions, *[WAIT] * (4 - len(actions)))
        assert (info["is_over"], info["map_correctness"]) == (True, right / (27 + 8))


@pytest.mark.parametrize("seed", range(5))
def test_following_the_way_to_unseen_ground_earns_the_map_and_never_falls(seed):
    env, seen = task("MazeTiles-v0", seed=seed, tokens=0)
    info = {"is_over": False}
    while not info["is_over"]:
        ahead, left, _ = seen["way_to_unseen"]
        seen, _, info = run(env, FORWARD if ahead > 0.5 else RIGHT if left < -0.5 else LEFT)
    assert (info["map_correctness"] > 0.97, info["lack_of_progress"]) == (True, 0)


def test_shaping_pays_for_new_ground_only_and_leaves_the_score_alone():
    env, _ = task(
        "MazeTiles-v0", "+---+---+\n| @     |\n+---+   +\n|       |\n+---+---+", reward="shaped"
    )
    lap = [*[FORWARD, FORWARD, RIGHT] * 2, FORWARD, FORWARD, LEFT, LEFT]
    back = [*[FORWARD, FORWARD, LEFT] * 2, FORWARD, FORWARD, LEFT, LEFT]
    rewards = [run(env, *lap, *back)[1] for _ in range(2)]
    assert (rewards[0] > 0, rewards[1], run(env, LEFT)[2]["score"]) == (True, 0, 0)


@pytest.mark.parametrize("turns", range(4))
def test_an_open_border_is_alike_on_every_side_and_no_way_leads_over_it(turns):
    env, _ = task("MazeTiles-v0", "+   +\n  @\n+   +")
    run(env, *[RIGHT] * (4 + turns))
    seen, _, info = run(env, FORWARD, WAIT)
    assert (info["lack_of_progress"], np.abs(seen["position"]).sum()) == (0, approx(0.06))
    assert not seen["way_ahead"]
    assert not info["action_mask"][FORWARD]
    assert seen["way_to_unseen"][0] <= 0
    assert run(env, FORWARD)[2]["lack_of_progress"] == 1


def test_the_line_between_two_voids_is_no_bridge():
    drawing = """
        +---+---+---+
        | @   ?     |
        +   +   +   +
        |     ?     |
        +---+---+---+
    """
    env, _ = task("MazeTiles-v0", drawing)
    assert run(env, RIGHT, FORWARD, LEFT, FORWARD, WAIT)[2]["lack_of_progress"] == 0
    assert run(env, FORWARD)[2]["lack_of_progress"] == 1


def test_a_robot_thrown_over_the_border_as_it_exits_stays_on_its_own_map():
    """It starts inside an obstacle, which pushes it clear as soon as its centre is out."""
    drawing = "+   +\n  @\n+   +\nobstacle: box x=-0.06 z=-0.06 width=0.1 depth=0.11"
    env, _ = task("Maze-v0", drawing, commands="raw")
    put(env.batch.simulation.state, -0.06, -0.06 - 0.0545, "north")
    _, _, info = run(env, [8, 8, Command.EXIT])
    game = env.batch.game()
    assert (info["is_over"], game.robot.z) == (True, approx(-0.06 - 0.055 - 0.037))
    assert (game.navigation.row, game.navigation.column) == (0, 1)
