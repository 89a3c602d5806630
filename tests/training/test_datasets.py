import os
import signal

import numpy as np
import pytest

import botyard
from botyard import BotyardError, PolicyError
from botyard.cli import main
from botyard.training import collect
from botyard.training.evaluation import datasets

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


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks, to be killed")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("mishap", ["kill", "full disk"])
def test_a_collection_that_is_cut_short_leaves_nothing_in_the_way(mishap, tmp_path, monkeypatch):
    import resource

    def dying(obs):
        if any(file.stat().st_size for file in tmp_path.rglob("*.hdf5")):
            os.kill(os.getpid(), signal.SIGKILL)
        return 0

    monkeypatch.setattr(datasets, "MOST_ROWS", 2)
    options = {"dataset_id": "mine/cut-v0", "max_episode_steps": 5}
    botyard.evaluate("NanoBot-v0", dying, 1)  # so that the child has nothing to compile
    if (child := os.fork()) == 0:
        try:
            if mishap == "full disk":
                resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))
            collect("NanoBot-v0", dying if mishap == "kill" else "idle", 50, **options)
        except BotyardError as error:
            os._exit(2 if "cannot write the dataset" in str(error) else 1)
        finally:
            os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status == (-signal.SIGKILL if mishap == "kill" else 2)
    assert minari.list_local_datasets() == {}
    assert collect("NanoBot-v0", "idle", 3, **options).total_episodes == 3
    assert list(minari.list_local_datasets()) == ["mine/cut-v0"]
    assert not list(tmp_path.rglob("*.partial"))


def test_the_datasets_folder_may_be_relative(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", "my sets")
    assert len(collect("NanoBot-v0", episodes=2)) == 2
    assert len(list(minari.load_dataset("botyard/NanoBot-v0/scripted-v0"))) == 2
    assert "botyard/NanoBot-v0" in minari.namespace.list_local_namespaces()


def test_a_wumpus_policy_with_repeats_scores_the_same_in_a_dataset_of_another_form():
    options = {"action_repeat": 2, "max_episode_steps": 100}
    dataset = collect("WumpusDeduce-v0", "pretrained", 8, observation="memory", **options)
    expected = botyard.evaluate("WumpusDeduce-v0", "pretrained", 8, **options)["values"]["return"]
    assert [each.rewards.sum() for each in dataset.iterate_episodes()] == pytest.approx(expected)
