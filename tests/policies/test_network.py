import dataclasses
import json
import random
import shutil
from functools import partial

import numpy as np
import pytest
from extracting import features_of

import botyard
from botyard import BotyardError
from botyard.make import make_world
from botyard.policies import run_folder
from botyard.policies.decoding import ActionDecoder
from botyard.policies.loading import PRETRAINED
from botyard.policies.network import Layer, Network
from botyard.policies.trained import NetworkPolicy, PolicyConfig

ID = "NanoBot-v0"


def tug_policy(scores, **policy_config):
    """A network that scores its choices the same whatever it sees, but for the rope's lead."""
    weights = np.zeros((len(scores), 2), np.float32)
    weights[0, 0] = 100
    network = Network([Layer("linear", weights, np.array(scores, np.float32))], np.zeros(0))
    return NetworkPolicy(
        "test", network, {"forms": {}, "policy": policy_config}, make_world("Tug-v0")
    )


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(PRETRAINED / ID, tmp_path / "run")


def test_outputs_stand_for_the_decoders_choices():
    assert tug_policy([0, 1, 0, 2, 1]).predict([0, 0])[0].tolist() == [1, 1]
    assert tug_policy([0, 1], choices=((1,), (2, 0))).predict([0, 0])[0].tolist() == [1, 0]
    with pytest.raises(BotyardError, match="does not fit example/Tug-v0: the choices"):
        tug_policy([0, 1], choices=((1,), (3, 0)))


def test_an_action_is_held_until_its_time_is_up_or_an_episode_starts():
    policy, state, seen = tug_policy([0, 0, 1, 0, 0], action_repeat=3), None, []
    for lead, starts in ((1, [1, 1]), (-1, [0, 1]), (-1, [0, 0]), (-1, [0, 0]), (1, [0, 0])):
        actions, state = policy.predict([[lead, 0]] * 2, state, starts)
        seen.append(actions[:, 0].tolist())
    assert seen == [[0, 0], [0, 1], [0, 1], [1, 1], [1, 0]]


@pytest.mark.parametrize(("temperature", "share"), [(0, 1), (0.5, 0.9), (1, 0.75)])
def test_a_temperature_sharpens_the_distribution_and_seeds_fix_the_draws(temperature, share):
    policy, obs = tug_policy([0, np.log(3), 0, 0, 0], temperature=temperature), np.zeros((9000, 2))
    first, again = (policy.predict(obs, policy.initial_state(range(9000)))[0] for _ in range(2))
    assert np.array_equal(first, again)
    assert first[:, 0].mean() == pytest.approx(share, abs=0.015)


def test_a_flat_pick_stands_for_a_whole_action_and_is_masked_by_any_of_its_parts():
    own = make_world("Rollerslam3v3-v0", actions="flat", choices=[17, 21, 23]).action_set()
    decoder = ActionDecoder(own, make_world("Rollerslam3v3-v0").action_set())
    actions = decoder.actions(np.arange(3)[:, None])
    assert actions.tolist() == [[1, 16, 7, 0], [3, 17, 7, 0], [2, 18, 7, 1]]
    assert own.nearest_picks(np.array([[17], [21], [23], [4]])).tolist() == [[0], [1], [2], [0]]
    mask = np.ones((2, 5 + 19 + 8 + 3), bool)
    mask[0, 3] = mask[1, -2] = False  # kicking, and the nearest team-mate
    assert (decoder.mask_logits(mask) < 0).tolist() == [[False, True, False], [False, False, True]]


def test_a_memory_is_cleared_by_a_new_episode_and_left_alone_for_a_seat_that_is_out():
    half_way_to_one = Layer("ugrnn", np.zeros((2, 3), np.float32), np.array([0, 99], np.float32))
    network = Network(
        [half_way_to_one, Layer("linear", np.zeros((5, 3)), np.zeros(5))], np.zeros(0)
    )
    policy, state = (
        NetworkPolicy("test", network, {"forms": {}, "policy": {}}, make_world("Tug-v0")),
        None,
    )
    for starts, playing in (([1, 1, 1], None), ([0, 1, 0], np.array([True, True, False]))):
        _, state = policy.predict(np.zeros((3, 2)), state, starts, playing=playing)
    assert state[-1][:, 0].tolist() == [0.75, 0.5, 0.5]


def test_the_wrong_state_is_a_clear_error():
    policy = tug_policy([0] * 5)
    for state in (policy.initial_state([1, 2]), (np.zeros(1),), "text", ()):
        with pytest.raises(BotyardError, match="state must be what"):
            policy.predict([0, 0], state)


