"""The opening messages that lead to a new table."""

from ..backgammon.levels import DEFAULT_LEVEL, Level
from ..log.requests import Claim, Creation, Player
from ..log.wire import Hex32
from .settings import Settings


class Create(Creation, frozen=True, kw_only=True):
    """Opens a table and takes seat 0. With `computer`, the house passes the invitation to its own bot,
    which plays at `level`.

    With `whenPresent`, a guest is seated only while this seat is connected, and waits until then.
    """

    settings: Settings
    computer: bool = False
    when_present: bool = False
    level: Level = DEFAULT_LEVEL


class Match(Claim, frozen=True, kw_only=True):
    """Waits for anyone with equal settings."""

    player: Player
    settings: Settings


class Rematch(Claim, frozen=True, kw_only=True):
    """Waits for the other seat of a closed table. `previous` is the token that held this seat there."""

    previous: Hex32
