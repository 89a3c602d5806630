"""What differs between the seasons of Erebus. Each is a row of data."""

from dataclasses import dataclass, replace

from ...errors import BotyardError, brief

#: The colours of a cognitive target's rings. They count from -2 (black) to 2 (blue).
RING_COLOURS = "KRYGB"
RINGS = 5
#: The hazards, by the sum of a target's rings.
HAZARDS = "FPCO"
#: The rings of a hazard whose stage gives it none.
USUAL_RINGS = {"F": "KRYGB", "P": "BRGKG", "C": "GBRYY", "O": "YBRGG"}


@dataclass(frozen=True)
class Season:
    """The rules of one season.

    Args:
        year: Its number, as in "Erebus 26".
        victims: What victims look like: "letters", "greek" or "faces".
        fake_types: What a world file calls the fakes of H, S and U.
        has_targets: Whether hazards are cognitive targets, and generated mazes have fakes.
        smooths_textures: Whether cameras see the tokens' pictures filtered.
        reach_m: How near a token the robot and its report must be.
        swamp_clock: How many times as fast the clock runs in a swamp, at the first entry.
        swamp_clock_most: The most that this rises to, by one at each entry.
        map_factor: The share of the score that a perfect map adds.
        maps_obstacles: Whether the answer matrix marks obstacles.
        battery_drain: The percentage that two wheels at top speed use in a second; 0 with none.
        swamp_drain: How many times as fast the battery drains in a swamp.
        gps_noise_m: The standard deviation of each axis of a GPS reading.
    """

    year: int
    victims: str = "letters"
    fake_types: tuple[str, ...] = ("phi", "psi", "omega")
    has_targets: bool = False
    smooths_textures: bool = True
    reach_m: float = 0.09
    swamp_clock: int = 5
    swamp_clock_most: int = 5
    map_factor: float = 1.0
    maps_obstacles: bool = False
    battery_drain: float = 0.0
    swamp_drain: float = 1.0
    gps_noise_m: float = 0.0

    @property
    def has_battery(self) -> bool:
        """Whether the robot has a battery, and mazes have contact tiles to replace it on."""
        return self.battery_drain > 0


EREBUS_25 = Season(25)
EREBUS_26 = Season(
    26,
    victims="greek",
    has_targets=True,
    smooths_textures=False,
    swamp_clock_most=10,
    map_factor=1.2,
    maps_obstacles=True,
    gps_noise_m=0.0025,
)
EREBUS_27 = replace(
    EREBUS_26,
    year=27,
    victims="faces",
    fake_types=("psi", "phi", "omega"),
    reach_m=0.06,
    swamp_clock=1,
    swamp_clock_most=1,
    battery_drain=1.25,
    swamp_drain=5.0,
)
SEASONS = {season.year: season for season in (EREBUS_25, EREBUS_26, EREBUS_27)}


def are_rings(text: object) -> bool:
    return isinstance(text, str) and len(text) == RINGS and set(text) <= set(RING_COLOURS)


def hazard_of(rings: str) -> str:
    """The hazard that a target's rings add up to, or "" if it is a fake."""
    if not are_rings(rings):
        raise BotyardError(f"rings must be {RINGS} letters of {RING_COLOURS}, not {brief(rings)}")
    total = sum(RING_COLOURS.index(ring) - 2 for ring in rings)
    return HAZARDS[total] if 0 <= total < len(HAZARDS) else ""
