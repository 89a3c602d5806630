"""BenchMARL's MAPPO teaches a swarm to cover ground: benchmarl_mappo.py [ITERATIONS] [FOLDER]

It needs the `benchmarl` extra. Its logs go to a new folder inside FOLDER.
"""

import sys
from pathlib import Path

import torch
from benchmarl.algorithms import MappoConfig
from benchmarl.experiment import Experiment, ExperimentConfig
from benchmarl.models import MlpConfig
from tensordict import TensorDict

import botyard
from botyard.training import make_benchmarl_task

TASK, ROBOTS, FRAMES = "SwarmWander-v0", 10, 2048
folder = Path(sys.argv[2] if len(sys.argv) > 2 else "runs")
folder.mkdir(parents=True, exist_ok=True)

config = ExperimentConfig.get_from_yaml()
config.max_n_frames = FRAMES * (int(sys.argv[1]) if len(sys.argv) > 1 else 25)
config.save_folder, config.loggers, config.evaluation = str(folder), ["csv"], False
config.on_policy_collected_frames_per_batch, config.on_policy_n_envs_per_worker = FRAMES, 32
config.on_policy_n_minibatch_iters, config.on_policy_minibatch_size = 2, 256
config.lr, config.gamma = 0.003, 0.95
model = MlpConfig(num_cells=[64], layer_class=torch.nn.Linear, activation_class=torch.nn.Tanh)

task = make_benchmarl_task(TASK, actions="flat")
experiment = Experiment(task, MappoConfig.get_from_yaml(), model, seed=0, config=config)
experiment.run()


class Trained:
    """Plays the trained actor in `botyard.evaluate`, which hands over every robot at once."""

    def initial_state(self, seeds):
        return ()

    @torch.no_grad()
    def predict(self, observation, state=None, action_masks=None, **_):
        rows = torch.Size([observation.size // observation.shape[-1] // ROBOTS, ROBOTS])
        seen = {"observation": observation, "action_mask": action_masks.astype(bool)}
        robots = TensorDict({k: torch.tensor(v).reshape(*rows, -1) for k, v in seen.items()}, rows)
        actions = experiment.policy(TensorDict(robot=robots))["robot", "action"]
        return actions.numpy().reshape(observation.shape[:-1]), state


for name, policy in {"random": "random", "MAPPO": Trained()}.items():
    coverage = botyard.evaluate(TASK, policy, episodes=16, actions="flat")["metrics"]["coverage"]
    low, high = coverage["ci95"]
    print(f"{name}: coverage {coverage['mean']:.3f}, from {low:.3f} to {high:.3f}")
