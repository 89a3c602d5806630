"""A batch on the device plays as the ordinary one does, and keeps off the host."""

import copy
import re
import weakref
from functools import partial

import numpy as np
import pytest
import torch
from driving import ROOT
from twins import Twins, assert_same, on_host

import botyard
from botyard import BotyardError
from botyard.envs.core.engine.gpu.batch import TENSORS
from botyard.envs.core.engine.gpu.card import Card
from botyard.envs.core.jit.binding import collector_paused
from botyard.envs.core.render.window import Viewer
from botyard.make import find_device, make_world
from botyard.policies.network import Layer, Network
from botyard.policies.trained import NetworkPolicy
from botyard.training.learner.league import League

TUG, CAVE = "example/Tug-v0", "NanoBot-v0"
tug = partial(Twins, TUG, team_size=2)


def tug_batch(rows=3, **options):
    batch = botyard.make_batch(TUG, rows, device="cuda", team_size=2, **options)
    batch.reset(7)
    return batch


def pulls(batch, value=1):
    return torch.full((*batch.reward.shape, 2), value, device=batch.device)


def network(seed, outputs=5, middle="relu", spreads=0):
    rng, gates = np.random.default_rng(seed), {"ugrnn": 2, "lstm": 4}.get(middle, 1)
    sizes = [(4 * gates, 2 + 4 * (gates > 1)), (outputs, 4 + 2 * (middle == "ugrnn"))]
    weights = [rng.normal(0, 2, (rows, columns + 1)).astype(np.float32) for rows, columns in sizes]
    layers = [Layer(k, w[:, 1:], w[:, 0]) for k, w in zip((middle, "linear"), weights)]
    return Network(layers, np.full(spreads, -1.0))


@pytest.mark.parametrize(
    "options",
    [
        {"opponents": "heave"},
        {"opponents": "random", "others": "idle", "autoreset": "next_step"},
        {"autoreset": "disabled", "max_episode_steps": 9},
        {"opponents": "heave", "action_repeat": 4, "reward": {"lead": 2.0}},
        {"opponents": "random", "action_repeat": 3, "choices": [[1], [0, 2]]},
        {"actions": "flat", "choices": [[0, 4, 5]], "num_levels": 2},
        {"actions": "continuous", "opponents": "heave"},
    ],
    ids=str,
)
@pytest.mark.parametrize("expert", [False, True])
def test_a_users_world_plays_as_on_the_cpu(cuda, options, expert):
    assert tug(**options).play(35, expert=expert, state=True).ends >= 3


def test_a_cave_plays_as_on_the_cpu_with_features_masks_and_ranges(cuda):
    twins = Twins(CAVE, 5, features="cave", ranges={"traps": (1, 3)}, max_episode_steps=12)
    assert twins.play(30, expert=True, state=True).ends >= 10
    assert not twins.cpu.action_mask.all()


def test_a_smaller_caves_state_lies_in_the_corner_of_the_largest(cuda):
    twins = Twins(CAVE, 6, features="cave", ranges={"size": (4, 6)}).play(3, state=True)
    fields = twins.cpu.state_layout.unpack(on_host(twins.gpu.state()))["fields"]
    sizes = [len(twins.cpu.game(row).fields) for row in range(6)]
    assert min(sizes) < 6
    for cave, size in zip(fields, sizes):
        assert cave[:size, :size].any()
        assert cave.sum() == cave[:size, :size].sum()


def test_resets_take_seeds_levels_and_masks(cuda):
    twins, mask = tug(opponents="heave").play(4, expert=True), np.array([True, False, True])
    for given in ({"mask": mask}, {}, {"seed": 3, "mask": mask}, {"level": np.array([5, 6, 5])}):
        twins.call("expert_action")
        twins.call("reset", **given)
        twins.play(4, expert=True)
    with pytest.raises(BotyardError, match="mask must be 3 booleans"):
        twins.gpu.reset(mask=torch.ones(3, device=cuda.name))


def test_options_change_while_it_runs_and_its_tensors_stay_where_they_are(cuda):
    twins = Twins(CAVE, 4, features="cave", ranges={"traps": (1, 3)}, max_episode_steps=6)
    tensors = [getattr(twins.gpu, name) for name in TENSORS]
    for rows, options in (
        (np.array([0, 2]), {"ranges": {"traps": (0, 1)}}),
        (None, {"num_levels": 2}),
        ([1], {"reward": {"success": 3.0}}),
    ):
        twins.play(4, expert=True, state=True).call("set_options", rows, **options)
    twins.cpu.max_episode_steps = twins.gpu.max_episode_steps = 3
    twins.play(9, expert=True, state=True)
    assert all(getattr(twins.gpu, name) is tensor for name, tensor in zip(TENSORS, tensors))
    assert twins.gpu.game(2).fields.tolist() == twins.cpu.game(2).fields.tolist()


