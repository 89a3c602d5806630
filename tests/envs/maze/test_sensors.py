"""Rays against a brute-force caster and against geometry, and what the cameras show."""

import colorsys
import math

import numpy as np
import pytest
from maze_oracle import RADIUS, Outlines, wander
from mazes import DATA, Play, needs_data, task

from botyard.envs.core.jit import bind, kernel, row_of
from botyard.envs.maze.generate.export import generate_maze
from botyard.envs.maze.sensors.camera import Camera, photograph
from botyard.envs.maze.sensors.rays import Ray, cast
from botyard.envs.maze.sensors.signs import infrared, laser_range, signs_of
from botyard.envs.maze.state import Scenery, Surface
from botyard.stages import parse_maze, read_stage

pytestmark = pytest.mark.filterwarnings("ignore:.*wbt")
CLUTTER = """
    +---+---+---+---+
    | @             |
    +   +   +   +   +
    |               |
    +   +   +   +   +
    |               |
    +---+---+---+---+
    obstacle: box x=-0.1 z=-0.17 width=0.05 depth=0.02 yaw=0.5 height=0.1
    obstacle: cone x=-0.22 z=-0.02 width=0.04
    wall: 0,0 0.1,-0.11 0.11,-0.1 0.06,-0.02 0.09,0.05
"""
FLOORS = """
    +---+---+---+---+---+---+---+---+---+
    | @       x   ~   *   b   p   r   ? |
    +---+---+---+---+---+---+---+---+---+
    obstacle: box x=-0.42 z=-0.02 width=0.02 height=0.02
"""


@kernel
def cast_all(_, state, rays, results):
    game = row_of(state, 0)
    scenery = Scenery(game.rules, game.tiles, game.shapes, game.bins)
    for index in range(len(rays)):
        part = rays[index]
        ray = Ray(part[0], part[1], part[2], part[3], part[4], part[5])
        results[index, 0] = laser_range(scenery, signs_of(game), ray, 5.0)
        results[index, 1] = cast(scenery, ray, 5.0).surface
        results[index, 2] = infrared(scenery, signs_of(game), ray)


@kernel
def take_picture(_, state, camera, image):
    game = row_of(state, 0)
    scenery = Scenery(game.rules, game.tiles, game.shapes, game.bins)
    photograph(scenery, signs_of(game), camera, image, 1.0)


def cast_rays(play, rays):
    results = np.zeros((len(rays), 3))
    bind(cast_all, None, play.state, np.ascontiguousarray(rays, float), results)()
    return results.T


def picture(play, origin, forward, up, size=(40, 64), view=1.0, lamp=0.0):
    vectors = (tuple(map(float, v)) for v in (origin, forward, np.cross(up, forward), up))
    image = np.zeros((*size, 3), np.uint8)
    bind(take_picture, None, play.state, Camera(*vectors, view, lamp), image)()
    return image


def hsv(image):
    """As OpenCV scales it."""
    colours = [colorsys.rgb_to_hsv(*pixel) for pixel in image.reshape(-1, 3) / 255]
    return np.rint(np.array(colours) * (180, 255, 255))


def share(image, low, high):
    colours = hsv(image)
    return ((colours >= low) & (colours <= high)).all(axis=1).mean()


def check_wandering(maze, steps, seed, **options):
    clearance, stride, errors = wander(maze, steps, seed, **options)
    assert RADIUS - 1e-8 < clearance < RADIUS + 1e-8  # it touched a wall, and went no further
    assert stride < 0.0165
    assert errors.max() < 2e-5


@pytest.mark.parametrize("seed", range(6))
def test_the_robot_passes_no_wall_and_its_rays_match_brute_force(seed):
    options = {"lidar_beams": (64, 9, 150)[seed % 3], "lidar_range": (0.5, 1)[seed % 2]}
    check_wandering(generate_maze(seed, size=4 + seed, obstacles=5, holes=0), 360, seed, **options)


def test_so_it_is_among_free_walls_and_curves():
    check_wandering(parse_maze(CLUTTER), 900, 0)
    check_wandering(read_stage("three-areas"), 360, 0)


@needs_data
@pytest.mark.parametrize("name", ["curvy", "room4_small"])
def test_so_it_is_in_real_worlds(name):
    check_wandering(read_stage(DATA / "worlds" / f"{name}.wbt"), 120, 1)


