"""A client that takes a seat and checks everything that the house does. `fairdice_client.sync` has no `await`."""

from fairdice_protocol.backgammon.rules import BackgammonRules, preset
from fairdice_protocol.scene.settings import SceneSettings
from fairdice_protocol.table.settings import DiceRules, PluginRules, Settings, Timing
from fairdice_protocol.tabletop.narration.claims import Check, Claims, Turn, Wound
from fairdice_protocol.tabletop.rounds.making import SealedRound
from fairdice_protocol.tabletop.rounds.sheets import Attack, Foe, Hero, Sheets, Spell
from fairdice_protocol.verdict import Verdict

from .device import Device
from .errors import (
    ClientTooOld,
    FairdiceError,
    GameOver,
    HouseCaught,
    HouseSilent,
    Refused,
    Unreachable,
    UntrustedHouse,
    WitnessError,
)
from .house_clock import TimeLeft
from .joining import create, enter, host, join, match, resume, settings_of, spectate, take_over, watch
from .result import Result
from .scenes.joining import enter_scene, found_scene, join_scene, resume_scene, watch_scene
from .scenes.member import Member
from .scenes.result import SceneResult
from .seat import Seat
from .spectator import Host, Spectator

__all__ = [
    "Attack",
    "BackgammonRules",
    "Check",
    "Claims",
    "ClientTooOld",
    "Device",
    "DiceRules",
    "FairdiceError",
    "Foe",
    "GameOver",
    "Hero",
    "Host",
    "HouseCaught",
    "HouseSilent",
    "Member",
    "PluginRules",
    "Refused",
    "Result",
    "SceneResult",
    "SceneSettings",
    "SealedRound",
    "Seat",
    "Settings",
    "Sheets",
    "Spectator",
    "Spell",
    "TimeLeft",
    "Timing",
    "Turn",
    "Unreachable",
    "UntrustedHouse",
    "Verdict",
    "WitnessError",
    "Wound",
    "create",
    "enter",
    "enter_scene",
    "found_scene",
    "host",
    "join",
    "join_scene",
    "match",
    "preset",
    "resume",
    "resume_scene",
    "settings_of",
    "spectate",
    "take_over",
    "watch",
    "watch_scene",
]
