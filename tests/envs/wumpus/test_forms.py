"""The other views of a cave: features, pixels and the state."""

import numpy as np
from driving import draw_actions
from extracting import features_of

import botyard
from botyard.envs.wumpus.state import Thing

CROWD = {"size": 5, "traps": 1, "wumpuses": 2, "hunters": 2, "rules": "nanobot"}


def side_by_side(*observations):
    """Yield a batch in each form, as they play the same steps."""
    batches = [
        botyard.make_batch("WumpusArena-v0", 16, observation=form, **CROWD) for form in observations
    ]
    for batch in batches:
        batch.reset(seed=0)
    for actions in draw_actions(batches[0].action_space, 30, 16, 3):
        for batch in batches:
            batch.step(actions)
        yield batches


def test_features_are_the_memory_over_its_bounds_in_the_env_and_in_the_extractor():
    for memory, features in side_by_side("memory", "features"):
        obs = memory.obs.reshape(48, -1)
        expected = obs / memory.layout.space().high
        assert np.allclose(features.obs.reshape(48, -1), expected)
        inputs = features_of(memory.world, "cave", obs)
        assert np.array_equal(inputs, features.obs.reshape(48, -1))


def test_each_field_of_the_picture_shows_just_what_the_window_notes():
    tile_of, notes_of = {}, {}
    for memory, pixels in side_by_side("memory", "pixels"):
        windows = memory.layout.unpack(memory.obs)["window"].reshape(48, 7, 7, 8)
        tiles = pixels.obs.reshape(48, 8, 8, 7, 8, 3).swapaxes(2, 3)
        for at in np.ndindex(48, 7, 7):
            notes, tile = (windows[at].tobytes(), at[1:] == (3, 3)), tiles[at].tobytes()
            assert tile_of.setdefault(notes, tile) == tile
            assert notes_of.setdefault(tile, notes) == notes
    assert len(tile_of) > 15


def test_the_state_holds_each_thing_and_walls_off_a_small_cave():
    batch = botyard.make_batch("Wumpus-v0", 8, randomize=True)
    batch.reset(seed=0)
    for row, planes in enumerate(batch.state_layout.unpack(batch.state())["fields"]):
        game = batch.game(row)
        is_wall = np.indices((24, 24)).max(axis=0) >= game.cave.height
        things = (Thing.TRAP, Thing.WUMPUS, Thing.GOLD, Thing.HUNTER)
        expected = [is_wall, *(game.fields & thing.value != 0 for thing in things)]
        assert np.array_equal(planes, np.stack(expected, axis=-1))
