"""`botyard play`."""

from .arguments import EnvId, Settings, parse_settings
from .live import AnySeed, chosen_seed, report


def run(env_id: EnvId, seed: AnySeed = None, settings: Settings = None) -> None:
    """Play one seat with the keyboard. The window shows the keys."""
    from ..bridges.keyboard.session import play

    play(env_id, parse_settings(settings), chosen_seed(seed), report)
