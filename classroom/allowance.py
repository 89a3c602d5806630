"""A submission's time: how long each episode may take, and when it has had enough."""

from dataclasses import dataclass

#: After this many hangs and crashes, or when they have taken this many time limits, play ends.
MOST_MISHAPS, MOST_LIMITS_LOST = 25, 3
#: Once an episode has hung, another may take this many times the longest that was finished.
PATIENCE = 10
LEAST_PATIENCE_S = 1.0


@dataclass
class Allowance:
    """The time limit is for loading, and for the episodes that end. A hang is counted apart."""

    limit_s: float
    episodes: int
    used_s: float = 0
    longest_s: float = 0
    lost_s: float = 0
    mishaps: int = 0
    has_hung: bool = False

    def next_episode_s(self) -> float:
        """The first hang gets all the time that is left, since it may only be slow."""
        left_s = max(self.limit_s - self.used_s, 0.001)
        patience_s = max(PATIENCE * self.longest_s, self.limit_s / self.episodes, LEAST_PATIENCE_S)
        return min(left_s, patience_s) if self.has_hung else left_s

    def charge_loading(self, seconds: float) -> None:
        """Loading again, after a hang or a crash, is free."""
        self.used_s += 0 if self.mishaps else seconds

    def charge_episode(self, seconds: float) -> None:
        self.used_s += seconds
        self.longest_s = max(self.longest_s, seconds)

    def charge_mishap(self, seconds: float, is_hang: bool) -> None:
        self.lost_s += seconds
        self.mishaps += 1
        self.has_hung |= is_hang

    @property
    def is_spent(self) -> bool:
        """With too little left for a usual episode, the submission is slow, and has not hung."""
        is_slow = self.has_hung and self.limit_s - self.used_s < 2 * self.longest_s
        is_hopeless = self.mishaps >= MOST_MISHAPS or self.lost_s > MOST_LIMITS_LOST * self.limit_s
        return is_slow or is_hopeless
