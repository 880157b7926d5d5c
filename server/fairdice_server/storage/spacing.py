"""How long to leave between commits. A commit costs as much as fifteen rolls, so it pays for tables to share one."""

from math import exp

from .base import Batch

_SECONDS_PER_TABLE = 22.5e-6  # With few tables at play, there is nobody to wait for.
_ENOUGH_TABLES = 200
_AT_PLAY_SECONDS = 0.5
_RATE_SECONDS = 0.02


class Spacing:
    def __init__(self) -> None:
        self._at_play, self._were_at_play, self._counted_at = set[str](), 0, 0.0
        self._rate, self._rate_at = 0.0, 0.0  # Appends a second, as a moving average.

    def after(self, batch: Batch, now: float) -> float:
        """The seconds from that batch's start to the next one's."""
        if now > self._counted_at + _AT_PLAY_SECONDS:
            self._at_play, self._were_at_play, self._counted_at = set(), len(self._at_play), now
        if len(self._at_play) < _ENOUGH_TABLES:
            self._at_play.update([table_id for table_id, _, _ in batch.appends])
        self._rate = self._rate * exp((self._rate_at - now) / _RATE_SECONDS) + len(batch.appends) / _RATE_SECONDS
        self._rate_at = now
        return min(_longest_wait(self._rate), _SECONDS_PER_TABLE * max(len(self._at_play), self._were_at_play))


def _longest_wait(rate: float) -> float:
    if rate < 1000:  # Hardly a roll would come meanwhile.
        return 0
    return 0.003 if rate < 15_000 else 0.0045  # Near saturation, the CPU is worth more than the time.
