"""Short cuts through the matches of the suite."""

import numpy as np

from botyard import rollerslam
from botyard.envs.rollerslam.actions.conversion import as_vectors, is_release
from botyard.envs.rollerslam.actions.orders import PUSH_X, PUSH_Y
from botyard.envs.rollerslam.config import MAX_TEAM_SIZE
from botyard.envs.rollerslam.generate import formation_place
from botyard.envs.rollerslam.state import Zone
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


class Reckoning(Alone):
    """Each player plays the whole team in its head, and so needs no sight of the others.

    Skating is exact, and the ball shows where a carrier is. All three imagine the same team, since
    they ignore even their own bodies.
    """

    def __init__(self, baseline, env_id):
        super().__init__(baseline, env_id)
        self.initial_state, self.size = self.line_up, self.world.config.team_size

    def line_up(self, seeds):
        field = complex(self.world.rules["field"])
        homes = np.array([formation_place(number, self.size) for number in range(self.size)])
        spots = (0.3 * homes.real - 0.4) * field.real + 0.6j * homes.imag * field.imag
        bodies = np.zeros((len(seeds), self.size, 3), complex)  # place, velocity and acceleration
        bodies[..., 0] = spots
        return bodies, self.baseline.initial_state(np.tile(np.arange(self.size), len(seeds)))

    def predict(self, obs, state=None, episode_start=None, deterministic=True):
        rules, size, (bodies, minds) = self.world.rules, self.size, state
        bodies[episode_start] = self.line_up([0])[0]
        numbers = np.rint(self.layout.unpack(obs)["number"] * MAX_TEAM_SIZE).astype(int)
        imagined, has_ball = self.imagine(obs, bodies)
        actions, minds = self.baseline.predict(imagined, minds, np.repeat(episode_start, size))
        orders = as_vectors(actions, imagined, rules).reshape(len(obs), size, -1)
        place, velocity, acceleration = np.moveaxis(bodies, -1, 0)
        push = (orders[..., PUSH_X] + 1j * orders[..., PUSH_Y]) * rules["acceleration"]
        np.copyto(acceleration, push, where=orders[..., rollerslam.Action.DASH] > 0)
        velocity += (acceleration - rules["drag"] * velocity) * rules["cycle_s"]
        keeps_ball = has_ball & ~is_release(actions[:, 0]).reshape(has_ball.shape)
        top_speed = rules["top_speed"] * np.where(keeps_ball, rules["carrier_speed"], 1)
        velocity /= np.maximum(abs(velocity) / top_speed, 1)
        place += velocity * rules["cycle_s"]
        rink = complex(rules["rink"])
        beyond = np.maximum(reach_of(place, rink), 1)
        place /= beyond
        outward = np.exp(1j * np.arctan2(place.imag / rink.imag**2, place.real / rink.real**2))
        velocity -= (beyond > 1) * np.maximum((velocity / outward).real, 0) * outward
        return actions.reshape(len(obs), size, -1)[np.arange(len(obs)), numbers], (bodies, minds)

    def imagine(self, obs, bodies):
        """Return each player's observation. Only the ball, the match and the opponents are real."""
        rules, imagined = self.world.rules, np.repeat(obs[:, None], self.size, axis=1)
        seen, place = self.layout.unpack(imagined), bodies[..., 0]
        ball, pace = np.moveaxis(seen["ball"][..., :4].astype(float).view(complex), -1, 0)
        ball, pace = ball * rules["unit_m"], pace * rules["ball_unit_speed"]
        gaps = abs(place - ball) + abs(bodies[..., 1] - pace)
        has_ball = (gaps == gaps.min(1, keepdims=True)) & (seen["carrying"][..., 0] > 0)
        bodies[has_ball, :2] = np.c_[ball[has_ball], pace[has_ball]]
        units = np.array([rules["unit_m"], rules["top_speed"], rules["acceleration"]])
        seen["body"][:] = np.dstack([(bodies / units).view(float), has_ball])
        seen["team"][:] = seen["body"][:, None]
        seen["number"][:] = np.arange(self.size) / MAX_TEAM_SIZE
        seen["word"][:] = seen["speaker"][:] = seen["to_speaker"][:] = 0
        seen["to_ball"][:] = seen["ball"][..., :2] - seen["body"][..., :2]
        seen["to_goal"][:] = np.array([rules["goal_x"] / units[0], 0]) - seen["body"][..., :2]
        to_goal = np.hypot(abs(place.real) - rules["goal_x"], place.imag)
        zones = [
            reach_of(place, rules["field"]) > 1,
            to_goal < rules["goal_area_m"],
            place.real < 0,
        ]
        zone = np.select(zones, [Zone.TRACK, Zone.GOAL_AREA, Zone.OWN_HALF], Zone.FAR_HALF)
        seen["zone"][:] = np.eye(len(Zone))[zone]
        return imagined.reshape(-1, obs.shape[1]), has_ball


def reach_of(place, ellipse):
    """1 on the ellipse, and less within it."""
    return np.hypot(place.real / ellipse.real, place.imag / ellipse.imag)


def unsighted(env_id, *policies):
    return [kind(policy, env_id) for kind in (Alone, Trusting) for policy in policies]


def unsighted_trios():
    return [*unsighted(TRIO, "team", "pretrained"), Reckoning("pretrained", TRIO)]


THING, SOLO = "Sight of team-mates", {"features": "solo"}
NEEDS = [
    Need(TRIO, THING, rink_routines, unsighted_trios, SOLO, episodes=100),
    Need(FULL, THING, rink_routines, lambda: unsighted(FULL, "team"), SOLO, episodes=30, trials=4),
]
