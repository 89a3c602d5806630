"""How each task is trained."""

from dataclasses import dataclass, field, replace
from typing import Any

from ...envs.core.engine.actions import bounds
from ...envs.core.options import Config, option
from ...envs.core.world import World
from ...policies.features import extractor_type
from ...policies.network import PolicyConfig
from ...registry import short_id


@dataclass(frozen=True)
class Recipe(Config):
    """Settings for SB3's PPO, and for what comes before it. A step is one seat's decision."""

    steps: int = option(2_000_000, "In all, imitation included.", 1)
    seats: int = option(512, "Seats stepped together. An env with several fills several.", 1)
    rollout_steps: int = option(32, "Of each seat, between updates.", 2)
    minibatch: int = option(2048, "Samples behind each gradient.", 2)
    epochs: int = option(2, "Passes over each rollout.", 1)
    learning_rate: float = option(6e-3, "At the start; it falls to nearly nothing.", 0)
    gamma: float = option(0.99, "The discount.", 0, 1)
    gae_lambda: float = option(0.9, "How far advantages look past the critic.", 0, 1)
    entropy: float = option(0.01, "The weight of the entropy bonus.", 0)
    reward_scale: float = option(1.0, "Brings returns to about 1.", 0)
    effort: float = option(0.0, "What each action but the idle one costs the learner.", 0)
    layers: tuple[int, ...] = option((96, 64), "Widths, shared by actor and critic.", 1)
    filters: tuple[int, ...] = option((), "Channels of the convolutions over pictures.", 1)
    imitate: str | None = option(None, "The policy that it copies before PPO begins.")
    imitation_share: float = option(0.25, "Of the steps, if it imitates.", 0, 1)
    imitation_rate: float = option(6e-3, "The learning rate at the start of imitation.", 0)
    self_play: bool = option(False, "Also play both sides against its earlier selves.")
    #: Env options for training, under the user's own.
    options: dict[str, Any] = field(default_factory=dict)


SHAPED = {"reward": "shaped"}

CAVE = Recipe(steps=1_400_000, rollout_steps=16, entropy=0.025, options=SHAPED)
BIG_CAVE = Recipe(
    steps=7_000_000,
    learning_rate=3e-3,
    gamma=0.995,
    entropy=0.003,
    layers=(128, 96),
    imitate="scripted",
    options=SHAPED,
)

SWARM = Recipe(steps=3_000_000, entropy=0.003, layers=(64, 64))
STOP, FORWARD, LEFT, RIGHT = 0, 1, 4, 5
SILENT = ((0,),) * 8  # the word and the seven channels
BEACON = ((0, 1), *((1,),) * 6, (0,))  # silence or one word, all round

MATCH = Recipe(
    steps=10_000_000,
    seats=1024,
    learning_rate=2e-3,
    gae_lambda=0.95,
    entropy=0.002,
    reward_scale=0.5,
    layers=(128, 128),
    imitate="scripted",
    imitation_share=0.5,
    options=SHAPED,
)
DASH, THROW, KICK = 1, 2, 3
COMPASS, AT_GOAL, AT_TARGET = tuple(range(16)), 17, 18
HARDEST, NO_TARGET = (7,), (0,)
PLAYS = ((DASH, THROW, KICK), (*COMPASS, AT_GOAL, AT_TARGET), tuple(range(8)))

MAZE = Recipe(
    steps=2_000_000,
    seats=256,
    epochs=3,
    learning_rate=2e-3,
    gamma=0.997,
    entropy=0.003,
    layers=(192, 128),
    imitate="scripted",
    imitation_share=0.4,
    options=SHAPED,
)
#: For either maze with observation="camera".
CAMERAS = (
    replace(
        MAZE,
        steps=400_000,
        seats=128,
        layers=(128, 96),
        filters=(8, 16),
        imitation_share=1,
        options=SHAPED | {"camera_width": 32, "camera_height": 20},
    ),
    PolicyConfig("camera", temperature=0.5),
)