def test_the_rink_extractor_is_blind_to_the_numbering_of_opponents_and_to_far_ones():
    batch = botyard.make_batch("Rollerslam-v0", opponents="idle")
    inputs, obs = partial(features_of, batch.world, "rink"), batch.reset(seed=0)[0]
    shuffled = obs.copy()
    rows = batch.layout.unpack(shuffled)["opponents"]
    rows[:] = rows[:, ::-1].copy()
    assert np.allclose(inputs(shuffled), inputs(obs))
    rows[:, 0, 2] = 0.01  # the keeper, far from every blue, begins to move
    assert np.allclose(inputs(shuffled), inputs(obs))
    rows[:, :, 2] = 0.5
    assert not np.allclose(inputs(shuffled), inputs(obs))


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("run.json", b'"version": 3', b'"version": 4', "newer than 3"),
        ("run.json", b'"memory"', b'"percepts"', "does not fit"),
        ("run.json", b'"cave"', b'"cove"', "choose from cave"),
        ("run.json", b'"cave"', b'"rink"', "does not fit"),
        ("run.json", b'"action_repeat": 1', b'"action_repeat": 0', "repeat must be"),
        ("run.json", b'"choices": null', b'"choices": [[1, 2]]', "6 outputs"),
        ("run.json", b'"policy"', b"policy", "not valid JSON"),
        ("run.json", b'"env_seconds"', b'"env"', "'result' is damaged"),
        ("policy.npz", b"PK\x05\x06", b"", "damaged"),
        ("policy.npz", b"weight_1", b"weight_9", "damaged"),
    ],
)
def test_a_damaged_run_is_refused(folder, name, old, new, cause):
    (folder / name).write_bytes((folder / name).read_bytes().replace(old, new))
    with pytest.raises(BotyardError, match=cause):
        botyard.load_policy(folder, ID)


@pytest.mark.parametrize(
    "change",
    [
        {"bias_0": np.full(48, np.nan)},
        {"kinds": np.array(["relu", "gelu", "linear"])},
        {"kinds": np.array(["ugrnn", "lstm", "linear"])},
        {"kinds": np.array(3)},
        {"bias_0": np.zeros(3)},
        {"weight_0": np.zeros(3)},
        {"weight_0": np.array([None])},
        {"log_std": np.array("text")},
    ],
)
def test_weights_that_are_not_a_network_are_refused(folder, change):
    np.savez(folder / "policy.npz", **dict(np.load(folder / "policy.npz")) | change)
    with pytest.raises(BotyardError, match="the weights are missing or damaged"):
        botyard.load_policy(folder, ID)


def test_weights_are_refused_just_over_their_limit(folder, monkeypatch):
    size = sum(array.nbytes + 128 for array in np.load(folder / "policy.npz").values())
    monkeypatch.setattr(run_folder, "MAX_ARRAY_BYTES", size)
    botyard.load_policy(folder, ID)
    monkeypatch.setattr(run_folder, "MAX_ARRAY_BYTES", size - 1)
    with pytest.raises(BotyardError, match="unpacks to over"):
        botyard.load_policy(folder, ID)


def test_a_mutated_run_plays_or_gets_our_own_error(folder):
    rng, obs, refused = random.Random(0), botyard.make_batch(ID).reset(seed=0), 0
    run, weights = (
        json.loads((folder / "run.json").read_text()),
        (folder / "policy.npz").read_bytes(),
    )
    odd = [None, -1, 1.5, "x", [], [[]], [[0], [1]], {}, {"x": 1}, True, 10**30]
    for evaluation in range(240):
        changed, data = json.loads(json.dumps(run)), bytearray(weights)
        if evaluation % 2:
            table = rng.choice([changed, changed["policy"], changed["forms"], changed["options"]])
            table[rng.choice([*table, "others"])] = rng.choice(odd)
        else:  # the headers are at both ends
            data[rng.randrange(-500, 400)] = rng.randrange(256)
        (folder / "run.json").write_text(json.dumps(changed))
        (folder / "policy.npz").write_bytes(data)
        try:
            assert botyard.load_policy(folder, ID).predict(obs)[0].shape == (1, 1)
        except BotyardError:
            refused += 1
    assert 60 < refused < 240


def test_a_policy_config_reads_back_from_json_as_it_was():
    policy_config = PolicyConfig("rink", None, ((1, 2), ("DASH",)), 3, 0.5)
    assert (
        PolicyConfig(**json.loads(json.dumps(dataclasses.asdict(policy_config)))) == policy_config
    )
