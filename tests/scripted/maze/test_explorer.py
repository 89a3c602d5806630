from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import botyard
from botyard.envs.maze.actions import Move
from botyard.scripted.maze import Explorer
from botyard.scripted.maze.explorer import is_at_pit
from botyard.stages import parse_maze
from botyard.training.evaluation.setup import resolve
from botyard.training.recording.frames import frames

REAL = Path(__file__).resolve().parents[4] / "shared" / "data" / "erebus" / "worlds"
ISLAND = parse_maze("""
    +---+---+-H-+---+---+
    | @                 |
    +   +   +   +   +   +
    |                   |
    +   +   +-Fv+   +   +
    |                   |
    +   +   +   +   +   +
    |                   |
    +---+---+---+---+---+
""")


@pytest.fixture(params=["Maze-v0", "MazeTiles-v0"])
def task(request):
    return request.param


def means(task, policy="explorer", episodes=1, **options):
    report = botyard.evaluate(task, policy, episodes, **options)
    return {name: estimate["mean"] for name, estimate in report["metrics"].items()}


def assert_clears(result, floor=0.98):
    assert min(result["tokens_found"], result["map_correctness"]) >= floor
    assert (result["exit_bonus"], result["lack_of_progress"]) == (1, 0)


def test_explorer_clears_generated_mazes(task):
    assert_clears(means(task, episodes=50))


@pytest.mark.parametrize("world", ["world1", "world2", "easy1"])
def test_explorer_clears_real_worlds(task, world):
    if not REAL.is_dir():
        pytest.skip("the real worlds are not here")
    assert_clears(means(task, stage=REAL / f"{world}.wbt"))


@pytest.mark.parametrize(
    "options",
    [
        {"width": 2, "height": 9},
        {"width": 9, "height": 2},
        {"holes": 12, "obstacles": 20},
        {"tokens": 60},
        {"lidar_beams": 8},
        {"commands": "raw"},
    ],
    ids=str,
)
def test_explorer_copes_with_other_options(task, options):
    assert_clears(means(task, episodes=8, **options), floor=0.95)


@pytest.mark.parametrize(
    "options", [{"duration_s": 90}, {"duration_s": 150, "swamps": 20}, {"size": 24}], ids=str
)
def test_short_of_time_it_is_home_before_the_clock_ends(task, options):
    result = means(task, episodes=6, **options)
    assert 0.2 < result["tokens_found"] < 0.9
    assert result["exit_bonus"] == 1


def test_only_the_explorer_finds_a_token_on_a_floating_wall(task):
    assert means(task, stage=ISLAND)["score_share"] == pytest.approx(1)
    assert means(task, "wall-follower", stage=ISLAND)["tokens_found"] == 0.5


def test_the_wall_follower_stands_between_random_play_and_the_explorer(task):
    random, naive, best = (
        means(task, policy, 10)["score"] for policy in ("random", "wall-follower", "explorer")
    )
    assert random + 100 < naive < best - 50


def test_the_wall_follower_turns_back_at_a_hole(task):
    corridor = parse_maze("""
        +---+-H-+---+---+
        | @       x     |
        +---+---+---+---+
    """)
    result = means(task, "wall-follower", stage=corridor)
    assert (result["tokens_found"], result["lack_of_progress"]) == (1, 0)


def test_a_token_beyond_a_hole_is_left_alone(task):
    corridor = parse_maze("""
        +-S-+---+---+---+
        | @       x    U|
        +---+---+---+---+
    """)
    result = means(task, stage=corridor)
    assert result["length"] < 60
    assert (result["tokens_found"], result["exit_bonus"], result["lack_of_progress"]) == (0.5, 1, 0)


def test_with_nothing_to_report_it_does_not_stall(task):
    result = means(task, episodes=2, size=3, tokens=0, duration_s=90)
    assert (result["map_correctness"], result["lack_of_progress"]) == (1, 0)


def test_checking_the_walls_finds_tokens_that_the_frontier_misses(task, monkeypatch):
    thorough = means(task, episodes=30)
    monkeypatch.setattr(Explorer, "is_thorough", False)
    hasty = means(task, episodes=30)
    assert 0.8 < hasty["tokens_found"] < thorough["tokens_found"] - 0.03
    assert hasty["length"] < 0.7 * thorough["length"]


def test_it_does_not_count_on_its_advice_being_followed(task):
    """A quarter of its actions are replaced by random moves."""
    env, generator = gym.make(f"botyard/{task}"), np.random.default_rng(0)
    policy = botyard.load_policy("explorer", env)
    moves = [9, 9, 1] if task == "Maze-v0" else Move.WAIT
    for seed in range(3):
        (obs, info), memory, is_over = env.reset(seed=seed), None, False
        while not is_over:
            action, memory = policy.predict(obs, memory)
            action = generator.integers(moves) if generator.random() < 0.25 else action
            obs, _, is_over, _, info = env.step(action)
        assert (info["tokens_found"], info["exit_bonus"]) == (1, 1)


@pytest.mark.parametrize("name", ["explorer", "wall-follower"])
def test_any_observation_in_the_space_gets_an_action_in_the_space(task, name):
    env = gym.make(f"botyard/{task}", size=2)
    policy, space, memory = botyard.load_policy(name, env), env.observation_space, None
    generator = np.random.default_rng(1)
    for _ in range(200):
        values = generator.uniform(space.low, space.high, (4, *space.shape))
        values = np.where(generator.random(values.shape) < generator.random(), 0, values)
        actions, memory = policy.predict(values.astype(np.float32), memory)
        assert all(action in env.action_space for action in actions)


def test_its_reasoning_is_its_goal_and_its_map():
    corridor = parse_maze("""
        +---+---+-H-+---+
        | @       ~   x |
        +---+---+---+---+
    """)
    env = gym.make("botyard/MazeTiles-v0", stage=corridor)
    policy = botyard.load_policy("explorer", env)
    _, memory = policy.predict(env.reset(seed=0)[0])
    survey = policy.explain(memory)
    assert survey.route == pytest.approx([0.06, 0.12, 0.18])
    assert survey.tokens == pytest.approx([0.24 - 0.055j], abs=1e-3)
    assert survey.target == survey.tokens[0]
    lines = str(survey).splitlines()
    assert (lines[0], lines[2]) == ("to a token", "# @ . . . ~")


def test_a_recording_shades_what_it_has_not_mapped(task):
    side = resolve(task, "explorer", {"stage": ISLAND})
    bare, shaded = (next(frames(side, reasoning)) for reasoning in (False, True))
    near, far = (50, 100), (380, 460)
    assert np.array_equal(shaded[near], bare[near])
    assert shaded[far] == pytest.approx(bare[far] / 2, abs=1)


def test_explorer_gives_up_a_token_that_has_lured_it_into_a_void():
    maze = parse_maze("time: 30\n+---+---+\n| @   ? |\n+---+---+\ntoken: H x=0.02 z=-0.06 yaw=1.57")
    assert means("Maze-v0", stage=maze)["lack_of_progress"] == 1


@pytest.mark.parametrize(("floor", "warnings"), [("x", [4]), ("~", [])])
def test_explorer_knows_the_last_step_before_a_holes_opening(floor, warnings):
    """The opening begins 0.076 from the start, and a step is 0.016."""
    env = gym.make("botyard/Maze-v0", stage=parse_maze(f"+---+---+\n| @   {floor} |\n+---+---+"))
    env.reset(seed=0)
    steps = [step for step in range(1, 6) if is_at_pit(env.step([8, 8, 0])[0])]
    assert steps == warnings
