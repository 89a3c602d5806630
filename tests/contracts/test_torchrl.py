import gymnasium as gym
import numpy as np
import pytest
import tug
from gymnasium import spaces

import botyard
from botyard import BotyardError
from botyard.authoring import Seat
from botyard.training import make_torchrl_env

torch = pytest.importorskip("torch")
envs = pytest.importorskip("torchrl.envs")

ARENA = "WumpusArena-v0"


def parts(obs):
    return dict(obs.items()) if hasattr(obs, "items") else {"": obs}


def check_rows_against_parallel_envs(env, env_id, steps, **options):
    """Row i of a rollout from seed 5 is what `parallel_env` gives for seed 5 + i."""
    torch.manual_seed(0)
    rollout = env.rollout(steps, break_when_any_done=False).cpu()
    places = {a: (g, at) for g, agents in env.group_map.items() for at, a in enumerate(agents)}

    def check_seen(seen, oracle, observations):
        assert np.array_equal(seen["state"], oracle.state().astype(np.float32))
        for agent, obs in observations.items():
            group, at = places[agent]
            ours = parts(seen[group, "observation"][at])
            assert all(np.array_equal(ours[name], part) for name, part in parts(obs).items())
            if not isinstance(oracle.action_space(agent), spaces.Box):
                mask = oracle.batch.action_mask[0, oracle.possible_agents.index(agent)]
                assert np.array_equal(seen[group, "action_mask"][at], mask)

    for row, trajectory in enumerate(rollout.unbind(0)):
        oracle = botyard.parallel_env(env_id, **options)
        observations, _ = oracle.reset(seed=5 + row)
        for step in trajectory.unbind(0):
            check_seen(step, oracle, observations)
            actions = {a: step[group, "action"][at].numpy() for a, (group, at) in places.items()}
            observations, rewards, terminations, truncations, infos = oracle.step(actions)
            after = step["next"]
            check_seen(after, oracle, observations)
            for agent, (group, at) in places.items():
                own = after[group]
                assert own["reward"][at].item() == np.float32(rewards.get(agent, 0))
                assert own["alive"][at].item() != terminations.get(agent, True)
                if agent in infos:
                    assert after["truncated"].item() == truncations[agent]
                    assert own["info", "return"][at].item() == np.float32(infos[agent]["return"])
                    assert after["level"].item() % 2**64 == infos[agent]["level"] % 2**64
            assert after["done"].item() == (not oracle.agents)
            assert after["terminated"].item() == all(terminations.values())
            if not oracle.agents:
                observations, _ = oracle.reset()
    return rollout


def test_check_env_specs_passes(env_id):
    envs.check_env_specs(make_torchrl_env(env_id, 2, seed=0))


def test_rows_play_as_parallel_envs_do(sample_id):
    env = make_torchrl_env(sample_id, 2, seed=5, max_episode_steps=2)
    rollout = check_rows_against_parallel_envs(env, sample_id, 3, max_episode_steps=2)
    assert rollout["next", "truncated"].any()


def test_wumpus_rows_restart_one_by_one_and_hunters_leave_early():
    options = {"size": 4, "max_episode_steps": 12, "opponents": "wumpus-hunt"}
    env = make_torchrl_env(ARENA, 4, seed=5, **options)
    after = check_rows_against_parallel_envs(env, ARENA, 20, **options)["next"]
    assert env.group_map == {"hunter": ["hunter_0", "hunter_1"]}
    assert (after["done"].any(dim=0) & ~after["done"].all(dim=0)).any()
    assert (~after["hunter", "alive"].all(dim=2) & ~after["done"]).any()


@pytest.mark.usefixtures("cuda")
def test_a_wumpus_env_on_a_device_plays_as_on_the_cpu():
    options = {"size": 4, "max_episode_steps": 6}
    env = make_torchrl_env(ARENA, 3, seed=5, device="cuda", **options)
    assert env.device == env.batch.reward.device
    assert check_rows_against_parallel_envs(env, ARENA, 10, **options)["next", "done"].any()
    envs.check_env_specs(env)


