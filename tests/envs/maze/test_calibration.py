"""Cameras, the colour sensor and the robot's body, against what was measured in Webots."""

import dataclasses
import math

import numpy as np
import pytest
from maze_sensors import cast_rays, picture
from mazes import Play, put
from PIL import Image

from botyard import BotyardError
from botyard.envs.maze.generate.export import generate_maze
from botyard.stages import parse_maze, read_stage, write_stage

UP, NORTH = (0, 1, 0), (0, 0, -1)
MARKS = "@ ~brpgoykx*"
FLOORS = "\n".join(["rules: 27", "+---" * 12 + "+", f"| {'   '.join(MARKS)} |", "+---" * 12 + "+"])
DEFAULT, STARTER, TILTED = (0.01, 0), (0.0144, 0), (0.0292, 62)


def near(pixel, expected):
    return abs(np.subtract(pixel, expected, dtype=int)).max() <= 1


@pytest.mark.parametrize(
    ("forward", "expected"),
    [
        ((-1, 0, 0), (61, 127, 139)),  # at the wall that faces east
        ((0, 0, 1), (59, 123, 134)),
        ((0, 0, -1), (18, 30, 32)),
        ((1, 0, 0), (18, 30, 32)),
    ],
)
def test_a_wall_has_one_colour_for_each_way_that_it_faces(forward, expected):
    assert near(picture(Play("+---+\n| @ |\n+---+"), (-0.06, 0.03, -0.06), forward, UP), expected)


def test_the_sky_is_paler_lower_down_and_no_edge_is_blended():
    image = picture(Play("+   +\n  @\n+   +"), (-0.06, 0.01, -0.01), NORTH, UP, (64, 64))
    assert near(image[0, 32], (57, 70, 109))
    assert near(image[14, 32], (74, 93, 138))
    assert abs(image[31, 32] - np.array((103, 122, 163))).max() <= 2
    assert near(image[40:], 192)
    image = picture(Play(FLOORS), (-0.72, 0.028, -0.02), (0.6, 0, -0.8), UP)
    assert {tuple(pixel) for pixel in image[20:, :40].reshape(-1, 3).tolist()} == {
        (18, 30, 32),
        (192, 192, 192),
    }


@pytest.mark.parametrize(
    ("mount", "readings"),
    [
        (DEFAULT, {" ": 252, "~": (245, 222, 142), "b": (91, 91, 255), "r": (255, 91, 91)}),
        (DEFAULT, {"@": 252, "p": (193, 91, 251), "g": (48, 255, 48), "x": 60}),
        (STARTER, {" ": 242, "~": (225, 193, 115), "b": (72, 72, 254), "p": (161, 72, 238)}),
        (STARTER, {"g": (38, 253, 38), "k": (0, 242, 242), "x": 34, "*": 254}),
        (TILTED, {" ": 195, "~": (169, 135, 75), "b": (47, 47, 234), "p": (109, 47, 188)}),
        (TILTED, {"g": (25, 227, 25), "o": (234, 188, 47), "y": (234, 234, 47), "x": 30}),
        (TILTED, {"*": (58, 63, 79)}),  # the middle of 42, 47, 64 and 73, 78, 94
    ],
)
def test_the_colour_sensor_depends_on_its_mount(mount, readings):
    play, height, tilt = Play(FLOORS), mount[0], math.radians(mount[1])
    forward, up = (0, -math.cos(tilt), -math.sin(tilt)), (0, math.sin(tilt), -math.cos(tilt))
    for mark, expected in readings.items():
        x, z = play.maze.centre(0, MARKS.index(mark))
        origin = x, height, z - 0.05 + height * math.tan(tilt)
        assert near(picture(play, origin, forward, up, (1, 1), lamp=height), expected), mark


@pytest.mark.parametrize(
    ("mark", "south", "expected"),
    [(" ", 0, 192), ("x", 0.05, 30), ("x", 0, 106), ("b", 0, (46, 46, 232))],
)
def test_floors_in_sunlight(mark, south, expected):
    play = Play(FLOORS)
    x, z = play.maze.centre(0, MARKS.index(mark))
    assert near(picture(play, (x, 0.028, z + south), (0, -1, 0), NORTH, (1, 1)), expected)


def test_drawing_by_columns_gives_what_a_ray_for_each_pixel_does():
    play, rng = Play(generate_maze(3, rules=27, size=4, holes=3)), np.random.default_rng(0)
    wrong = []
    for tile in play.maze.tiles:
        (x, z), yaw = play.maze.centre(tile.row + 0.2, tile.column + 0.2), rng.uniform(0, 7)
        pose = (x, 0.028, z), (math.cos(yaw), 0, math.sin(yaw))
        fast, slow = (picture(play, *pose, (0, up, 0)).astype(int) for up in (1, 1 - 1e-12))
        wrong.append((abs(fast - slow).max(axis=2) > 2).mean())
    assert max(wrong) < 0.002


def signed(line, rules):
    return Play(f"rules: {rules}\n+---+\n| @ |\n+---+\n{line} x=-0.06 z=-0.115 yaw={math.pi}")


def portrait(play, half_m=0.008, pixels=128):
    view = 2 * math.atan(half_m / 0.04)
    return picture(play, (-0.06, 0.03, -0.075), NORTH, UP, (pixels, pixels), view)


