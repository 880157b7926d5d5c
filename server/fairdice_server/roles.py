"""What a connection may do at a table or in a scene."""

from enum import Enum, auto
from typing import NamedTuple


class Seat(NamedTuple):
    number: int
    earlier_holders: int = 0  # How many tokens held this seat before it was taken over by this one.


class Unseated(Enum):
    SPECTATOR = auto()
    HOST = auto()  # A site's back end, which rolls for the players.


SPECTATOR, HOST = Unseated

type Role = Seat | Unseated
