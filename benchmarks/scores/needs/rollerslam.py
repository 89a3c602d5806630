"""Short cuts through the matches of the suite."""

import numpy as np

from botyard import rollerslam
from botyard.envs.rollerslam.config import MAX_TEAM_SIZE
from botyard.envs.rollerslam.generate import formation_place
from botyard.make import make_world
from botyard.scripted.rollerslam.memory import tactics_for

from .need import Need, Robbed, Routine

TRIO, FULL = "RollerslamTrio-v0", "Rollerslam-v1"
FAR_AWAY = (-1, -1, 0, 0, 0, 0, 0)  # a player's row, outside the rink


def rink_routines():
    act, aim, action = rollerslam.Action, rollerslam.Aim, rollerslam.action
    chase, advance, kick = action(act.DASH), action(act.DASH, aim.GOAL), action(act.KICK, aim.GOAL)
    throw = action(act.THROW, aim.TARGET, target=1)
    return [
        Routine([chase] * chases + [advance] * advances + [release])
        for chases, advances, release in ((1, 0, kick), (7, 0, kick), (15, 4, kick), (15, 4, throw))
    ]


class Alone(Robbed):
    """It is shown the ball and the opponents, but no team-mate, and hears nobody."""

    def __init__(self, baseline, env_id):
        super().__init__(baseline, env_id)
        self.world = make_world(env_id)
        self.layout = self.world.observation_layout()

    def predict(self, obs, state=None, episode_start=None, deterministic=True):
        obs = obs.copy()
        seen = self.layout.unpack(obs)
        seen["word"][:] = seen["speaker"][:] = seen["to_speaker"][:] = 0
        self.imagine_team(seen)
        numbers = np.rint(seen["number"] * MAX_TEAM_SIZE).astype(int)
        seen["team"][np.arange(len(obs)), numbers] = seen["body"]
        return self.baseline.predict(obs, state, episode_start)

    def imagine_team(self, seen):
        seen["team"][:] = FAR_AWAY


class Trusting(Alone):
    """It supposes that its team-mates stand in formation, and passes to them on trust.

    A pass aims itself at its real target, so this is the most that the actions give away.
    """

    def __init__(self, baseline, env_id):
        super().__init__(baseline, env_id)
        rules, size = self.world.rules, self.world.config.team_size
        tactics, field = tactics_for(rules), complex(rules["field"] / rules["unit_m"])
        places = np.array([formation_place(number, size) for number in range(size)])
        along = (tactics["depth"] * places.real + tactics["lean"]) * field.real
        self.places = np.c_[along, tactics["width"] * places.imag * field.imag]

    def imagine_team(self, seen):
        seen["team"][:] = 0
        seen["team"][..., :2] = self.places + seen["ball"][:, None, :2] * (0.55, 0.3)


def unsighted(env_id, *policies):
    return lambda: [kind(policy, env_id) for kind in (Alone, Trusting) for policy in policies]


THING, SOLO = "Sight of team-mates", {"features": "solo"}
NEEDS = [
    Need(TRIO, THING, rink_routines, unsighted(TRIO, "team", "pretrained"), SOLO, episodes=100),
    Need(FULL, THING, rink_routines, unsighted(FULL, "team"), SOLO, episodes=30, trials=4),
]