RECIPES: dict[str, tuple[Recipe, PolicyConfig]] = {
    "NanoBot-v0": (CAVE, PolicyConfig("cave")),
    "WumpusTextbook-v0": (  # from scratch, it learns to leave at once
        replace(BIG_CAVE, steps=4_000_000, layers=(96, 64), options={}),
        PolicyConfig("cave"),
    ),
    "Wumpus-v0": (
        replace(BIG_CAVE, steps=4_000_000, entropy=0.01, imitation_share=0.5),
        PolicyConfig("cave", temperature=0.5),
    ),
    "WumpusArena-v0": (
        replace(BIG_CAVE, learning_rate=5e-3, imitation_share=0.15),
        PolicyConfig("cave", temperature=0.5),
    ),
    "WumpusDeduce-v0": (replace(CAVE, gamma=0.995), PolicyConfig()),
    "NanoBotDrive-v0": (  # each motor goes back, stands or goes ahead, and it asks all the time
        Recipe(steps=3_000_000, gamma=0.995, options=SHAPED),
        PolicyConfig("plain", ((25, 70, 115), (23, 70, 117), (1,)), repeat=20),
    ),
    "SwarmWander-v0": (
        replace(SWARM, gamma=0.98),
        PolicyConfig("infrared", ((FORWARD, LEFT, RIGHT), *SILENT), repeat=2, temperature=0.5),
    ),
    "SwarmAggregate-v0": (
        replace(SWARM, reward_scale=0.5, effort=0.001, options={"max_episode_steps": 1500}),
        PolicyConfig("infrared", ((STOP, FORWARD, LEFT), *SILENT), repeat=4, temperature=1),
    ),
    "SwarmStreet-v0": (
        replace(
            SWARM,
            steps=3_000_000,
            learning_rate=1e-2,
            gamma=0.98,
            gae_lambda=0.8,
            entropy=0.001,
            options={"max_episode_steps": 1200, "end_on_success": False},
        ),
        PolicyConfig("infrared", ((STOP, FORWARD, LEFT), *BEACON), repeat=4, temperature=1),
    ),
    "MazeTiles-v0": (replace(MAZE, epochs=4), PolicyConfig("maze", temperature=0.5)),
    "Maze-v0": (replace(MAZE, imitation_share=1), PolicyConfig("maze", temperature=0.5)),
    "MazeRaw-v0": (replace(MAZE, gamma=0.99, imitation_share=0.1), PolicyConfig(temperature=1)),
    "MazeCamera-v0": (replace(CAMERAS[0], options=SHAPED), PolicyConfig("images", temperature=1)),
    "RollerslamShoot-v0": (
        Recipe(
            steps=1_000_000,
            rollout_steps=16,
            epochs=4,
            learning_rate=8e-3,
            gamma=0.995,
            entropy=0.005,
            options=SHAPED,
        ),
        PolicyConfig(
            "rink", ((DASH, THROW, KICK), (*COMPASS, AT_GOAL), HARDEST, NO_TARGET), repeat=3
        ),
    ),
    "RollerslamLap-v0": (
        Recipe(
            steps=3_000_000,
            epochs=3,
            learning_rate=5e-3,
            gae_lambda=0.95,
            entropy=0.003,
            reward_scale=0.3,
            imitate="scripted",
            imitation_share=0.15,
            options=SHAPED,
        ),
        PolicyConfig("rink", ((DASH,), COMPASS, HARDEST, NO_TARGET), temperature=1),
    ),
    "Rollerslam3v3-v0": (MATCH, PolicyConfig("rink", (*PLAYS, (0, 1, 2)))),
    "Rollerslam-v0": (
        replace(MATCH, steps=4_000_000, imitation_share=1, options=SHAPED | {"duration_s": 100}),
        PolicyConfig("rink", (*PLAYS, (0, 1, 2, 3))),
    ),
}
RECIPES["SwarmStreet-v1"] = RECIPES["SwarmStreet-v0"]
RECIPES["SwarmDecide-v0"] = (
    SWARM,
    PolicyConfig(
        "infrared", ((STOP, FORWARD, LEFT), tuple(range(17)), *BEACON[1:]), repeat=4, temperature=1
    ),
)
RECIPES["Rollerslam-v1"] = RECIPES["Rollerslam-v0"]
RECIPES["Rollerslam3v3-v1"] = RECIPES["Rollerslam3v3-v0"]


def recipe_for(world: World[Any]) -> tuple[Recipe, PolicyConfig]:
    """Return the task's recipe, less what does not fit the user's forms and sizes."""
    recipe, policy_config = RECIPES.get(short_id(world.task_id), (Recipe(), PolicyConfig()))
    if extractor_type("camera").fits(world):
        return CAMERAS
    if extractor_type("images").fits(world):
        return RECIPES["MazeCamera-v0"]
    if not extractor_type(policy_config.lens).fits(world):
        policy_config = replace(policy_config, lens="plain")
    space = world.action_form_in_use().space
    if policy_config.choices is None or space.dtype.kind == "f" or world.config.is_flat:
        return recipe, replace(policy_config, choices=None)
    highest = bounds(space)[1]
    kept = (
        tuple(v for v in part if v <= high) for part, high in zip(policy_config.choices, highest)
    )
    return recipe, replace(policy_config, choices=tuple(kept))
