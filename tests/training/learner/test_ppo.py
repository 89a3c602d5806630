import sys
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from extracting import observed
from learners import learner_for, policy_of, trained

import botyard
from botyard import BotyardError
from botyard.make import make_world
from botyard.policies.network import Layer, Network
from botyard.training.learner import hardware
from botyard.training.learner.actor_critic import Observed
from botyard.training.learner.distributions import Gaussian, MultiCategorical
from botyard.training.learner.league import League
from botyard.training.learner.muon import orthogonalised


def test_every_recipe_imitates_and_then_runs_ppo(env_id):
    teacher = "random" if "Exact" in env_id else "scripted"
    hp = {"imitation_share": 0.5, "seats": 20, "steps": 320, "curriculum": []}
    learner = learner_for(env_id, imitate=teacher, **hp)
    first, *_, last = trained(learner)
    assert first["train/imitation_loss"] > 0
    assert last["train/entropy_loss"] < 0
    assert ("train/imitation_loss" in last) == bool(learner.recipe.teacher_weights)


def test_a_teachers_actions_become_picks_of_the_recipe(env_id):
    env = learner_for(env_id, imitate="random", imitation_share=1, seats=20).env
    env.start(0, teacher="random")
    picks = env.teachers_picks().numpy()
    assert not env.decoder.is_discrete or ((picks >= 0) & (picks < env.decoder.sizes)).all()


def test_advantages_are_the_discounted_sums_of_their_definition():
    learner, rng = learner_for("Tug-v0", gamma=0.9, gae_lambda=0.7), np.random.default_rng(0)
    played = learner.played
    for buffer in (played.values, played.rewards):
        buffer[:] = torch.from_numpy(rng.normal(size=buffer.shape))
    for buffer in (played.goes_on, played.counts):
        buffer[:] = torch.from_numpy(rng.random(buffer.shape) > 0.2)
    *_, values, rewards, goes_on, counts = (part.numpy() for part in played)
    expected = np.zeros((8, 80))
    for first, seat in np.ndindex(expected.shape):
        for step in range(first, 8):
            if not counts[step, seat]:
                break
            later = 0.9 * values[step + 1, seat] if goes_on[step, seat] else 0
            error = rewards[step, seat] + later - values[step, seat]
            expected[first, seat] += 0.63 ** (step - first) * error
            if not goes_on[step, seat]:
                break
    assert np.allclose(learner._advantages(), expected, atol=1e-5)


@pytest.mark.parametrize("memory", [0, 4])
@pytest.mark.parametrize("size", [2, 50, 80, 200, 10_000])
def test_minibatches_hold_each_sample_once_and_a_memory_gets_whole_rows_of_steps(size, memory):
    uses = np.zeros((8, 80))
    for steps, seats in learner_for("Tug-v0", memory=memory)._minibatches(size):
        uses[steps, seats] += 1
        assert not memory or steps == slice(0, 8)
    assert (uses == 1).all()


def test_the_distributions_agree_with_torchs_own():
    torch.manual_seed(0)
    outputs, log_std = torch.randn(50, 5), torch.randn(5)
    ours = MultiCategorical(outputs, [2, 3])
    parts = [torch.distributions.Categorical(logits=part) for part in outputs.split([2, 3], 1)]
    picks = ours.sample()
    expected = torch.stack([part.log_prob(row) for part, row in zip(parts, picks)])
    assert torch.allclose(ours.log_prob(picks), expected, atol=1e-5)
    assert torch.allclose(ours.entropy().sum(0), sum(part.entropy() for part in parts), atol=1e-5)
    ours, theirs = Gaussian(outputs, log_std), torch.distributions.Normal(outputs, log_std.exp())
    picks = ours.sample()
    assert torch.allclose(ours.log_prob(picks).T, theirs.log_prob(picks.T), atol=1e-4)
    assert torch.allclose(ours.entropy().T, theirs.entropy(), atol=1e-5)


@pytest.mark.parametrize("env_id", ["NanoBot-v0", "Tug-v0", "TugExact-v0"])
def test_exported_weights_sample_as_torch_does(env_id):
    learner = learner_for(env_id, learning_rate=0, curriculum=[])
    learner.model.actor.weight.data *= 100
    learner.next_point()
    seat = Observed(*(part[-1:, [0] * 20_000] for part in learner.observed))
    picks = learner.model(seat, learner.memory)[0].sample().detach().numpy().T
    decoder, policy = learner.env.decoder, policy_of(learner)
    theirs = decoder.actions(picks.clip(decoder.low, decoder.high))
    obs = observed(learner.env.batches[0])[0, :1].repeat(20_000, axis=0)
    ours = policy.predict(obs, policy.initial_state(range(len(obs))), deterministic=False)[0]
    assert theirs.std() > 0.1
    for moment in (np.mean, np.std):
        assert np.ravel(moment(ours, axis=0)) == pytest.approx(moment(theirs, axis=0), abs=0.04)


