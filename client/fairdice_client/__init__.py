"""A client that takes a seat and checks everything that the house does. `fairdice_client.sync` has no `await`."""

from fairdice_protocol.backgammon.rules import BackgammonRules, preset
from fairdice_protocol.table.settings import DiceRules, Settings, Timing
from fairdice_protocol.verdict import Verdict

from .device import Device
from .entrance import create, join, match, resume, settings_of, take_over, watch
from .errors import (
    FairdiceError,
    GameOver,
    HouseCaught,
    HouseSilent,
    Refused,
    Unreachable,
    UntrustedHouse,
    WitnessError,
)
from .follower import Follower
from .result import Result
from .seat import Seat

__all__ = [
    "BackgammonRules",
    "Device",
    "DiceRules",
    "FairdiceError",
    "Follower",
    "GameOver",
    "HouseCaught",
    "HouseSilent",
    "Refused",
    "Result",
    "Seat",
    "Settings",
    "Timing",
    "Unreachable",
    "UntrustedHouse",
    "Verdict",
    "WitnessError",
    "create",
    "join",
    "match",
    "preset",
    "resume",
    "settings_of",
    "take_over",
    "watch",
]
