"""Short cuts through the matches of the suite."""

import numpy as np

from botyard import rollerslam
from botyard.envs.rollerslam.actions.conversion import as_vectors, is_release
from botyard.envs.rollerslam.actions.orders import AIM, DIRECTIONS, PUSH_X, PUSH_Y, STRONGEST
from botyard.envs.rollerslam.config import MAX_TEAM_SIZE
from botyard.envs.rollerslam.generate import formation_place
from botyard.envs.rollerslam.geometry.rink import GOAL_WIDTH_M
from botyard.envs.rollerslam.observe.full import HAS_BALL
from botyard.envs.rollerslam.state import Zone
from botyard.make import make_world
from botyard.scripted.rollerslam.memory import tactics_for

from .need import Need, Robbed, Routine

TRIO, FULL = "RollerslamTrio-v0", "RollerslamTeam-v0"
FAR_AWAY = (-1, -1, 0, 0, 0, 0, 0)  # a player's row, outside the rink
STRAY_M, NEAR_M = 5, 10  # so far from its ghost a player skates back, unless the ball is so near


def rink_routines():
    act, aim, action = rollerslam.Action, rollerslam.Aim, rollerslam.action
    chase, advance, kick = action(act.DASH), action(act.DASH, aim.GOAL), action(act.KICK, aim.GOAL)
    throw = action(act.THROW, aim.TARGET, target=1)
    return [
        Routine([chase] * chases + [advance] * advances + [release])
        for chases, advances, release in ((1, 0, kick), (7, 0, kick), (15, 4, kick), (15, 4, throw))
    ]


def numbers_of(seen):
    return np.rint(seen["number"] * MAX_TEAM_SIZE).astype(int)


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
        seen["team"][np.arange(len(obs)), numbers_of(seen)] = seen["body"]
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
        seen["team"][..., :2] = np.clip(
            self.places + seen["ball"][:, None, :2] * (0.55, 0.3), -1, 1
        )


class Reckoning(Alone):
    """Each player plays the whole team in its head, and takes those ghosts for its team-mates.

    Skating is exact but for falls, and the ball shows where a carrier is. All imagine the same
    ghosts, since those ignore even the player's own body. Who strays from its ghost skates back.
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
        minds = self.baseline.initial_state(np.tile(np.arange(self.size), len(seeds)))
        return bodies, minds, self.baseline.initial_state(seeds)

    def predict(self, obs, state=None, episode_start=None, deterministic=True):
        bodies, minds, own_mind = state
        bodies[episode_start] = self.line_up([0])[0]
        imagined, has_ball = self.imagine(obs, bodies)
        self.ghosts = self.layout.unpack(imagined[:: self.size])["team"]
        actions, own_mind = super().predict(obs, own_mind, episode_start)
        self.skate_back(self.layout.unpack(obs), actions)
        moves, minds = self.baseline.predict(imagined, minds, np.repeat(episode_start, self.size))
        self.move_ghosts(bodies, has_ball, moves, imagined)
        return actions, (bodies, minds, own_mind)

    def imagine_team(self, seen):
        seen["team"][:] = self.ghosts
        seen["team"][seen["body"][:, HAS_BALL] > 0, :, HAS_BALL] = 0

    def skate_back(self, seen, actions):
        rules, ghost = self.world.rules, self.ghosts[np.arange(len(actions)), numbers_of(seen)]
        gap, lag = (ghost - seen["body"])[:, :4].astype(float).view(complex).T
        gap, lag = gap * rules["unit_m"], lag * rules["top_speed"]
        is_astray = abs(gap) > STRAY_M
        is_astray &= np.hypot(*seen["to_ball"].T) * rules["unit_m"] > NEAR_M
        dash(actions, is_astray, gap + lag)

    def move_ghosts(self, bodies, has_ball, moves, imagined):
        rules = self.world.rules
        orders = as_vectors(moves, imagined, rules).reshape(*has_ball.shape, -1)
        place, velocity, acceleration = np.moveaxis(bodies, -1, 0)
        push = (orders[..., PUSH_X] + 1j * orders[..., PUSH_Y]) * rules["acceleration"]
        np.copyto(acceleration, push, where=orders[..., rollerslam.Action.DASH] > 0)
        velocity += (acceleration - rules["drag"] * velocity) * rules["cycle_s"]
        keeps_ball = has_ball & ~is_release(moves[:, 0]).reshape(has_ball.shape)
        top_speed = rules["top_speed"] * np.where(keeps_ball, rules["carrier_speed"], 1)
        velocity /= np.maximum(abs(velocity) / top_speed, 1)
        place += velocity * rules["cycle_s"]
        rink = complex(rules["rink"])
        beyond = np.maximum(reach_of(place, rink), 1)
        place /= beyond
        outward = np.exp(1j * np.arctan2(place.imag / rink.imag**2, place.real / rink.real**2))
        velocity -= (beyond > 1) * np.maximum((velocity / outward).real, 0) * outward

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


class Wall(Robbed):
    """It plays for a draw: some fill their own goal, each at its own post, and the rest chase."""

    def __init__(self, keepers, env_id):
        super().__init__("reflex", env_id)
        self.keepers, self.world = keepers, make_world(env_id)
        self.layout = self.world.observation_layout()

    def predict(self, obs, state=None, episode_start=None, deterministic=True):
        actions, state = self.baseline.predict(obs, state, episode_start)
        rules, seen = self.world.rules, self.layout.unpack(obs)
        rank = self.world.config.team_size - 1 - numbers_of(seen)
        post = -rules["goal_x"] + 1j * GOAL_WIDTH_M * ((rank + 0.5) / self.keepers - 0.5)
        place, velocity = seen["body"][:, :4].astype(float).view(complex).T
        push = post - place * rules["unit_m"] - velocity * rules["top_speed"]
        is_keeper = (rank < self.keepers) & (seen["body"][:, HAS_BALL] == 0)
        dash(actions, is_keeper, push)
        return actions, state


def dash(actions, rows, push):
    """Make some rows dash at full strength."""
    aims = np.rint(np.angle(push) / (2 * np.pi) * DIRECTIONS) % DIRECTIONS
    actions[rows] = rollerslam.Action.DASH, 0, STRONGEST, 0
    actions[rows, AIM] = aims[rows]


def reach_of(place, ellipse):
    """1 on the ellipse, and less within it."""
    return np.hypot(place.real / ellipse.real, place.imag / ellipse.imag)


def unsighted(env_id, walls):
    kinds = Alone, Trusting, Reckoning
    robbed = [kind(policy, env_id) for kind in kinds for policy in ("team", "pretrained")]
    return robbed + [Wall(keepers, env_id) for keepers in walls]


THING, SOLO = "Sight or hearing of team-mates", {"features": "solo"}
NEEDS = [
    Need(TRIO, THING, rink_routines, lambda: unsighted(TRIO, [1, 2]), SOLO, episodes=100),
    Need(
        FULL, THING, rink_routines, lambda: unsighted(FULL, [4, 15]), SOLO, episodes=100, trials=10
    ),
]
