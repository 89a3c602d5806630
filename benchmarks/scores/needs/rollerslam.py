"""Short cuts through the matches of the suite."""

import numpy as np

from botyard import rollerslam
from botyard.envs.rollerslam.config import MAX_TEAM_SIZE

from .need import Need, Robbed, Routine

FAR_AWAY = (-1, -1, 0, 0, 0, 0, 0)  # a player's row, outside the rink


def rink_routines():
    act, aim, action = rollerslam.Action, rollerslam.Aim, rollerslam.action
    chase, advance, kick = action(act.DASH), action(act.DASH, aim.GOAL), action(act.KICK, aim.GOAL)
    return [
        Routine([chase] * chases + [advance] * advances + [kick])
        for chases, advances in ((1, 0), (7, 0), (15, 4))
    ]


class Alone(Robbed):
    """It is shown a rink with nobody else on it."""

    def predict(self, obs, state=None, episode_start=None, deterministic=True):
        obs = obs.copy()
        seen = self.baseline.layout.unpack(obs)
        seen["team"][:] = seen["opponents"][:] = FAR_AWAY
        numbers = np.rint(seen["number"] * MAX_TEAM_SIZE).astype(int)
        seen["team"][np.arange(len(obs)), numbers] = seen["body"]
        return self.baseline.predict(obs, state, episode_start)


NEEDS = [
    Need(
        "Rollerslam3v3-v1",
        "Sight of the other players",
        rink_routines,
        lambda: [Alone("team", "Rollerslam3v3-v1")],
        trials=40,
    ),
    Need(
        "Rollerslam-v1",
        "Sight of the other players",
        rink_routines,
        lambda: [Alone("team", "Rollerslam-v1")],
        episodes=30,
        trials=6,
    ),
]