def test_the_learner_can_age_episodes_in_place(cuda):
    twins = tug(max_episode_steps=10).play(1)
    twins.cpu.episodes["steps"] += 8
    twins.gpu.episodes["steps"] += 8
    assert twins.play(1).ends == 3


def test_a_game_that_is_changed_by_hand_goes_on_from_there(cuda):
    twins = tug().play(3)
    for batch in (twins.cpu, twins.gpu):
        with batch.editing(1) as game:
            game.rope.position = 0.75
    twins.play(2)
    assert twins.gpu.game(1).rope.position == twins.cpu.game(1).rope.position


def test_a_renderer_is_shown_observations_on_the_host(cuda):
    twins, shown = tug().play(2), []
    viewer = Viewer(twins.gpu, "rgb_array")
    viewer.renderer(2).show_observation = shown.append
    viewer.picture(2)
    assert shown[0].tobytes() == twins.cpu.obs[2].tobytes()


def test_old_graphs_and_batches_do_not_wait_for_the_garbage_collector(cuda, monkeypatch):
    monkeypatch.setattr(type(cuda), "free_dropped", Card.free_dropped)
    with collector_paused():
        batch = tug_batch()
        graph, memory = weakref.ref(batch._graphs.reset), weakref.ref(batch._memory)
        batch.set_options(reward={"lead": 2.0})
        assert graph() is None
        del batch
        tug_batch()
        assert memory() is None


def test_snapshots_pass_between_the_devices(cuda):
    twins = tug(opponents="heave").play(5, expert=True)
    twins.call("expert_action")
    ours, theirs = twins.cpu.get_state(), twins.gpu.get_state()
    twins.play(3, expert=True)
    twins.cpu.set_state(theirs)
    twins.gpu.set_state(ours)
    twins.play(30, expert=True)


@pytest.mark.parametrize(
    ("middle", "policy"),
    [
        ("relu", {}),
        ("tanh", {"temperature": 1.0, "action_repeat": 3}),
        ("ugrnn", {"temperature": 0.5, "choices": ((0, 1), (0, 1, 2))}),
        ("lstm", {"actions": "flat", "choices": ((0, 1, 2, 4, 5),), "action_repeat": 2}),
    ],
)
def test_a_trained_network_plays_the_other_side(cuda, middle, policy):
    world = make_world(TUG, team_size=2)
    rival = NetworkPolicy(
        "rival", network(0, middle=middle), {"forms": {}, "policy": policy}, world
    )
    assert tug(opponents=rival, max_episode_steps=11).play(25).ends == 6


def test_a_network_samples_continuous_actions(cuda):
    forms = {"actions": "continuous"}
    run, world = {"forms": forms, "policy": {"temperature": 1.0}}, make_world(TUG, team_size=2)
    rival = NetworkPolicy("rival", network(1, 1, spreads=1), run, world)
    assert tug(opponents=rival, tolerance=1e-5).play(35).ends == 3


def test_the_league_plays_the_members_that_it_has_now(cuda):
    members, run = [network(0)], {"forms": {}, "policy": {"temperature": 1.0}}
    twins = tug(rows=8, opponents=League(members, run, make_world(TUG, team_size=2)))
    for seed in (1, 2):
        twins.play(20)
        members.append(network(seed))
    twins.play(20)


def test_a_trained_cave_policy_teaches_with_its_features_and_mask(cuda):
    def make(env_id, rows, device):
        teacher = partial(botyard.policies.loading.load, "pretrained")
        return botyard.make.batch_on(make_world(env_id), rows, device=device, load_expert=teacher)

    twins = Twins(CAVE, 6, make=make).play(12, expert=True)
    twins.call("expert_action")
    twins.call("reset", mask=np.arange(6) < 2)
    twins.play(12, expert=True)


@pytest.mark.parametrize("kind", [torch.uint8, torch.int32, torch.float16, torch.bool, list])
def test_actions_may_be_of_any_type_of_number(cuda, kind):
    twins = tug()
    twins.cpu.step(np.ones((3, 4, 2), int))
    ones = pulls(twins.gpu)
    twins.gpu.step(ones.tolist() if kind is list else ones.to(kind))
    twins.compare()


@pytest.mark.parametrize("bad", [3, -1, 0.5, float("nan"), 1e18])
@pytest.mark.parametrize(
    "options", [{"opponents": "heave"}, {"choices": [[0, 1], [0, 2]]}], ids=str
)
def test_a_bad_action_stops_the_batch_where_it_was_and_is_reported(cuda, bad, options):
    twins = tug(**options).play(3, expert=True)
    twins.call("expert_action")
    actions = pulls(twins.gpu).double()
    actions[2, 1, 1] = bad

    def two_steps():
        twins.gpu.step(actions)
        twins.gpu.step(pulls(twins.gpu))
        twins.gpu.check()

    with pytest.raises(BotyardError, match=r"^action\[2, 1, 1\] must be a whole number from 0 to"):
        two_steps()
    twins.compare()
    twins.play(4, expert=True).call("reset")