def test_the_inks_of_25_are_exact_and_its_edges_smooth():
    colours = {tuple(p) for p in portrait(signed("token: O", 25)).reshape(-1, 3).tolist()}
    for ink in ((197, 0, 79), (207, 193, 0), (0, 0, 0)):
        assert any(near(colour, ink) for colour in colours)
    row = portrait(signed("token: H", 25), pixels=36)[8, :18, 0]
    assert (row.max(), row.min()) == (207, 0)
    assert 2 <= ((row > 0) & (row < 207)).sum() <= 6  # over two edges


@pytest.mark.parametrize("kind", "HSU")
def test_a_greek_victim_has_hard_edges_and_its_measured_size(kind):
    image = portrait(signed(f"token: {kind}", 26))[..., 0]
    assert set(image.ravel().tolist()) == {0, 207}
    assert (image == 0).mean() == pytest.approx(0.25, abs=0.025)
    assert (image == 0).any(axis=1).mean() == pytest.approx(0.83, abs=0.02)


def test_a_target_is_five_equal_rings_in_pure_colours_and_fades_when_found():
    play = signed("token: F rings=KRYGB", 26)
    inks = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 1)]).repeat(10, axis=0)
    image = portrait(play, 0.02, 100)
    assert (image[50, :50] == 207 * inks).all()
    assert near(image[0, 0], (18, 30, 32))
    play.report("F")
    light = 0.9 * -np.log(1 - (np.where(inks, 201, 116) / 255) ** 2.2) + 0.1 * -np.log(
        1 - (np.array([18, 30, 32]) / 255) ** 2.2
    )
    assert near(
        portrait(play, 0.02, 100)[50, :50],
        np.rint(255 * (1 - np.exp(-light)) ** (1 / 2.2)).astype(int),
    )


@pytest.mark.parametrize(
    ("line", "east", "distance", "factor"),
    [
        ("fake: H", 0, 0.04 - 0.0048, 1),  # its stem
        ("fake: H", 0.0075, 0.04, 1),
        ("token: H", 0, 0.04, 5),
        ("token: H", 0.0075, 0.04, 1),
        ("token: H", 0.009, 0.04, 1 / 0.36),  # the wall
    ],
)
def test_range_sensors_see_a_fakes_relief_and_a_victims_ink(line, east, distance, factor):
    laser, _, infrared = cast_rays(signed(line, 26), [(-0.06 + east, 0.03, -0.075, *NORTH)])[:, 0]
    assert (laser, infrared) == pytest.approx((distance, distance * factor))


def test_a_fakes_sign_is_12_8_mm_across():
    rays = [(-0.06 + east, 0.03, -0.075, *NORTH) for east in (0.0062, 0.0066)]
    assert cast_rays(signed("fake: H", 26), rays)[0] == pytest.approx((0.0352, 0.04))


def test_a_world_in_a_teams_folder_shows_the_textures_there(tmp_path):
    (tmp_path / "worlds").mkdir()
    (textures := tmp_path / "protos" / "textures").mkdir(parents=True)
    write_stage(signed("token: H", 26).maze, path := tmp_path / "worlds" / "w.wbt")
    texture = Image.new("RGB", (8, 8), (0, 255, 0))
    texture.paste((255, 0, 0), (0, 0, 4, 4))
    texture.save(textures / "victim_harmed_not_found.png")
    image = portrait(Play(read_stage(path)))
    assert (image[9, 9].tolist(), image[99, 9].tolist()) == ([207, 0, 0], [0, 207, 0])
    assert near(portrait(Play(read_stage(path), season=27))[9, 9], 207)  # they are not of 27
    (textures / "placard-6-poison.png").write_text("<html>")
    with pytest.raises(BotyardError, match=r"placard-6-poison\.png: this texture cannot be read"):
        Play(read_stage(path))


def test_a_camera_that_sticks_out_stops_the_robot_40_8_mm_from_a_wall():
    play = Play("+---+\n| @ |\n+---+", bumps=[(0, -0.035, 0.007), (0.0094, -0.037, 0.003)])
    play.drive(0.1, 0)
    play.advance(100)
    assert play.place == pytest.approx((-0.06, -0.115 + 0.0408), abs=1e-6)
    assert play.game.referee.stopped_ticks > 64


def test_a_part_that_swings_into_a_wall_pushes_the_robot_away():
    play = Play("+---+\n| @ |\n+---+", bumps=[(0.037, -0.037, 0.003)])
    put(play.state, -0.06, -0.115 + 0.037, "south")
    play.drive(0, 4.4)
    play.advance(90)
    assert play.place[1] + 0.115 == pytest.approx(math.hypot(0.037, 0.037) + 0.003, abs=3e-4)


def test_a_pyramid_narrows_and_an_obstacle_has_its_own_colour():
    line = "obstacle: pyramid x=-0.06 z=-0.09 outline=-.02,-.02;.02,-.02;.02,.02;-.02,.02"
    maze = parse_maze(f"+---+\n| @ |\n+---+\n{line} colour=1,0,0")
    rays = [(-0.06, y, -0.01, *NORTH) for y in (0.001, 0.03)]
    laser, _, infrared = cast_rays(Play(maze), rays)
    assert laser == pytest.approx((0.06, 0.07), abs=1e-5)
    assert infrared == pytest.approx(laser)
    turned = dataclasses.replace(maze.obstacles[0], yaw=math.pi / 4)
    play = Play(dataclasses.replace(maze, obstacles=(turned,)))
    assert cast_rays(play, rays)[0, 0] == pytest.approx(0.08 - 0.02 * 2**0.5, abs=1e-5)
    assert near(picture(play, (-0.06, 0.01, -0.114), (0, 0, 1), UP, (1, 1))[0, 0, 1:], 0)