@pytest.mark.parametrize("layers", [(16,), (16, 8)])
def test_numpy_unrolls_a_memory_as_the_rollout_and_the_update_do(layers):
    options = {"observation": "percepts", "max_episode_steps": 5}
    learner = learner_for("NanoBot-v0", options, layers=layers, memory=6, learning_rate=0)
    learner.model.actor.weight.data *= 100
    assert learner.next_point()["train/approx_kl"] < 1e-9
    network, memory = learner.network(), np.zeros((80, 6), np.float32)
    assert not learner.observed.remembers[1:].all()
    for step in range(8):
        inputs, mask_logits, _, remembers = (part[step].numpy() for part in learner.observed)
        logits, memory = network.forward(inputs, memory * remembers[:, None])
        picks = learner.played.picks[step].long()
        ours = torch.tensor(logits + mask_logits).log_softmax(1).gather(1, picks)[:, 0]
        assert torch.allclose(ours, learner.played.log_probs[step], atol=1e-4)


@pytest.mark.parametrize(
    ("env_id", "hp"),
    [
        ("Tug-v0", {}),
        ("TugExact-v0", {}),
        ("Tug-v0", {"critic": "state", "memory": 4, "precision": "bfloat16", "layers": (8, 8)}),
    ],
    ids=["discrete", "continuous", "bfloat16"],
)
def test_a_world_from_outside_learns_with_the_default_recipe(env_id, hp):
    learner = learner_for(env_id, {"team_size": 1}, steps=12_800, reward_scale=30.0, **hp)
    trained(learner)
    ours, random = (
        botyard.evaluate(env_id, policy, 100, team_size=1, opponents="idle")["metrics"]["return"]
        for policy in (policy_of(learner), "random")
    )
    assert ours["ci95"][0] > random["ci95"][1]


@pytest.mark.parametrize(
    ("speedup", "chosen"), [(0.02, "float32"), (1.2, "float32"), (4, "bfloat16")]
)
def test_bfloat16_is_chosen_only_where_it_is_clearly_faster(monkeypatch, speedup, chosen):
    monkeypatch.setattr(hardware, "matrix_speed", {"float32": 1, "bfloat16": speedup}.get)
    assert learner_for("Tug-v0", precision="fastest").precision == chosen


def test_only_the_critic_reads_the_state():
    learner = learner_for("NanoBot-v0", critic="state", curriculum=[])
    learner.next_point()
    seen, state = learner.observed, learner.env.batches[0].state()
    fields = learner.env.batches[0].state_layout["fields"]
    assert np.array_equal(seen.critic_inputs[-1, :, -state.shape[1] :][:, fields], state[:, fields])
    blind = seen._replace(critic_inputs=0 * seen.critic_inputs)
    (first, value, _), (second, guess, _) = (
        learner.model(s, learner.memory) for s in (seen, blind)
    )
    assert torch.equal(first.parts[0], second.parts[0])
    assert not torch.allclose(value, guess)


def with_teacher(monkeypatch, teacher, **hp):
    monkeypatch.setitem(sys.modules, "school", SimpleNamespace(teacher=teacher))
    return {"imitate": "school:teacher", "imitation_share": 1.0, "imitation_rate": 0.03} | hp


def test_imitation_copies_a_teacher_whose_choice_earns_nothing(monkeypatch):
    def teacher(obs):
        return 1 + int(obs[14] or obs[16])  # facing up or down it turns right, and otherwise left

    learner = learner_for("NanoBot-v0", **with_teacher(monkeypatch, teacher, steps=25_600))
    trained(learner)
    obs = observed(learner.env.batches[0])[:, 0]
    assert policy_of(learner).predict(obs)[0].tolist() == [teacher(row) for row in obs]


def test_kickstarting_teaches_one_part_of_the_action_while_ppo_learns_the_other(monkeypatch):
    def teacher(obs):
        return [0, 0]  # it never pulls, though each part would pay

    options = {"team_size": 1, "opponents": "idle"}
    hp = {
        "imitation_share": 0.03,
        "imitation_rate": 0.006,
        "teacher_weights": [0.1, 1],
        "last_teacher_weights": [0, 1],
    }
    hp |= {"copied_parts": [1], "steps": 25_600, "reward_scale": 30.0}
    learner = learner_for("Tug-v0", options, **with_teacher(monkeypatch, teacher, **hp))
    assert "train/imitation_loss" in trained(learner)[-1]
    reinforced, copied = learner.played.picks[:-1].mean((0, 1))
    assert copied < 0.05 < 0.8 < reinforced


