import numpy as np
import pytest

import botyard
from botyard import BotyardError, PolicyError
from botyard.cli import main
from botyard.training import collect

minari = pytest.importorskip("minari")


@pytest.fixture(autouse=True)
def datasets_in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))


@pytest.mark.parametrize(
    ("env_id", "policy", "options"),
    [
        ("NanoBot-v0", "scripted", {}),
        ("NanoBot-v0", "pretrained", {"observation": "pixels"}),
        ("WumpusArena-v0", "random", {"max_episode_steps": 12}),
    ],
)
def test_the_recovered_env_replays_each_episode(env_id, policy, options):
    dataset = collect(env_id, policy, seed=[7, 3, 2**63 + 5], **options)
    env = dataset.recover_environment()
    seeds = [each["seed"] for each in dataset.storage.get_episode_metadata(range(3))]
    assert seeds == [7, 3, 2**63 + 5]
    for seed, episode in zip(seeds, dataset.iterate_episodes(), strict=True):
        seen = [env.reset(seed=int(seed))[0]]
        obs, rewards, terminated, truncated, infos = zip(*map(env.step, episode.actions))
        assert np.array_equal([*seen, *obs], episode.observations)
        stored = (episode.rewards, episode.terminations, episode.truncations)
        assert np.array_equal((rewards, terminated, truncated), stored)
        assert terminated[-1] or truncated[-1]
        assert infos[-1]["score"] == episode.infos["score"][-1]


def test_a_baseline_plays_as_well_while_another_observation_is_stored():
    dataset = collect("NanoBot-v0", "scripted", 6, observation="percepts")
    scores = [episode.infos["score"][-1] for episode in dataset.iterate_episodes()]
    assert scores == botyard.evaluate("NanoBot-v0", "scripted", 6)["values"]["score"]


def test_the_command_never_replaces_a_dataset(capsys):
    for episodes, status in ((3, 0), (5, 2)):
        with pytest.raises(SystemExit, match=str(status)):
            main(["collect", "NanoBot-v0", "--policy", "nanobot", "--episodes", str(episodes)])
    assert "exists" in capsys.readouterr().err
    assert minari.load_dataset("botyard/NanoBot-v0/nanobot-v0").total_episodes == 3


def test_a_failure_leaves_no_dataset():
    with pytest.raises(PolicyError, match="seed 0"):
        collect("NanoBot-v0", lambda obs: 1 / 0, dataset_id="mine/broken-v0")
    assert minari.list_local_datasets() == {}
    with pytest.raises(BotyardError, match="must look like"):
        collect("NanoBot-v0", dataset_id="../outside-v0")