@pytest.mark.parametrize("seed", range(4))
def test_tilted_rays_match_brute_force(seed):
    # A wavy ring of many short sides, across the corner of four tiles.
    angles = np.linspace(0, 2 * np.pi, 90, endpoint=False)
    ring = -0.18 - 0.12j + (0.03 + 0.008 * np.sin(7 * angles)) * np.exp(1j * angles)
    drawing = CLUTTER + "wall: " + " ".join(f"{each.real},{each.imag}" for each in ring)
    maze = generate_maze(seed, size=6, holes=0, obstacles=6) if seed else parse_maze(drawing)
    outlines, rng = Outlines(maze), np.random.default_rng(seed)
    origins = rng.choice(outlines.reachable(), 1500) + rng.uniform(-0.02, 0.02, (1500, 2)) @ [1, 1j]
    aims, tilts = np.exp(2j * np.pi * rng.random(1500)), rng.normal(0, 0.15, 1500)
    level = np.cos(tilts)
    rays = (
        origins.real,
        0.03 + 0 * level,
        origins.imag,
        aims.real * level,
        np.sin(tilts),
        aims.imag * level,
    )
    distances, surfaces, _ = cast_rays(Play(maze), np.transpose(rays))
    runs, reds = outlines.cast(origins, aims, 0.03, np.tan(tilts))
    to_floor = np.where(tilts < 0, -0.03 / np.sin(tilts), np.inf)
    np.testing.assert_allclose(distances, np.minimum(runs / level, to_floor), atol=1e-4)
    solid = np.where(reds == 0.2, Surface.WALL, Surface.OBSTACLE)
    open_air = np.where(tilts < 0, Surface.FLOOR, Surface.NOTHING)
    assert (surfaces == np.where(runs / level < to_floor, solid, open_air)).all()
    assert len(set(surfaces)) == 4


@pytest.mark.parametrize(
    ("column", "south", "direction", "distance", "surface", "red"),
    [
        (0, 0.045, (0, 0, -1), 0.1, Surface.WALL, 0.2),
        (0, 0, (0, -1, 0), 0.03, Surface.FLOOR, 0.635),
        (0, 0, (0, 1, 0), math.inf, Surface.NOTHING, 1),
        (1, 0.04, (0, -1, 0), 0.01, Surface.OBSTACLE, 0.45),  # onto its top
        (1, 0, (0, 0, 1), 0.055, Surface.WALL, 0.2),  # and over it
        (2, 0.045, (0, -1, 0), 0.03, Surface.RIM, 0.05),
        (2, 0.043, (0, -1, 0), 0.078, Surface.PIT, 0.3),
        (2, 0, (0.6, -0.8, 0), 0.044 / 0.6, Surface.RIM, 0.05),  # the pit's side
        (3, 0, (0, -1, 0), 0.03, Surface.FLOOR, 0.518),
        (5, 0, (0, -1, 0), 0.03, Surface.FLOOR, 0.1),
        (8, 0, (0, -1, 0), math.inf, Surface.NOTHING, 1),
    ],
)
def test_infrared_reads_the_distance_over_a_surfaces_redness(
    column, south, direction, distance, surface, red
):
    play = Play(FLOORS)
    x, z = play.maze.centre(0, column)
    found = cast_rays(play, [(x, 0.03, z + south, *direction)])[:, 0]
    assert found == pytest.approx((distance, surface, min(distance / (0.2 + 0.8 * red), 0.8)))


@pytest.mark.parametrize(
    ("column", "south", "low", "high", "under_lamp"),
    [
        (0, 0, (0, 0, 192), (0, 0, 192), (252, 252, 252)),
        (1, 0, (0, 0, 192), (0, 0, 192), (252, 252, 252)),
        (1, 0.04, (0, 0, 29), (0, 0, 138), None),
        (2, 0.05, (0, 0, 10), (0, 0, 27), (59, 59, 59)),
        (2, 0, (0, 0, 106), (0, 0, 106), (59, 59, 59)),
        (3, 0, (19, 112, 32), (19, 141, 166), (244, 222, 142)),
        (4, 0, (95, 0, 65), (128, 122, 198), None),
        (5, 0, (120, 182, 49), (120, 192, 185), None),
        (6, 0, (132, 182, 49), (133, 192, 185), None),
        (7, 0, (0, 182, 49), (0, 192, 185), None),
    ],
)
def test_floors_have_the_colours_that_teams_look_for(column, south, low, high, under_lamp):
    play = Play(FLOORS)
    x, z = play.maze.centre(0, column)
    pose = (x, 0.028, z + south), (0, -1, 0), (0, 0, -1), (1, 1)
    assert share(picture(play, *pose), low, high) == 1
    if under_lamp:
        assert tuple(picture(play, *pose, lamp=0.01)[0, 0]) == under_lamp