@pytest.mark.parametrize(
    ("steps", "weights"), [(0, [1, 1]), (640, [0.5, 0.5]), (1280, [0.25, 0.3]), (2560, [0, 0.1])]
)
def test_each_parts_teacher_weight_falls_to_its_floor(steps, weights):
    hp = {"imitate": "idle", "imitation_share": 0.2, "teacher_decay": 0.5, "steps": 3200}
    learner = learner_for("Tug-v0", teacher_weights=[0.5], last_teacher_weights=[0, 0.1], **hp)
    learner.schedule.steps = steps
    assert learner.kickstarting.weights(learner.schedule) == pytest.approx(weights)


@pytest.mark.parametrize(
    ("hp", "cause"),
    [
        ({"teacher_weights": [1, 1, 1]}, "one for each of the action's 2 parts"),
        ({"teacher_weights": [-1]}, "teacher_weights"),
        ({"copied_parts": [2]}, "the parts are 0 to 1"),
        ({"copied_parts": [1], "teacher_weights": [1]}, "nothing would train part 1"),
        ({"teacher_weights": [1], "imitate": None}, "no effect without a policy to imitate"),
        ({"teacher_weights": [1], "imitation_share": 1}, "teacher_weights .* only imitates"),
        ({"learning_rate": 0.1, "imitation_share": 1}, "learning_rate .* only imitates"),
        ({"minibatch": 64, "imitation_share": 1}, "minibatch .* only imitates"),
        ({"epochs": 4, "imitation_share": 1}, "epochs .* only imitates"),
        ({"teacher_decay": 0.2}, "no effect without teacher_weights"),
    ],
)
def test_kickstarting_that_cannot_work_is_refused(hp, cause):
    with pytest.raises(BotyardError, match=cause):
        learner_for("Tug-v0", **{"imitate": "idle"} | hp)


def test_only_a_memory_can_copy_a_teacher_that_recalls_its_last_heading(monkeypatch):
    class Teacher:
        faced_up = False

        def __call__(self, obs):
            """It swings from facing up to facing down, and back, by the left."""
            turns_left, self.faced_up = self.faced_up or obs[14], bool(obs[14])
            return 1 if turns_left else 2

    options, losses = {"observation": "percepts"}, []
    for memory in (0, 8):
        hp = with_teacher(
            monkeypatch, Teacher, steps=25_600, seats=16, memory=memory, layers=(16, 16)
        )
        losses.append(trained(learner_for("NanoBot-v0", options, **hp))[-1]["train/imitation_loss"])
    assert losses[1] < 0.1 < 0.2 < losses[0]


@pytest.mark.parametrize(
    ("env_id", "observation"), [("MazeTiles-v0", "camera"), ("NanoBot-v0", "pixels")]
)
def test_convolutions_learn_from_a_teacher_with_another_view_and_export_as_they_are(
    env_id, observation
):
    hp = {"imitate": "scripted", "imitation_share": 1, "seats": 8, "steps": 384, "memory": 0}
    learner = learner_for(env_id, {"observation": observation}, **hp)
    points, network = trained(learner), learner.network()
    assert points[-1]["train/imitation_loss"] < points[0]["train/imitation_loss"]
    assert [layer.kind for layer in network.layers] == ["conv", "conv", "relu", "linear"]
    seen = Observed(*(part[:1] for part in learner.observed))
    ours, _ = network.forward(seen.inputs[0].numpy(), None, learner.env.interface.image_shape)
    ours = (torch.tensor(ours) + seen.mask_logits[0]).log_softmax(1)
    assert torch.allclose(ours, learner.model(seen, learner.memory)[0].parts[0].T, atol=1e-4)


def test_the_maze_cameras_give_like_inputs_at_any_size():
    def inputs(**size):
        batch = botyard.make_batch(
            "MazeTiles-v0", 8, observation="camera", features="camera", **size
        )
        return batch.reset(seed=0)

    assert np.abs(inputs() - inputs(camera_width=32, camera_height=20)).mean() < 0.05


def test_a_teacher_that_is_no_baseline_must_share_the_learners_actions():
    learner = learner_for("RollerslamShoot-v0", {"actions": "continuous"}, imitate="pretrained")
    with pytest.raises(BotyardError, match="can be imitated only in its own forms"):
        learner.next_point()


