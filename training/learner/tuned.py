"""Each task's hyper-parameters, as far as they differ from the defaults.

Most tasks have a safe habit that is hard to leave, such as standing still. So the bonus for entropy
starts high, and the first lessons are ones in which daring pays.
"""

from typing import Any

Table = dict[str, Any]


def table(*bases: Table, **own: Any) -> Table:
    return {name: value for base in (*bases, own) for name, value in base.items()}


RECIPES: dict[str, Table] = {}
PPO = table(seats=1024, epochs=1, layers=(64, 64))
SHAPED = table(reward="shaped")

# The Wumpus world

CAVE = table(PPO, lens="cave", minibatch=4096, last_entropy=0.002, options=SHAPED)
BOLD = table(reward={"shaped": 1, "death": 0.5})  # half of death's cost is given back
RECIPES["NanoBot-v0"] = table(
    table(CAVE, steps=5_000_000, seats=512, rollout_steps=16, minibatch=1024, layers=(48, 48)),
    table(learning_rate=0.01, gamma=0.98, gae_lambda=0.8, entropy=0.08, last_entropy=0),
    curriculum=[table(BOLD, until=0.3)],
)
RECIPES["WumpusTextbook-v0"] = table(  # only a memory knows that the stinking wumpus is dead
    table(CAVE, steps=14_000_000, memory=32, gamma=0.995, entropy=0.02, options={}),
    curriculum=[
        table(BOLD, until=0.1, rules="simulator", traps=2, solvable=True),  # it cannot just leave
        table(BOLD, until=0.3, solvable=True),
        table(SHAPED, until=0.6),
    ],
)
RECIPES["Wumpus-v0"] = table(
    table(CAVE, steps=45_000_000, gamma=0.997, gae_lambda=0.85, entropy=0.03, temperature=0.5),
    curriculum=[
        table(BOLD, until=0.03, size=4, traps=1, wumpuses=1),
        table(BOLD, until=0.07, size=6, traps=1, wumpuses=2),
        table(BOLD, until=0.2),
    ],
)
RECIPES["WumpusArena-v0"] = table(
    CAVE, steps=30_000_000, gae_lambda=0.85, entropy=0.04, last_entropy=0.003, temperature=0.5
)
RECIPES["WumpusDeduce-v0"] = table(
    table(CAVE, lens="percepts", steps=24_000_000, memory=64, gamma=0.98),
    table(entropy=0.05, last_entropy=0.005, temperature=0.5),
    options={"reward": {"shaped": 1, "death": 0.9, "length": 0.001}},
    curriculum=[
        table(until=0.2, size=4, traps=1, wumpuses=1),
        table(until=0.4, size=6, traps=2, wumpuses=3),
        table(until=0.6, size=8, traps=4, wumpuses=6),
    ],
)
RECIPES["NanoBotDrive-v0"] = table(
    table(CAVE, lens="wheels", steps=12_000_000, memory=64, learning_rate=0.008, gamma=0.985),
    table(entropy=0.02, last_entropy=0.001, repeat=30),
    choices=((25, 70, 115), (23, 70, 117), (1,)),  # back, stand or ahead; it asks all the time
    options={"reward": {"shaped": 1, "death": 0.9, "off_board": 0.9}, "max_episode_steps": 9000},
)

# The swarm

