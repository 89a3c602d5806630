"""Hunters and a wumpus learn against each other in RLlib: python rllib_multi_agent.py [ITERATIONS]

It needs torch and `pip install "ray[rllib]"`, which brings its own version of Gymnasium.
"""

import sys

from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.connectors.env_to_module import FlattenObservations
from ray.rllib.env.wrappers.pettingzoo_env import ParallelPettingZooEnv
from ray.tune.registry import register_env

import botyard


def arena(options):
    return ParallelPettingZooEnv(botyard.parallel_env("WumpusArena-v0", **options))


def group_of(agent, *_, **__):
    """Agents are named hunter_0, hunter_1 and wumpus_0. Each group shares a policy."""
    return agent.rpartition("_")[0]


register_env("arena", arena)
algorithm = (
    PPOConfig()
    .environment("arena", env_config={"size": 5, "reward": "shaped", "max_episode_steps": 60})
    .env_runners(
        num_env_runners=1, env_to_module_connector=lambda *_: FlattenObservations(multi_agent=True)
    )
    .multi_agent(policies={"hunter", "wumpus"}, policy_mapping_fn=group_of)
    .training(train_batch_size_per_learner=1000, minibatch_size=250, num_epochs=4, lr=1e-3)
    .build_algo()
)
for iteration in range(int(sys.argv[1]) if len(sys.argv) > 1 else 50):
    returns = algorithm.train()["env_runners"]["module_episode_returns_mean"]
    print(iteration, {group: round(float(value), 2) for group, value in returns.items()})
algorithm.stop()
