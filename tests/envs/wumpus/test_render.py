import gymnasium as gym
import numpy as np
import pytest
from caves import Position, cave


def frame(drawing, **options):
    env = gym.make("botyard/Wumpus-v0", stage=cave(drawing), render_mode="rgb_array", **options)
    env.reset()
    return env.render()


def test_ansi_prints_the_cave_and_what_the_hunter_senses():
    game = Position("> . W\nP . G", render_mode="ansi")
    assert game.env.render() == "> . W\nP . G\nhunter_0: score 0, has arrow, drafty\n"
    game.step(3)
    assert game.env.render() == "> . x\nP . G\nhunter_0: score -11, scream, drafty\n"
    assert Position("> . W\nP . G", render_mode="ansi", fog=True).env.render().startswith("> ? ?\n")


def test_fog_hides_what_has_not_been_visited():
    first, second = "> . W\n. . G", "> . G\n. P ."
    assert not np.array_equal(frame(first), frame(second))
    assert np.array_equal(frame(first, fog=True), frame(second, fog=True))


def test_a_wide_cave_gives_a_wide_picture_with_unvisited_fields_dimmed():
    picture = frame("> . . . . G\n. . . . . .")
    height, width, _ = picture.shape
    assert width > 2 * height
    visited, unvisited = picture[height // 2 - 10, 20], picture[height // 2 - 10, width // 2 + 20]
    assert (visited > 1.5 * unvisited).all()


@pytest.mark.parametrize("options", [{"randomize": True}, {"size": 256}, {"hunters": 6}])
def test_a_frame_is_the_same_whatever_was_drawn_before(options):
    used, fresh = (gym.make("botyard/Wumpus-v0", render_mode="rgb_array", **options) for _ in "ab")
    used.reset(seed=1)
    shape = used.render().shape
    for env in (used, fresh):
        env.reset(seed=2)
        env.step(0)
    assert np.array_equal(used.render(), fresh.render())
    assert used.render().shape == shape
