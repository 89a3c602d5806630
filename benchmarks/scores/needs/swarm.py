"""Short cuts through the swarm's tasks of the suite."""

from typing import NamedTuple

import numpy as np

from botyard.envs.core.jit import kernel
from botyard.envs.core.records import Array, per_row, preset
from botyard.envs.core.rng import Rng, uniform
from botyard.scripted.baseline import Baseline, Behaviour
from botyard.scripted.swarm.reflexes import SILENT, write
from botyard.swarm import Motion

from .need import Need

STAND_TICKS = 101  # as long as a swarm's success needs


class Clock(NamedTuple):
    ticks: Array
    routine: Array  # ticks of driving between two stands, and the chance of turning in each


@kernel
def rewind(clock: Clock) -> None:
    clock.ticks[0] = 0


@kernel
def shuffle_and_stand(clock: Clock, obs: Array, action: Array, rng: Rng) -> None:
    clock.ticks[0] += 1
    if clock.ticks[0] % (clock.routine[0] + STAND_TICKS) >= clock.routine[0]:
        write(action, Motion.STOP, SILENT)
    else:
        write(action, Motion.LEFT_10 if uniform(rng) < clock.routine[1] else Motion.FORWARD, SILENT)


def swarm_routines():
    """All drive blindly, and then stand together."""

    def baseline(*routine):
        class Shuffle(Baseline):
            behaviour = Behaviour(rewind, shuffle_and_stand)

            def blueprint(self):
                return Clock(per_row(int, 1), preset(np.array(routine)))

        return Shuffle

    return [baseline(100, 0.0), baseline(20, 0.3), baseline(100, 0.5)]


NEEDS = [
    Need(env_id, "Messages", swarm_routines, lambda: ["scripted"], options={"message_loss": 1})
    for env_id in ("SwarmDecide-v0", "SwarmStreet-v1")
]
