"""Rays against a brute-force caster and against geometry, and what the cameras show."""

import colorsys
import math

import numpy as np
import pytest
from extracting import observed
from maze_oracle import RADIUS, Outlines, wander
from maze_sensors import cast_rays, picture
from mazes import DATA, Play, needs_data, task

from botyard.envs.maze.generate.export import generate_maze
from botyard.envs.maze.state import Surface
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
    obstacle: cylinder x=-0.22 z=-0.02 width=0.04
    wall: 0,0 0.1,-0.11 0.11,-0.1 0.06,-0.02 0.09,0.05
"""
FLOORS = """
    +---+---+---+---+---+---+---+---+---+
    | @       x   ~   *   b   p   r   ? |
    +---+---+---+---+---+---+---+---+---+
    obstacle: box x=-0.42 z=-0.02 width=0.02 height=0.02
"""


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


WALL = (93, 102, 32), (96, 145, 155)
WHITE, BLACK = ((0, 0, 193), (180, 110, 208)), ((0, 0, 0), (0, 0, 9))
YELLOW, RED = ((25, 170, 82), (30, 255, 255)), ((134, 91, 185), (175, 255, 204))


def test_walls_have_their_colour_from_every_side_under_a_blue_sky():
    play = Play("grid: quarters\n+   +   +\n /@    \\\n+   +   +\n \\     /\n+   +   +")
    for angle in np.arange(0, 6.3, 0.7):
        pose = (-0.06, 0.05, -0.06), (math.cos(angle), 0, math.sin(angle)), (0, 1, 0)
        image = picture(play, *pose)
        assert share(image[15:], *WALL) == 1
        assert share(image[:1], (105, 90, 100), (115, 130, 165)) == 1


def portrait(kind, extra="", is_identified=False, east=0.0):
    """The token exactly fills the picture."""
    play = Play(f"+---+\n| @ |\n+---+\ntoken: {kind} x=-0.06 z=-0.115 yaw={math.pi} {extra}")
    if is_identified:
        play.report(kind)
    pose = (-0.06 + east, 0.03, -0.075), (0, 0, -1), (0, 1, 0)
    return picture(play, *pose, (128, 128), 2 * math.atan(0.008 / 0.04))


@pytest.mark.parametrize(
    ("kind", "shares"),
    [
        *((kind, {BLACK: (0.2, 0.35), WHITE: (0.65, 0.75)}) for kind in "HSU"),
        ("F", {WALL: (0.45, 0.55), RED: (0.3, 0.5), WHITE: (0.02, 0.15)}),
        ("P", {WALL: (0.45, 0.55), WHITE: (0.3, 0.5), BLACK: (0.01, 0.1)}),
        ("C", {WALL: (0.45, 0.55), WHITE: (0.15, 0.3), BLACK: (0.09, 0.3)}),
        ("O", {WALL: (0.45, 0.55), RED: (0.15, 0.3), YELLOW: (0.15, 0.3), WHITE: (0, 0.05)}),
    ],
)
def test_tokens_can_be_told_apart_by_counting_colours(kind, shares):
    found = {colour: share(portrait(kind), *colour) for colour in shares}
    assert all(low <= found[colour] <= high for colour, (low, high) in shares.items()), found
    assert sum(found.values()) > 0.8


def test_tokens_are_upright_unmirrored_and_can_be_rolled():
    assert share(portrait("O")[:63], *YELLOW) == share(portrait("O")[65:], *RED) == 0
    letter = portrait("S")[..., 0] < 100
    assert (letter[44, :64].any(), letter[48, 80:].any(), letter[85, 64:].any()) == (1, 0, 1)
    turned = portrait("U", f"roll={math.pi / 2}").astype(int)
    assert abs(turned - np.rot90(portrait("U"))).mean() < 0.1
    assert share(portrait("H", east=0.008)[:, 64:], *WALL) == 1


def test_an_identified_letter_turns_grey_and_a_hazard_fades():
    before, after = (portrait("H", is_identified=flag) for flag in (False, True))
    assert set(after[before == 0].tolist()) == {161}
    before, after = (portrait("P", is_identified=flag) for flag in (False, True))
    assert (before[100, 50].tolist(), after[100, 50].tolist()) == ([207] * 3, [167, 168, 168])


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
    seen = world.observation_layout().unpack(observed(env.batch, observation="camera")[0, 0])
    assert set(sensed) - set(seen) == {"tokens", "remembered", "in_reach"}
    assert all(np.array_equal(seen[name], sensed[name]) for name in set(seen) - {"pixels"})
    assert seen["pixels"].shape == (3, 20, 32, 3)
    shows_it = [(image[..., 0] > image[..., 1] + 0.1).any() for image in seen["pixels"]]
    assert shows_it == [True, False, False]  # it is 33° to the left of the centre one
    mask = np.ones(27, np.int8)
    world.action_form().mask(env.batch.game(), 0, mask)
    assert mask[19:].tolist() == [1] * 7 + [0]
