"""Each seat's time, worked out from the log's timestamps alone, so that anyone can check a timeout."""

from .settings import Timing


class Clock:
    __slots__ = ("_delay", "_turn", "left", "now", "reserve")

    def __init__(self, timing: Timing, now: int) -> None:
        self.now = now
        self.reserve = [timing.reserve_ms] * 2
        self.left = [timing.reserve_ms + timing.delay_ms] * 2  # The reserve, plus what remains of this turn's delay.
        self._delay = timing.delay_ms
        self._turn = 0

    def advance(self, seats: tuple[int, ...], now: int, turn: int) -> None:
        """Charges the time up to `now` to the seats that were awaited. A new `turn` renews both delays."""
        left, reserve, spent, self.now = self.left, self.reserve, now - self.now, now
        for seat in seats:
            left[seat] = remaining = left[seat] - spent
            if remaining < reserve[seat]:
                reserve[seat] = max(remaining, 0)
        if turn != self._turn:
            self._turn = turn
            left[0] = reserve[0] + self._delay
            left[1] = reserve[1] + self._delay

    def renew(self, seat: int) -> None:
        self.left[seat] = self.reserve[seat] + self._delay

    def deadline(self, seats: tuple[int, ...]) -> int:
        """While both are awaited, neither is to blame for running out a moment sooner."""
        return self.now + max(self.left[seats[0]], self.left[seats[-1]])
