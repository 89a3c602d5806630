"""The real time that a game would have taken in Erebus, which plays no faster than life."""

from time import perf_counter

#: Webots evens out its pace over several steps, so it makes up a delay of about this much.
CATCH_UP_S = 0.25


class RealClock:
    """A step takes its own length, or the controller's computing time if that is longer."""

    def __init__(self) -> None:
        #: The time that the controller has cost the game for good.
        self.lost_s = 0.0
        self._behind_s = self._played_s = 0.0
        self._started = self._resumed = perf_counter()
        self._is_excused = True

    def start(self) -> None:
        now = perf_counter()
        if self._is_excused:  # or the controller's clocks would jump back by that time
            self._started += now - self._resumed
        self._resumed, self._is_excused = now, False

    def excuse(self) -> None:
        """Do not charge for the time until the next step."""
        self._is_excused = True

    def charge(self, step_s: float) -> None:
        """The controller has asked for a step of this length."""
        computing_s = 0.0 if self._is_excused else perf_counter() - self._resumed
        self._played_s += step_s
        self._behind_s += computing_s - step_s
        if self._behind_s < 0:
            self._behind_s = 0.0
        elif self._behind_s > CATCH_UP_S:
            self.lost_s += self._behind_s - CATCH_UP_S
            self._behind_s = CATCH_UP_S

    def resume(self) -> float:
        """Give the controller its turn. Return how far this clock is ahead of the machine's."""
        self.start()
        return self._played_s + self.lost_s + self._behind_s - (self._resumed - self._started)