WALL = (94, 112, 32), (95, 143, 139)
WHITE, BLACK = ((0, 0, 193), (180, 110, 208)), ((0, 0, 0), (0, 0, 9))
YELLOW, RED = ((25, 170, 82), (30, 255, 255)), ((134, 91, 185), (175, 255, 204))


def test_walls_have_their_colour_from_every_side_under_a_blue_sky():
    play = Play("grid: quarters\n+   +   +\n /@    \\\n+   +   +\n \\     /\n+   +   +")
    for angle in np.arange(0, 6.3, 0.7):
        pose = (-0.06, 0.05, -0.06), (math.cos(angle), 0, math.sin(angle)), (0, 1, 0)
        image = picture(play, *pose)
        assert share(image[15:], *WALL) == 1
        assert (image[0] == (90, 105, 145)).all()


def portrait(kind, extra="", is_identified=False, east=0.0):
    """The token exactly fills the picture."""
    play = Play(f"+---+\n| @ |\n+---+\ntoken: {kind} x=-0.06 z=-0.115 yaw={math.pi} {extra}")
    if is_identified:
        play.report(kind)
    pose = (-0.06 + east, 0.03, -0.075), (0, 0, -1), (0, 1, 0)
    return picture(play, *pose, (48, 48), 2 * math.atan(0.008 / 0.04))


@pytest.mark.parametrize(
    ("kind", "shares"),
    [
        *((kind, {BLACK: (0.25, 0.35), WHITE: (0.65, 0.75)}) for kind in "HSU"),
        ("F", {WALL: (0.45, 0.55), RED: (0.35, 0.5), WHITE: (0.02, 0.15)}),
        ("P", {WALL: (0.45, 0.55), WHITE: (0.35, 0.5), BLACK: (0.01, 0.1)}),
        ("C", {WALL: (0.45, 0.55), WHITE: (0.15, 0.3), BLACK: (0.09, 0.3)}),
        ("O", {WALL: (0.45, 0.55), RED: (0.2, 0.3), YELLOW: (0.2, 0.3), WHITE: (0, 0.05)}),
    ],
)
def test_tokens_can_be_told_apart_by_counting_colours(kind, shares):
    found = {colour: share(portrait(kind), *colour) for colour in shares}
    assert all(low <= found[colour] <= high for colour, (low, high) in shares.items()), found
    assert sum(found.values()) == pytest.approx(1)


def test_tokens_are_upright_unmirrored_and_can_be_rolled():
    assert (share(portrait("O")[:24], *YELLOW), share(portrait("C")[24:], *WHITE)) == (0, 0)
    letter = portrait("S")[..., 0] < 100
    assert (letter[16, :24].any(), letter[18, 30:].any(), letter[32, 24:].any()) == (1, 0, 1)
    assert (portrait("U", f"roll={math.pi / 2}") == np.rot90(portrait("U"))).all()
    assert share(portrait("H", east=0.008)[:, 24:], *WALL) == 1


def test_an_identified_letter_turns_grey_and_a_hazard_fades():
    before, after = (portrait("H", is_identified=flag) for flag in (False, True))
    assert share(after, (0, 0, 100), (0, 0, 150)) == share(before, *BLACK)
    before, after = (portrait("F", is_identified=flag).astype(int) for flag in (False, True))
    assert abs(after - (before + before[0, 0]) / 2).max() <= 1


def test_a_token_is_hidden_from_behind_and_by_a_wall():
    play = Play("+---+---+---+\n| @ |  H|   |\n+---+---+---+")
    for column, east, is_shown in ((0, 1, False), (1, 1, True), (2, -1, False)):
        x, z = play.maze.centre(0, column)
        image = picture(play, (x, 0.028, z), (east, 0, 0), (0, 1, 0))
        assert (share(image, *WHITE) > 0) == is_shown


def test_the_camera_observation_has_pixels_in_place_of_the_tokens():
    env, sensed = task(
        "Maze-v0", "+---+-O-+\n| @     |\n+---+---+", camera_width=32, camera_height=20
    )
    world = env.batch.world.with_forms({"observation": "camera"})
    form = world.observation_form()
    seen = form.layout.unpack(env.batch.look(form)[0, 0])
    assert set(sensed) - set(seen) == {"tokens", "remembered", "in_reach"}
    assert all(np.array_equal(seen[name], sensed[name]) for name in set(seen) - {"pixels"})
    assert seen["pixels"].shape == (3, 20, 32, 3)
    shows_it = [share(image * 255, *RED) > 0 for image in seen["pixels"]]
    assert shows_it == [True, False, False]  # it is 33° to the left of the centre one
    mask = np.ones(27, np.int8)
    world.action_form().mask(env.batch.game(), 0, mask)
    assert mask[19:].tolist() == [1] * 7 + [0]
