import gymnasium as gym
import numpy as np
import pytest
from caves import Position, cave

from botyard.envs.wumpus.render import artwork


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


def fields(drawing, *actions):
    """Return a function that cuts a field out of the frame after some actions."""
    game = Position(drawing)
    for action in actions:
        game.step(action)
    batch = game.env.unwrapped.batch
    renderer = batch.world.renderer()
    pixels, size = renderer.draw(batch.game(), 0).pixels, renderer.field_px

    def cut(row, col):
        x, y = renderer.corner(row, col)
        return pixels[y : y + size, x : x + size]

    return cut


def share(pixels, colour):
    return (abs(pixels.astype(int) - colour).max(axis=-1) < 6).mean()


def test_a_wide_cave_gives_a_wide_picture_with_unvisited_fields_dimmed():
    drawing = "> . . . . G\n. . . . . ."
    height, width, _ = frame(drawing).shape
    assert width > 1.5 * height
    field = fields(drawing)
    assert (field(0, 0)[10, 10] > 2 * field(0, 3)[10, 10].astype(int)).all()


def test_unvisited_things_keep_their_colours_and_leave_room_for_beliefs():
    field = fields("> . W\n. . G")
    for place, colour in {(0, 2): artwork.WUMPUS, (1, 2): artwork.GOLD}.items():
        assert share(field(*place), colour) > 0.05
        assert share(field(*place)[114:150, 12:-12], artwork.UNVISITED) == 1


def test_a_hunter_hides_nothing_on_its_field():
    on_gold, eaten = fields("> G\n. .", 0)(0, 1), fields("> W\n. G", 0)(0, 1)
    assert min(share(on_gold, artwork.GOLD), share(on_gold, artwork.HUNTERS[0])) > 0.04
    assert min(share(eaten, artwork.WUMPUS), share(eaten, artwork.HUNTERS[0])) > 0.04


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