SWARM = table(PPO, lens="infrared", temperature=0.5)
STOP, FORWARD, LEFT, RIGHT = 0, 1, 4, 5
SILENT = ((0,),) * 8  # the word and the seven channels
FIRST_WORD, SECOND_WORD = 10, 20  # what sending adds to a flat action
#: A robot that stands sends a beacon, and one that moves is silent.
BEACONS = table(SWARM, flat=True, choices=((STOP + FIRST_WORD, FORWARD, LEFT),), repeat=4)
STREET = table(BEACONS, learning_rate=0.008, gamma=0.98, gae_lambda=0.8, last_entropy=0.002)
RECIPES["SwarmWander-v0"] = table(
    table(SWARM, steps=10_000_000, seats=1000, minibatch=2000, learning_rate=0.008, gamma=0.98),
    table(entropy=0.005, last_entropy=0, choices=((FORWARD, LEFT, RIGHT), *SILENT), repeat=2),
)
RECIPES["SwarmAggregate-v0"] = table(
    table(SWARM, steps=4_000_000, layers=(32, 32), entropy=0.003, reward_scale=0.5, effort=0.001),
    table(choices=((STOP, FORWARD, LEFT), *SILENT), repeat=4, options={"max_episode_steps": 1500}),
)
RECIPES["SwarmStreet-v0"] = table(
    table(STREET, steps=80_000_000, minibatch=4096, layers=(48, 48), learning_rate=0.005),
    table(gamma=0.99, entropy=0.04, last_entropy=0.015),
    temperature=1.5,  # chance moves dissolve a street that has nowhere to grow
    options={"max_episode_steps": 4800, "end_on_success": False, "street_length": 7},
    curriculum=[table(until=0.1, width=800, height=600, max_episode_steps=2400)],
)
RECIPES["SwarmStreet-v1"] = table(
    table(STREET, steps=24_000_000, seats=1022, minibatch=2044, layers=(32, 32), entropy=0.02),
    table(reward_scale=0.5, temperature=1),
    options={"max_episode_steps": 2400, "reward": {"return": 1, "street_length": 0.3}},
    curriculum=[
        table(until=0.3, goal_cells=2, width=750, height=750),
        table(until=0.6, goal_cells=3),
    ],
)
RECIPES["SwarmDecide-v0"] = table(
    table(BEACONS, lens="sites", steps=62_000_000, seats=1022, minibatch=4088, layers=(48, 48)),
    table(memory=32, entropy=0.008, last_entropy=0, reward_scale=0.5, repeat=8, temperature=1),
    choices=((STOP + FIRST_WORD, STOP + SECOND_WORD, FORWARD, LEFT),),
    options={"reward": {"success": 4, "agreement": 2, "at_best": 1.5}},
)

# The maze


def searching(token: float, exit: float, step: float = 0) -> Table:
    """Pay for new ground and for tokens, and not the score, whose doubling at the end would hurry
    the robot home. A reward for each step keeps it searching until the clock is short."""
    weights = table(shaped=1, score=-0.01, tokens_found=token, exit_bonus=exit)
    return table(reward=table(weights, length=step) if step else weights)


MAZE = table(PPO, lens="maze", learning_rate=0.004, temperature=1)
RECIPES["MazeTiles-v0"] = table(
    table(MAZE, steps=14_000_000, seats=512, gae_lambda=0.85, entropy=0.05, last_entropy=0.01),
    options=table(searching(4, 0.3, 0.003), duration_s=300),
    curriculum=[table(searching(4, 0, 0.001), until=0.45)],
)
RECIPES["Maze-v0"] = table(
    table(MAZE, steps=32_000_000, minibatch=4096, gamma=0.996, gae_lambda=0.92),
    table(entropy=0.02, last_entropy=0.005, flat=True),
    choices=((0, 2, 4, 6, 8, *range(11, 19)),),  # ahead, two turns each way, and the commands
    options=table(searching(4, 0.3, 0.0012), duration_s=300),
    curriculum=[table(searching(2.5, 0.15), until=0.2), table(searching(4, 0, 0.0004), until=0.55)],
)
#: With no mask, a false report must cost something, so half of the score or all of it is kept.
HALF_SCORE = table(shaped=1, score=-0.005, tokens_found=2, exit_bonus=0, map_correctness=-0.5)
WHOLE_SCORE = table(HALF_SCORE, score=0, tokens_found=1.5, map_correctness=-1.5)
UNAIDED = table(
    table(MAZE, memory=64, gamma=0.985, entropy=0.04, last_entropy=0.005, temperature=0.5),
    choices=((0, 1, 2, *range(4, 12)),),  # all but waiting
)
RECIPES["MazeRaw-v0"] = table(
    table(UNAIDED, lens="raw", steps=14_000_000, seats=512, minibatch=4096, learning_rate=0.005),
    options={"reward": HALF_SCORE},
)
RECIPES["MazeCamera-v0"] = table(
    table(UNAIDED, lens="horizon", steps=8_400_000, seats=256, epochs=2),
    options={"reward": WHOLE_SCORE, "camera_height": 4},
    curriculum=[
        table(until=0.1, size=4, duration_s=40, reward=HALF_SCORE),
        table(until=0.4, reward=HALF_SCORE),
    ],
)