def test_a_group_is_a_side_whatever_its_seats_order_and_names(monkeypatch):
    seats = [Seat("puller", side) for side in (0, 1, 0, 1)]
    monkeypatch.setattr(tug.TugWorld, "seats", lambda _: seats)
    env = make_torchrl_env("Tug-v0", 2, seed=5, team_size=2)
    assert env.group_map == {
        "puller_side0": ["puller_0", "puller_2"],
        "puller_side1": ["puller_1", "puller_3"],
    }
    check_rows_against_parallel_envs(env, "Tug-v0", 3, team_size=2)


def test_a_swarms_action_spec_is_torchrls_own_and_draws_every_choice():
    from torchrl.data import MultiCategorical

    env = make_torchrl_env("SwarmWander-v0", 3)
    ours, counts = env.full_action_spec["robot", "action"], env.batch.action_space.nvec.tolist()
    theirs = MultiCategorical(counts, (3, 10, len(counts)))
    for change in (lambda s: s.clone(), lambda s: s[1], lambda s: s.expand(2, *s.shape)):
        assert (change(ours).shape, change(ours).space) == (
            change(theirs).shape,
            change(theirs).space,
        )
        assert torch.equal(change(ours).nvec, change(theirs).nvec)
    torch.manual_seed(0)
    drawn = ours.rand((50,))
    assert theirs.is_in(drawn)
    assert [len(part.unique()) for part in drawn.unbind(-1)] == counts


def test_a_swarm_of_several_roles_is_one_group():
    assert list(make_torchrl_env("SwarmStreet-v0").group_map) == ["agents"]


def test_wumpus_numbers_become_floats_and_pictures_stay_bytes():
    flat, pixels = (
        make_torchrl_env("Wumpus-v0", global_state=False, **options).reset()
        for options in ({}, {"observation": "pixels"})
    )
    assert "state" not in flat
    assert flat["hunter", "observation"].dtype == torch.float32
    assert pixels["hunter", "observation"].dtype == torch.uint8


def test_a_collector_sums_each_wumpus_agents_rewards():
    from torchrl.collectors import Collector

    env = make_torchrl_env(ARENA, 4, seed=0, size=4, max_episode_steps=6)
    env = envs.TransformedEnv(env, envs.RewardSum(reset_keys=["_reset"] * 2))
    (data,) = Collector(env, frames_per_batch=60, total_frames=60)
    assert data["next", "done"].sum() >= 8
    for group in "hunter", "wumpus":
        summed, told = data["next", group, "episode_reward"], data["next", group, "info", "return"]
        assert torch.allclose(summed, told, atol=1e-5)


def test_a_wumpus_rollout_may_wait_for_every_row_but_not_hold_one_back():
    env = make_torchrl_env("NanoBot-v0", 6, seed=0, max_episode_steps=30)
    torch.manual_seed(0)
    done = env.rollout(40, break_when_any_done=False, break_when_all_done=True)["next", "done"]
    assert done[:, -1].all()
    assert done[:, -2].any()
    with pytest.raises(BotyardError, match="skip only finished"):
        env.rand_step(env.reset().set("_step", torch.arange(6) > 0))


def test_mistakes_with_a_wumpus_env_are_named():
    env = make_torchrl_env(ARENA, 2, seed=0)
    seen = env.reset()
    with pytest.raises(BotyardError, match=r"\('hunter', 'action'\) .* \(2, 2\), but is missing"):
        env.step(seen)
    env.rand_action(seen)["wumpus", "action"] = torch.tensor([[0], [99]])
    with pytest.raises(BotyardError, match="not 99"):
        env.step(seen)
    with pytest.raises(BotyardError, match="no autoreset"):
        make_torchrl_env(ARENA, autoreset="same_step")


def test_the_picture_is_the_first_wumpus_rows():
    env = make_torchrl_env("NanoBot-v0", 2, seed=3)
    single = gym.make("botyard/NanoBot-v0", render_mode="rgb_array")
    env.reset(), single.reset(seed=3)
    assert np.array_equal(env.render(), single.render())
