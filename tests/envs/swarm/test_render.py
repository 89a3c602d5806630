import numpy as np
import pytest
from PIL import Image
from swarms import Scene, arena, order
from typer.testing import CliRunner

import botyard
from botyard.cli import app
from botyard.envs.swarm.render import artwork


def colours_at(scene, *places):
    renderer = scene.batch.world.renderer()
    pixels = renderer.draw(scene.batch.game(), 0).pixels
    spots = [renderer.pixel(*place) for place in places]
    return [pixels[round(y), round(x)].astype(int) for x, y in spots]


def count(scene, colour):
    pixels = scene.batch.world.renderer().draw(scene.batch.game(), 0).pixels[40:570]
    return (abs(pixels.astype(int) - colour).max(axis=-1) < 40).sum()


def test_normal_robots_are_black_scouts_yellow_and_leaders_white():
    scene = Scene((200, 200, 0), (500, 800, 0), (800, 200, 0), register_behaviors="010101")
    scene.step()
    black, yellow, white = colours_at(scene, (192, 200), (492, 800), (792, 200))
    assert black.max() < 60
    assert min(yellow[:2]) > 190 > 80 > yellow[2]
    assert white.min() > 230


def test_rays_and_messages_are_drawn_where_there_are_any():
    apart, close = Scene((500, 500, 90), (700, 500, 90)), Scene((500, 500, 90), (580, 500, 90))
    for scene in (apart, close):
        scene.step(order(channels=range(6)))
    assert count(apart, artwork.PROXIMITY) == count(apart, artwork.MESSAGE) == 0
    assert min(count(close, artwork.PROXIMITY), count(close, artwork.MESSAGE)) > 5
    assert count(apart, artwork.BEAM) > 250


def test_the_two_sensors_differ_in_lightness_and_not_only_in_hue():
    proximity, beam = np.array([artwork.PROXIMITY, artwork.BEAM]) @ [0.21, 0.72, 0.07]
    assert beam > 1.4 * proximity


@pytest.mark.parametrize(
    ("task", "options", "names"),
    [
        ("Street", {}, {"robot", "scout", "leader"}),
        ("Wander", {"register_behaviors": "00000001"}, {"robot", "role 3"}),
        ("Decide", {}, {"senses A", "senses B", "senses C", "senses D"}),
    ],
)
def test_the_legend_names_the_roles_that_play(task, options, names):
    batch = botyard.make_batch(f"Swarm{task}-v0", **options)
    batch.reset(seed=0)
    legend = batch.world.renderer().legend(batch.game())
    assert set(list(legend)[: len(names)]) == names
    assert ("scout" in legend) == ("scout" in names)


def test_the_street_is_drawn_between_its_members():
    scene = Scene((170, 500, 90), (900, 900, 0), (50, 500, 90), task="Street")
    scene.step()
    assert tuple(colours_at(scene, (110, 500))[0]) == artwork.STREET
    scene.step([1])
    assert tuple(colours_at(scene, (110, 500))[0]) == artwork.FLOOR


def test_walls_are_drawn_where_robots_meet_them():
    scene = Scene((100, 100, 180), (100, 200, 180), stage=arena(" _ _ _\n| |   |\n|_ _ _|"))
    scene.step()
    turned, as_typed = colours_at(scene, (500, 100), (250, 400))
    assert tuple(turned) == artwork.WALL != tuple(as_typed)


@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("Wander-v0", {"stage": "maze"}),
        ("Wander-v0", {"view": "3d"}),
        ("Wander-v0", {"robots": 500, "width": 128_000, "height": 150}),
        ("Wander-v0", {"robots": 500, "width": 128_000, "height": 150, "view": "3d"}),
        ("Street-v0", {}),
        ("Street-v1", {}),
        ("Street-v1", {"view": "3d"}),
        ("Aggregate-v0", {"swap_at": 0.5}),
        ("Decide-v0", {}),
    ],
)
def test_a_frame_is_the_same_whatever_was_drawn_before(task, options):
    used, fresh = (
        botyard.parallel_env(f"Swarm{task}", render_mode="rgb_array", **options) for _ in "ab"
    )
    used.reset(seed=1)
    for _ in range(12):
        used.step(dict.fromkeys(used.agents, np.ones(9, int)))
        used.render()
    for env in (used, fresh):
        env.reset(seed=2)
    assert np.array_equal(used.render(), fresh.render())


def test_a_video_is_recorded_under_the_given_name(tmp_path):
    """The original's RECORD_VIDEO and MOVIE_FILENAME."""
    movie = tmp_path / "swarm.gif"
    arguments = ["record", "SwarmWander-v0", "--out", str(movie), "--set", "max_episode_steps=5"]
    assert CliRunner().invoke(app, arguments).exit_code == 0
    with Image.open(movie) as frames:
        assert frames.n_frames == 6
