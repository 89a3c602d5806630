from statistics import mode

import gymnasium as gym
import numpy as np
import pytest

from botyard.envs.maze.actions import Command, Move
from botyard.envs.maze.render import artwork
from botyard.envs.maze.render.renderer import MazeRenderer, latest_news
from botyard.stages import parse_maze

# Tile (column, row) is centred on (0.12 column - 0.24, 0.12 row - 0.12).
MAZE = """
    areas: 3
    +---+-H-+---+---+
    | @   *   x   ~ |
    +   +   +   +   +
    |     b       ? |
    +   +---+---+---+
    obstacle: box x=-0.02 z=0 width=0.05 depth=0.01 yaw=0.785
    obstacle: cylinder x=0.03 z=0.03 width=0.02
"""


class Recording:
    def __init__(self, text=MAZE, **options):
        stage = {"stage": parse_maze(text)} if text else {}
        self.env = gym.make("botyard/MazeTiles-v0", **stage, **options).unwrapped
        self.env.reset(seed=0)
        self.renderer = self.env.batch.world.renderer()
        self.draw()

    def draw(self):
        self.frame = self.renderer.draw(self.env.batch.game(), 0).pixels.copy()
        return self.frame

    def play(self, *moves):
        for move in moves:
            self.env.step(int(move))
            self.draw()

    def at(self, x, z):
        column, row = self.renderer.pixel(x, z)
        return tuple(self.frame[int(row), int(column)].tolist())

    def commonest(self, x, z):
        offsets = np.linspace(-0.04, 0.04, 9)
        return mode(self.at(x + across, z + down) for across in offsets for down in offsets)

    def count(self, colour):
        return (self.frame[: self.renderer.news_y] == colour).all(axis=-1).sum()

    def news(self):
        return [words for words, _ in latest_news(self.env.batch.game())]


def like(colour):
    return pytest.approx(colour, abs=4)


def test_walls_and_obstacles_stand_where_the_maze_has_them():
    recording = Recording()
    assert recording.at(0, -0.18) == recording.at(0.18, -0.1) == artwork.WALL
    assert recording.at(0.03, 0.03) == like(artwork.OBSTACLE)
    # A yaw is anticlockwise, so the box runs from south-west to north-east.
    assert recording.at(-0.008, -0.012) == like(artwork.OBSTACLE)
    assert recording.at(-0.008, 0.012) == like(artwork.FLOOR)


def test_a_curve_rounds_its_own_corner():
    recording = Recording(r"""
        grid: quarters
        areas: 3
        +---+---+---+---+
        | @             |
        +   +   +   +   +
        |              /
        +---+---+---+   +
    """)
    assert recording.at(0.0424, -0.06 + 0.0424) == like(artwork.WALL)
    assert (
        recording.at(0.0424, -0.06 - 0.0424) == recording.at(0.055, -0.005) == like(artwork.FLOOR)
    )


def test_every_floor_has_a_colour_of_its_own():
    recording = Recording()
    tiles = [(x, z) for x in (-0.24, -0.12, 0, 0.12) for z in (-0.12, 0)]
    colours = {tile: recording.commonest(*tile) for tile in tiles}
    assert colours[-0.24, 0] == colours[0, 0] == like(artwork.FLOOR)
    assert len(set(colours.values())) == len(tiles) - 1
    assert max(colours[0, -0.12]) < 12


@pytest.mark.parametrize("far", [0.17, 9], ids=["small", "larger than the frame"])
def test_a_free_wall_is_filled(far):
    recording = Recording(
        MAZE + f"    wall: 0.07,0.05 0.07,-0.05 {far},0.05\n    wall: 0,0 0.1,0.1"
    )
    assert recording.at(0.09, 0.02) == like(artwork.WALL)
    assert recording.at(0.15, -0.055) != like(artwork.WALL)


def test_curved_edges_are_smoothed():
    recording = Recording()
    reds = {
        recording.at(0.03 + 0.01 * np.cos(a), 0.03 + 0.01 * np.sin(a))[0] for a in np.arange(40)
    }
    assert sum(artwork.OBSTACLE[0] + 10 < red < artwork.FLOOR[0] - 10 for red in reds) > 3


def test_rays_stop_at_walls():
    recording = Recording("+---+---+---+\n| @     |   |\n+---+---+---+")
    column = int(recording.renderer.pixel(0, 0)[0])
    red, _, blue = recording.frame[: recording.renderer.news_y].astype(int).transpose(2, 0, 1)
    rays = ((red > 140) & (blue > red + 30)).any(axis=0)
    assert rays[column - 100 : column - 10].all()
    assert not rays[column : column + 100].any()


def test_the_path_follows_the_robot_and_not_a_restart():
    """It goes round three sides of a square, and falls on the fourth."""
    recording = Recording("+---+---+\n| @     |\n+   +   +\n| x     |\n+---+---+")
    forward = [Move.FORWARD] * 2
    recording.play(*forward, Move.RIGHT, *forward, Move.RIGHT, *forward)
    assert recording.news() == ["fell -5"]
    assert recording.at(0, -0.03) == recording.at(-0.03, 0) == like(artwork.PATH)
    assert recording.at(-0.075, -0.03)[0] < 100  # on the line from the hole's edge to the start
    recording.env.reset(seed=0)
    recording.draw()
    assert recording.at(0, -0.03) != like(artwork.PATH)


def test_a_found_token_turns_green_and_the_captions_say_so():
    recording = Recording()
    recording.play(Move.FORWARD, Move.FORWARD)
    assert (recording.count(artwork.FOUND), recording.news()) == (0, ["checkpoint +15"])
    top = recording.frame[:30]
    recording.play(Move.WAIT + Command.REPORT_H)
    assert recording.news() == ["right type +15", "token identified +7.5"]
    assert recording.count(artwork.FOUND) > 100
    assert (top != recording.frame[:30])[:, :250].any()  # the score
    assert (top != recording.frame[:30])[:, 400:].any()  # the clock


def test_a_new_maze_is_painted_afresh():
    recording = Recording(None)
    recording.play(Move.FORWARD, Move.LEFT, Move.FORWARD)
    recording.env.reset(seed=1)
    fresh = MazeRenderer(8, 8).draw(recording.env.batch.game(), 0).pixels
    assert np.array_equal(recording.draw(), fresh)


@pytest.mark.parametrize("observation", ["images", "camera"])
def test_a_robot_with_cameras_shows_what_they_see(observation):
    env = gym.make("botyard/MazeCamera-v0", observation=observation, render_mode="rgb_array")
    env.reset(seed=0)
    env.render()
    env.step(int(Move.LEFT))
    images = gym.make("botyard/MazeCamera-v0")
    images.reset(seed=0)
    obs = images.step(int(Move.LEFT))[0]
    for name, left in (("left", 12), ("centre", 188), ("right", 364)):
        shown = env.render()[572:652:2, left : left + 128 : 2].astype(int)
        assert abs(shown - obs[name]).max() <= 1


@pytest.mark.parametrize(("width", "height"), [(2, 2), (7, 3), (2, 64), (64, 2), (64, 64)])
def test_any_size_fits_a_frame_that_a_codec_takes(width, height):
    recording = Recording(None, width=width, height=height, curves=False)
    assert all(256 <= side <= 1100 and side % 2 == 0 for side in recording.frame.shape[:2])
    east, south = 0.06 * width - 0.06, 0.06 * height - 0.06
    assert recording.at(east - 1e-3, south - 1e-3) == artwork.WALL
