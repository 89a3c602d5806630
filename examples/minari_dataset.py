"""Store a baseline's episodes for Minari, and imitate them: python minari_dataset.py

The dataset goes where Minari keeps them: ~/.minari/datasets, or MINARI_DATASETS_PATH.
"""

from collections import Counter, defaultdict

import minari

import botyard

TASK, DATASET = "NanoBot-v0", "examples/nanobot-v0"
if DATASET not in minari.list_local_datasets():
    botyard.training.collect(TASK, "scripted", episodes=200, dataset_id=DATASET)
dataset = minari.load_dataset(DATASET)

choices = defaultdict(Counter)
for episode in dataset.iterate_episodes():
    for obs, action in zip(episode.observations, episode.actions):
        choices[obs.tobytes()][action] += 1


def imitate(obs):
    """Do what the baseline did most often here. In a new position, walk on."""
    seen = choices.get(obs.tobytes())
    return seen.most_common(1)[0][0] if seen else 0


report = botyard.evaluate(TASK, imitate, episodes=200, seed=1_000_000)
print(f"{dataset.total_steps} steps imitated: success {report['metrics']['success']['mean']:.2f}")
