"""BenchMARL needs an older TorchRL than the other tests have, so .ci/run installs it last."""

import pickle

import numpy as np
import pytest

from botyard import BotyardError
from botyard.make import make_world
from botyard.registry import TASKS
from botyard.training import make_benchmarl_task

benchmarl = pytest.importorskip("benchmarl")
torch = pytest.importorskip("torch")

ALGORITHMS = {"mappo": benchmarl.algorithms.MappoConfig, "qmix": benchmarl.algorithms.QmixConfig}
WITH_SEVERAL_AGENTS = [env_id for env_id in TASKS if len(make_world(env_id).seats()) > 1]


def experiment_on(task, algorithm, folder, **settings):
    config = benchmarl.experiment.ExperimentConfig.get_from_yaml()
    small = {
        "on_policy_collected_frames_per_batch": 8,
        "off_policy_collected_frames_per_batch": 8,
        "on_policy_n_envs_per_worker": 2,
        "off_policy_n_envs_per_worker": 2,
        "on_policy_n_minibatch_iters": 1,
        "off_policy_n_optimizer_steps": 1,
        "on_policy_minibatch_size": 8,
        "off_policy_train_batch_size": 8,
        "off_policy_memory_size": 8,
        "max_n_frames": 8,
        "evaluation_interval": 8,
        "evaluation_episodes": 2,
        "render": False,
    }
    vars(config).update(small | settings, loggers=["csv"], save_folder=str(folder))
    model = benchmarl.models.MlpConfig([8], torch.nn.Linear, torch.nn.Tanh)
    algorithm = ALGORITHMS[algorithm].get_from_yaml()
    return benchmarl.experiment.Experiment(task, algorithm, model, seed=0, config=config)


def logged(experiment, name):
    (path,) = experiment.folder_name.rglob(f"{name}.csv")
    return float(path.read_text(encoding="utf-8").split(",")[-1])


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("task_id", WITH_SEVERAL_AGENTS)
def test_an_algorithm_trains_every_group_and_evaluates(task_id, algorithm, tmp_path):
    task = make_benchmarl_task(task_id, max_episode_steps=3)
    experiment = experiment_on(task, algorithm, tmp_path)

    def weights(group):
        return torch.nn.utils.parameters_to_vector(experiment.group_policies[group].parameters())

    before = {group: weights(group) for group in experiment.group_map}
    experiment.run()
    assert len(before) == len({seat.side for seat in make_world(task_id).seats()})
    for group, old in before.items():
        assert 0 < (weights(group) - old).abs().max() < 0.01
        assert 1 <= logged(experiment, f"collection_{group}_final_length") <= 3
    assert 1 <= logged(experiment, "eval_reward_episode_len_mean") <= 3
    assert list(experiment.state_spec.keys()) == ["state"]
    assert (experiment.action_mask_spec is None) == experiment.continuous_actions


def test_an_evaluation_lasts_a_whole_rollerslam_match_and_only_short_ones_are_filmed():
    def limits(env_id, **options):
        task = pickle.loads(pickle.dumps(make_benchmarl_task(env_id, **options)))
        env = task.get_env_fun(1, False, 0, "cpu")()
        return task.max_steps(env), task.has_render(env)

    batch = make_benchmarl_task("Rollerslam3v3-v0", duration_s=2, action_repeat=3)
    played = batch.get_env_fun(1, False, 0, "cpu")().rollout(1000).shape[1]
    assert limits("Rollerslam3v3-v0", duration_s=2, action_repeat=3) == (played, True)
    assert limits("SwarmStreet-v0") == (12_000, False)
    with pytest.raises(BotyardError, match="give SwarmWander-v0 max_episode_steps"):
        limits("SwarmWander-v0", max_episode_steps=-1)


def test_wumpus_experiments_with_neighbouring_seeds_share_no_level():
    task = make_benchmarl_task("WumpusArena-v0")
    first, again, second = (task.get_env_fun(8, False, s, "cpu")().reset() for s in (0, 0, 1))
    assert torch.equal(first["level"], again["level"])
    assert not np.isin(first["level"], second["level"]).any()


def test_a_swarms_chosen_actions_are_kept_or_refused(tmp_path):
    task = make_benchmarl_task("SwarmWander-v0", actions="full", global_state=False)
    experiment = experiment_on(task, "mappo", tmp_path, evaluation=False)
    experiment.run()
    assert experiment.continuous_actions
    assert experiment.state_spec is None
    with pytest.raises(ValueError, match="not compatible with the action space"):
        experiment_on(task, "qmix", tmp_path)
    with pytest.raises(BotyardError, match="did you mean 'robots'"):
        make_benchmarl_task("SwarmWander-v0", robot=3)
    with pytest.raises(BotyardError, match="experiment sets seed"):
        make_benchmarl_task("SwarmWander-v0", seed=3)
