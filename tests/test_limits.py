"""Each limit on options, just under and just over. Those on files are beside their readers."""

from types import SimpleNamespace

import psutil
import pytest

import botyard
from botyard import BotyardError

WIDE = {"width": 128_000, "height": 128_000}


@pytest.mark.parametrize(
    ("env_id", "name", "last", "beyond", "options"),
    [
        ("Wumpus-v0", "size", 2, 1, {"traps": 0, "wumpuses": 0}),
        ("Wumpus-v0", "size", 256, 257, {}),
        ("SwarmWander-v0", "robots", 10_000, 10_001, WIDE),
        ("SwarmWander-v0", "width", 128_000, 128_001, {}),
        ("SwarmWander-v0", "height", 128_000, 128_001, {}),
        ("Maze-v0", "size", 64, 65, {}),
        ("Maze-v0", "width", 64, 65, {}),
        ("Maze-v0", "height", 64, 65, {}),
        ("Rollerslam-v0", "team_size", 1, 0, {}),
        ("Rollerslam-v0", "team_size", 50, 51, {}),
    ],
)
def test_an_option_works_at_its_limit_and_is_refused_beyond(env_id, name, last, beyond, options):
    batch = botyard.make_batch(env_id, **options, **{name: last})
    assert batch.reset(seed=0)[0, -1] in batch.observation_space
    with pytest.raises(BotyardError, match=rf"{name} must be .*\b{last}\b.*not {beyond}"):
        botyard.make_batch(env_id, **options, **{name: beyond})


def test_a_batch_may_take_the_memory_that_is_available_and_no_more(monkeypatch):
    def available(size):
        monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=size))

    batch = botyard.make_batch("Rollerslam-v0", 1000)
    buffers = batch._buffers[:-1]  # the last is a view of another
    size = sum(array.nbytes for array in (*batch.simulation.state, *buffers, batch.obs))
    available(size)
    assert botyard.make_batch("Rollerslam-v0", 1000).num_envs == 1000
    available(size - 1)
    with pytest.raises(BotyardError, match=f"a batch of 1,000 envs needs {size // 10**6} MB"):
        botyard.make_batch("Rollerslam-v0", 1000)


@pytest.mark.parametrize("episodes", [10_001, 10**10])
def test_a_recording_that_nobody_could_watch_is_refused_at_once(episodes):
    with pytest.raises(BotyardError, match="episodes must be a whole number from 1 to 10000"):
        botyard.record("NanoBot-v0", episodes=episodes)