def test_a_bad_action_in_a_graph_halts_the_steps_after_it(cuda):
    batch = tug_batch()
    actions = pulls(batch)
    rollout = cuda.graphed(lambda: [batch.step(each) for each in (actions, pulls(batch))])
    for _ in range(3):
        rollout()
    actions[0, 0, 0] = 9
    rollout()
    cuda.synchronize()
    assert batch.episodes["steps"].tolist() == [6] * 3
    with pytest.raises(BotyardError, match=r"action\[0, 0, 0\] .*not 9"):
        rollout()


def test_a_rollout_in_a_graph_is_the_cpus_and_follows_new_options(cuda):
    twins = Twins(CAVE, 4, features="cave", ranges={"traps": (1, 3)}, max_episode_steps=5)

    def rollout(batch):
        states = []
        for _ in range(3):
            batch.step(batch.expert_action())
            states.append(torch.as_tensor(batch.state()).clone())
        batch.reset(mask=batch.levels % 3 == 0)
        return torch.stack(states)

    calls = []
    graphed = cuda.graphed(lambda: calls.append(0) or rollout(twins.gpu))
    for turn in range(9):
        if turn == 5:
            twins.call("set_options", ranges={"traps": (0, 1)})
        if turn % 2:  # the graph must not depend on whether the expert has been asked
            twins.call("expert_action")
        assert_same(graphed(), rollout(twins.cpu).numpy(), "states")
        twins.compare()
    assert len(calls) == 4


def test_the_callers_own_graph_steps_until_the_options_change(cuda):
    twins = tug(opponents="heave").play(1)
    actions = pulls(twins.gpu)
    replay, _ = cuda.capture(lambda: twins.gpu.step(actions))
    replay()
    for _ in range(2):
        twins.cpu.step(on_host(actions))
    twins.compare()
    twins.call("set_options", reward={"lead": 2.0})
    replay()
    with pytest.raises(BotyardError, match="capture it again"):
        twins.gpu.check()
    twins.compare()


def test_a_step_is_one_replay_and_never_waits(cuda):
    if cuda.name.startswith("cuda"):
        pytest.skip("only the stand-in counts")
    batch = tug_batch(opponents="heave")
    for _ in range(2):
        batch.step(pulls(batch))
    before = cuda.waits, cuda.captures, cuda.replays + 5
    for _ in range(5):
        batch.step(pulls(batch))
    assert (cuda.waits, cuda.captures, cuda.replays) == before


def test_what_a_gpu_cannot_do_is_refused_by_name(cuda):
    def gentle(obs):
        return [0, 0]

    batch = tug_batch()
    for call, cause in (
        (partial(tug_batch, opponents=gentle), "the policy gentle runs as plain Python"),
        (partial(tug_batch, threads=2), "threads is for the CPU"),
        (partial(botyard.load_policy, "heave", batch), r"predict\(\) runs on the CPU"),
        (partial(copy.deepcopy, batch), "cannot be copied or pickled"),
        (partial(batch.step, pulls(batch)[:2]), r"shape \(2, 4, 2\), but must have shape \(3, 4"),
        (partial(batch.step, pulls(batch) * 1j), "must be numbers"),
        (partial(batch.step, "pull"), "must be numbers"),
        (partial(cuda.capture, lambda: batch.reset(1)), "a graph cannot capture it"),
    ):
        with pytest.raises(BotyardError, match=cause):
            call()


def test_the_manuals_examples_run(cuda):
    text, names = (ROOT / "docs/gpu.md").read_text(encoding="utf-8"), {}
    for code in re.findall(r"```python\n(.*?)```", text, re.S):
        if cuda.name.startswith("cuda") or "torch.cuda" not in code:
            exec(code.replace("65_536", "4"), names)
    assert names["batch"].episodes["steps"].any()


def test_the_benchmark_steps_a_batch(cuda, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks.speed import gpu

    monkeypatch.setattr(gpu, "calls_per_second", lambda call, _: len([call() for _ in range(3)]))
    assert gpu.our_rate(TUG, 2, 0) == 3 * gpu.STEPS_IN_A_GRAPH * 2 * 40


def test_the_cpu_is_a_device_too():
    cpu, batch = find_device("cpu"), botyard.make_batch(TUG, device=torch.device("cpu"))
    assert (cpu.name, batch.device, cpu.graphed(int)) == ("cpu", "cpu", int)
    assert min(cpu.multiprocessors, cpu.memory_bytes) >= 1
