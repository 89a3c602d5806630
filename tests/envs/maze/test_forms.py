"""The observations other than the default, the global state, and the other forms of actions."""

import numpy as np
import pytest
from driving import draw_actions, same
from extracting import features_of
from mazes import task
from pytest import approx  # noqa: PT013

import botyard
from botyard import BotyardError
from botyard.envs.core.engine.seats.group import SeatGroup
from botyard.envs.maze.actions import FLAT_WHEELS, Command, Move
from botyard.envs.maze.observe import pixels
from botyard.envs.maze.observe.raw import BODY, CAMERA_NAMES
from botyard.make import make_world

HALL = "+---+-H-+---+---+\n| @       ~   x |\n+---+---+---+---+"


def walk(steps=40, **options):
    """What two robots observe after the same random moves."""
    batch = botyard.make_batch("MazeTiles-v0", 2, size=4, tokens=12, **options)
    batch.reset(seed=1)
    for actions in np.random.default_rng(0).choice([0, 0, 1, 2], (steps, 2, 1)):
        yield batch.layout.unpack(batch.step(actions)[0])


@pytest.mark.parametrize("options", [{}, {"rules": 27, "lidar_beams": 81}])
def test_raw_sensors_are_those_of_the_default_observation_and_no_more(options):
    has_seen_token = False
    for raw, full in zip(walk(observation="raw", **options), walk(**options)):
        assert set(raw) == {*BODY, "tokens", "lidar", *["battery"] * bool(options)}
        assert same(raw, {name: full[name] for name in raw})
        has_seen_token |= raw["tokens"].any()
    assert has_seen_token


@pytest.mark.parametrize(
    "options", [{}, {"rules": 27, "lidar_beams": 81, "camera_width": 7, "camera_height": 5}]
)
def test_images_are_the_flat_cameras_pictures_as_bytes(options):
    forms = (walk(10, observation=name, **options) for name in ("images", "camera"))
    for parts, flat in zip(*forms):
        images = np.stack([parts.pop(name) for name in CAMERA_NAMES], axis=2)
        assert images.dtype == np.uint8
        assert np.array_equal(images, np.rint(flat["pixels"] * 255))
        assert set(parts) == {*BODY, "lidar", *["battery"] * bool(options)}
        assert all(np.array_equal(parts[name].ravel(), flat[name].ravel()) for name in parts)


def test_only_the_images_tell_a_maze_with_a_token_from_one_without():
    (marked, _), (bare, _) = (task("MazeCamera-v0", HALL.replace("H", each)) for each in "H-")
    differing = set()
    for move in (Move.FORWARD, Move.FORWARD, Move.LEFT, Move.RIGHT):
        first, second = marked.step(move)[0], bare.step(move)[0]
        differing |= {name for name in first if not np.array_equal(first[name], second[name])}
        assert marked.action_masks().all()
    assert "left" in differing
    assert differing <= set(CAMERA_NAMES)


def test_the_raw_task_masks_nothing_and_pays_for_a_report():
    env, _ = task("MazeRaw-v0", HALL)
    for move in (Move.FORWARD, Move.FORWARD, Move.LEFT):
        assert env.step(move)[4]["action_mask"].all()
    assert env.step(Move.WAIT + Command.REPORT_H)[1] == 0.15


def test_pixels_show_the_hall_from_above_with_the_robot_facing_up():
    _, seen = task("MazeTiles-v0", HALL, observation="pixels")

    def colour(ahead, left):
        row, column = (int(24 - metres / 0.015) for metres in (ahead, left))
        return seen["pixels"][row, column].tolist()

    assert colour(0.01, 0.01) == pixels.COLOURS[pixels.HOME].tolist()
    assert colour(0.12, 0.054) == [255, 0, 255]  # H
    assert colour(0.24, 0.01) == [150, 110, 50]  # the swamp
    assert colour(0.34, 0.01) == [130, 0, 0]  # the hole
    assert colour(0.01, -0.062) == [255, 255, 255]  # a wall
    assert colour(0.01, -0.2) == colour(-0.2, 0) == [0, 0, 0]
    assert (seen["pixels"][-1] == 200).all()  # the clock is full


