"""A policy of your own is a function from an observation to an action: python own_policy.py

From this folder, the commands take it too: botyard eval SwarmWander-v0 --policy own_policy:steer
"""

import numpy as np

import botyard

LAYOUT = botyard.make_batch("SwarmWander-v0").layout
FORWARD, LEFT = 1, 4  # two of the ten motions
FRONT_CHANNELS = [5, 0, 1]


def steer(observation):
    """Drive ahead while the way is clear, and turn on the spot when it is not."""
    readings = observation[LAYOUT["readings"]]
    action = np.zeros(9, int)  # a motion, a word, and the channels to say it on
    action[0] = LEFT if readings[FRONT_CHANNELS].max() > 0.5 else FORWARD
    return action


if __name__ == "__main__":
    random, ours = botyard.training.compare("SwarmWander-v0", ["random", steer], episodes=10)
    print(f"coverage {ours['metrics']['coverage']['mean']:.2f}")
    print("more than random by", ours["differences"]["coverage"])