def test_a_held_action_earns_the_rewards_of_its_own_episode_alone():
    env = learner_for(
        "NanoBot-v0", {"max_episode_steps": 4, "reward": "score"}, action_repeat=3
    ).env
    env.start(0)
    env.batches[0].reset(0)
    first, second = (env.step(torch.ones(80, 1)) for _ in range(2))
    assert (first.truncated.any(), second.truncated.all(), env.starts().all()) == (
        False,
        True,
        True,
    )
    assert np.allclose([first.reward, second.reward], [[-0.003], [-0.001]])


def test_games_begin_at_all_stages_and_their_partial_episodes_stay_off_the_curve():
    env = learner_for("Tug-v0", {"max_episode_steps": 20, "opponents": "idle", "team_size": 1}).env
    env.start(0)
    assert len(set(env.batches[0].episodes["steps"].tolist())) > 10
    for _ in range(30):
        env.step(torch.zeros(80, 2))
    assert env.episodes.means()["length"] == 20


def test_a_curriculum_goes_through_its_options_and_opponents_and_ends_with_the_task():
    lessons = [{"until": 0.25, "team_size": 1, "opponents": "idle"}, {"until": 0.5, "team_size": 2}]
    learner = learner_for("Tug-v0", {"team_size": 5}, curriculum=lessons, steps=2560)
    seen = []
    for _ in range(4):
        learner.next_point()
        batch = learner.env.batches[0]
        seen.append((batch.num_seats, batch.num_envs, str(batch._players[0]) == "the policy idle"))
    assert seen == [(1, 80, True), (2, 40, False), (5, 16, False), (5, 16, False)]


@pytest.mark.parametrize(
    ("lessons", "cause"),
    [
        ([{"size": 3}], "needs an 'until' above 0 and below 1"),
        ([{"until": 0.5}, {"until": 0.2}], "above 0.5"),
        ([{"until": 0.5, "sise": 3}], "did you mean 'size'"),
        ([{"until": 0.5, "observation": "percepts"}], "the same in training and in play"),
        ([{"until": 0.5, "others": "planted:act"}], "loading that runs code"),
    ],
)
def test_a_curriculum_that_cannot_be_followed_is_refused_at_once(lessons, cause):
    with pytest.raises(BotyardError, match=cause):
        learner_for("NanoBot-v0", curriculum=lessons)


@pytest.mark.parametrize("memory", [0, 4])
def test_self_play_takes_both_sides_and_its_league_survives_a_checkpoint(memory):
    hp = {"self_play": True, "steps": 6400, "memory": memory, "curriculum": []}
    learner, again = (learner_for("WumpusArena-v0", **hp) for _ in range(2))
    trained(learner)
    batches = learner.env.batches
    assert [batch.agents[0] for batch in batches] == ["hunter_0", "hunter_0", "wumpus_0"]
    assert batches[2]._players[0].policy.members is learner.members
    again.restore(learner.snapshot())
    firsts = [[net.layers[0].weight for net in each.members] for each in (learner, again)]
    assert len({weight.tobytes() for weight in firsts[0]}) == 8
    assert np.allclose(*firsts, atol=1e-3)


def test_imitation_learns_nothing_from_the_rows_of_self_play():
    hp = {"self_play": True, "imitate": "idle", "imitation_share": 1, "steps": 10_000}
    learner = learner_for("TugExact-v0", **hp)
    trained(learner)
    means = learner.model(learner.observed, learner.memory)[0].means.detach().numpy()
    assert np.abs(means.T - learner.env.world.action_form().idle).mean() < 0.1
    assert learner._is_taught.mean(0).tolist() == [1] * 26 + [0] * 52


def test_a_seat_keeps_one_member_of_the_league_for_its_episode():
    members = [
        Network([Layer("linear", np.zeros((5, 2)), 50.0 * np.eye(5)[2 + hands])], np.zeros(0))
        for hands in range(3)
    ]
    league = League(members, learner_for("Tug-v0").env.run, make_world("Tug-v0"))
    state, obs = league.initial_state(range(300)), np.zeros((300, 2))
    first, second = (league.predict(obs, state)[0][:, 1] for _ in range(2))
    assert np.array_equal(first, second)
    assert np.bincount(first).min() > 70


def test_orthogonalising_evens_out_singular_values_and_keeps_their_directions():
    torch.manual_seed(0)
    for shape in ((8, 30), (30, 8)):
        matrix = torch.randn(shape)
        left, _, right = torch.linalg.svd(matrix, full_matrices=False)
        assert torch.allclose(left.T @ orthogonalised(matrix) @ right.T, torch.eye(8), atol=0.35)