@pytest.mark.parametrize("options", [{}, {"rules": 27, "lidar_beams": 81}])
def test_features_are_what_they_say_and_what_the_policies_take(options):
    world = make_world("MazeTiles-v0", **options)

    def near(metres):
        return 0.16 / (0.08 + metres)

    for found, seen in zip(walk(observation="features", **options), walk(**options)):
        ways, tokens = np.stack([seen["way_home"], seen["way_to_unseen"]], 2), seen["tokens"]
        expected = seen | {
            "urgency": 2 * np.exp(-10 * seen["clock"]),
            "ways": 2 * ways[..., :2],
            "way_lengths": np.tanh(ways[..., 2] / 1.5),
            "way_nearness": near(ways[..., 2]),
            "distance": near(seen["distance"]),
            "lidar": near(seen["lidar"][..., np.arange(32) * world.config.lidar_beams // 32]),
            "patch": seen["patch"][:, :, 1:-1, 1:-1],
            "tokens": tokens[:, :, :2, 7:9],
            "token_nearness": near(tokens[:, :, :2, 9]) * tokens[:, :, :2, :7].sum(axis=3),
            "remembered": 2 * seen["remembered"],
            "in_reach": 2 * seen["in_reach"].sum(axis=2),
        }
        for name, values in found.items():
            assert values == approx(expected[name], abs=1e-6), name
        obs, features = (
            np.hstack([part.reshape(2, -1) for part in each.values()]) for each in (seen, found)
        )
        assert np.array_equal(features_of(world, "maze", obs), features)


def test_the_state_shows_the_whole_maze():
    env, _ = task("MazeTiles-v0", HALL)
    state = env.state_layout.unpack(env.state())
    assert state["tiles"][0].T.tolist() == [
        [1, 1, 1, 1],
        [0, 0, 0, 1],
        [1, 1, 1, 1],
        [1, 0, 0, 0],
        [0, 0, -0.5, -1],
        [0, 0, 0, 1],
        [0, 1, 0, 0],
    ]
    for action in (Move.FORWARD, Move.FORWARD, Move.WAIT + Command.REPORT_H):
        env.step(action)
    state = env.state_layout.unpack(env.state())
    assert (state["robot"], state["start"]) == (approx((1.5, 0.5)), approx((0.5, 0.5)))
    assert not state["tiles"][..., -1].any()


@pytest.mark.parametrize("commands", ["assisted", "raw"])
def test_the_flat_mask_allows_every_motion_and_the_commands_of_the_full_mask(commands):
    env, _ = task("Maze-v0", HALL, commands=commands)
    for action in [[8, 8, 0]] * 7 + [[4, 4, 0]] * 8:
        env.step(action)
    mask = SeatGroup(env.batch.simulation, [0], {"actions": "flat"}).masks()[0, 0] > 0
    assert mask.tolist() == [True] * len(FLAT_WHEELS) + env.action_masks()[18:].tolist()
    assert mask[len(FLAT_WHEELS) :][:3].tolist() == [True, True, False]  # none, H and S


def test_the_explorer_plays_well_through_flat_actions():
    batch = botyard.make_batch("Maze-v0", 4, size=4)
    flat = batch.world.with_forms({"actions": "flat"})
    batch.reset(seed=0)
    shares = np.zeros(4)
    for _ in range(2000):
        choices = flat.flat_choices(batch.expert_action()[:, 0])
        ended = batch.step(flat.flat_actions()[choices][:, None])[2][:, 0]
        shares[ended] = batch.metrics["score_share"][ended, 0]
    assert shares.min() > 0.9


def test_a_converted_action_gives_the_same_order():
    env, _ = task("Maze-v0", HALL)
    source, game = env.batch.world, env.batch.game()
    world, actions = (
        source.with_forms({"actions": "continuous"}),
        draw_actions(env.action_space, 50),
    )
    for action, converted in zip(actions, world.convert_actions(actions, None, source)):
        assert converted in world.action_form().space
        world.action_form().submit(game, 0, converted)
        wheels = approx((action[:2] - 4) / 4)
        assert ([game.order.left, game.order.right], game.order.command) == (wheels, action[2])


def test_more_islands_put_more_tokens_on_floating_walls():
    def floating_share(islands):
        mazes = [botyard.level_stage("MazeRaw-v0", seed, islands=islands) for seed in range(10)]
        return np.mean([token.worth >= 15 for maze in mazes for token in maze.tokens])

    assert floating_share(0) == 0
    assert floating_share(24) > floating_share(2) + 0.2
    with pytest.raises(BotyardError, match="islands has no effect"):
        make_world("Maze-v0", islands=3, floating_walls=False)