# Rollerslam

RINK = table(PPO, lens="rink", flat=True, last_entropy=0.001, options=SHAPED)
DASHES, AT_GOAL = tuple(range(1, 17)), (18, 20, 21)  # flat actions
RECIPES["RollerslamShoot-v0"] = table(
    table(RINK, steps=3_000_000, rollout_steps=16, layers=(48, 48), learning_rate=0.012),
    table(entropy=0.02, choices=((*DASHES, *AT_GOAL),), repeat=3),
)
RECIPES["RollerslamLap-v0"] = table(
    table(RINK, steps=8_000_000, seats=960, minibatch=1920, gae_lambda=0.95, reward_scale=0.3),
    table(choices=(DASHES,), repeat=2, temperature=0.5),
)
MATCH = table(
    table(RINK, seats=960, minibatch=7680, layers=(96, 96), critic_width=48, learning_rate=0.007),
    table(gamma=0.98, gae_lambda=0.8, entropy=0.015, last_entropy=0.0005, reward_scale=0.5),
    table(choices=(tuple(range(1, 26)),), repeat=4),  # it passes to its two nearest team-mates
    options=table(SHAPED, max_episode_steps=600),
)
SHOOTING, CHASE = table(game="shoot", max_episode_steps=200), table(opponents="chase")
RECIPES["Rollerslam3v3-v0"] = table(
    MATCH, steps=64_000_000, curriculum=[table(SHOOTING, until=0.03), table(CHASE, until=0.07)]
)
RECIPES["Rollerslam3v3-v1"] = table(
    MATCH, steps=32_000_000, curriculum=[table(SHOOTING, until=0.05), table(CHASE, until=0.12)]
)
#: One player of twenty hardly moves the reward, so nearly all is learnt in small teams.
THREE = table(team_size=3, scale=0.5, max_episode_steps=600)
RECIPES["Rollerslam-v0"] = table(
    table(MATCH, steps=50_000_000, options=table(SHAPED, max_episode_steps=1500)),
    curriculum=[
        table(THREE, SHOOTING, until=0.035),
        table(THREE, CHASE, until=0.08),
        table(THREE, until=0.72),
        table(until=0.96, team_size=4, red_size=7),
    ],
)
RECIPES["Rollerslam-v1"] = table(  # a seat that keeps its player can hold an action
    RECIPES["Rollerslam-v0"],
    steps=32_000_000,
    options=table(SHAPED, max_episode_steps=1500, control="fixed"),
)

#: For another observation than a recipe's: the first feature extractor that fits it, and the
#: changes that this calls for.
PICTURES = table(steps=400_000, seats=128, rollout_steps=16, minibatch=512, filters=(8, 16))
CAMERAS = table(
    table(PICTURES, imitate="scripted", imitation_share=1, temperature=0.5, curriculum=()),
    options=table(SHAPED, camera_width=32, camera_height=20),
)
BY_LENS: dict[str, Table] = {
    "pixels": PICTURES,
    "camera": CAMERAS,
    "horizon": table(RECIPES["MazeCamera-v0"], flat=False, choices=None, curriculum=()),
    "maze": {},
    "raw": table(memory=64),
    "cave": {},
    "percepts": table(memory=64),
}
