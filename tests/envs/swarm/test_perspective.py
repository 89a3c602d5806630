"""The 3-D view."""

import numpy as np
import pytest
from swarms import Scene, arena, order

from botyard import BotyardError
from botyard.envs.swarm.render import artwork
from botyard.make import make_world

LOW = {"view": "3d", "camera": [500, 100, 30], "look_at": [500, 500, 30]}


def frame(scene):
    """The picture between the captions."""
    return scene.batch.world.renderer().draw(scene.batch.game(), 0).pixels[34:514].astype(int)


def yellow(picture):
    red, green, blue = np.moveaxis(picture, -1, 0)
    return (red > blue + 70) & (green > blue + 70)


def scout_at(x, y, **options):
    scene = Scene((x, y, 90), register_behaviors="0001", **options)
    scene.step()
    return yellow(frame(scene))


def test_a_robot_twice_as_far_is_half_as_wide_and_its_side_of_the_camera_is_kept():
    near, far, right = (
        np.flatnonzero(scout_at(*place, **LOW).any(axis=0))
        for place in ((500, 400), (500, 700), (600, 700))
    )
    assert len(near) == pytest.approx(2 * len(far), abs=3)
    assert (near.mean(), far.mean()) == pytest.approx((359.5, 359.5), abs=1)
    assert right.mean() == pytest.approx(359.5 + 360 / np.tan(np.radians(24)) / 6, abs=2)


def test_a_wall_hides_a_robot_from_a_low_camera_but_not_from_a_high_one():
    stage = arena(" _ _ _ _\n|       |\n|_ _ _  |\n|       |\n|_ _ _ _|")
    assert not scout_at(500, 700, stage=stage, **LOW).any()
    assert scout_at(500, 400, stage=stage, **LOW).any()
    above = {"camera": [500, 700, 900], "look_at": [500, 700, 0]}
    assert scout_at(500, 700, stage=stage, view="3d", **above)[230:250, 350:370].any()


def test_nothing_behind_the_camera_is_drawn():
    assert not scout_at(500, 40, **LOW).any()


@pytest.mark.parametrize("size", [(1000, 1000), (3000, 150), (150, 3000)])
def test_the_default_camera_fits_the_arena_in(size):
    renderer = make_world("SwarmWander-v0", view="3d", width=size[0], height=size[1]).renderer()
    corners = np.array([renderer.pixel(x, y) for x in (0, size[0]) for y in (0, size[1])])
    shares = abs(corners - [360, 274]) / [360, 240]
    assert 0.8 < shares.max() < 1


def test_rays_and_messages_are_drawn():
    scene = Scene((450, 400, 180), (530, 400, 0), **LOW)
    scene.step()
    silent = frame(scene)
    scene.step(order(channels=range(6)))
    counts = [
        (abs(picture - colour).max(axis=-1) < 30).sum()
        for picture in (silent, frame(scene))
        for colour in (artwork.PROXIMITY, artwork.MESSAGE)
    ]
    assert counts[1] == 0
    assert min(counts[0], counts[3]) > 100


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"camera": [0, 0, 500]}, "set view='3d'"),
        ({"view": "3d", "look_at": [1, 2]}, "look_at must be x, y and height"),
        ({"view": "3d", "camera": [1, 2, 0]}, "height above 0"),
        ({"view": "3d", "camera": [1, 2, float("nan")]}, "camera must be"),
        ({"view": "3d", "camera": [1, 2, 3], "look_at": [1, 2, 3]}, "point that it looks at"),
    ],
)
def test_a_camera_that_cannot_be_placed_is_refused(options, cause):
    with pytest.raises(BotyardError, match=cause):
        make_world("SwarmWander-v0", **options)
