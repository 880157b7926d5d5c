"""Who is in a scene, and under what name."""

import re
from unicodedata import normalize

from msgspec.structs import replace

from ..log.errors import Code, RuleError
from . import events

MASTER = 0
MAX_PLAYERS = 24

_LOOKALIKES = str.maketrans("i1|0", "lllo")


class Roster:
    def __init__(self) -> None:
        self.members: list[events.Entered] = []  # By seat, each under its present name. Removed ones stay.
        self.removed: set[int] = set()
        self.admits = True  # Whether the invitation seats anyone.

    def enter(self, event: events.Entered) -> None:
        if not self.admits:
            raise RuleError(Code.NOT_ALLOWED, "the game master admits no more players")
        if len(self.members) > MAX_PLAYERS:
            raise RuleError(Code.SCENE_FULL, f"a scene has at most {MAX_PLAYERS} players")
        if event.seat != len(self.members):
            raise RuleError(Code.OUT_OF_ORDER, "seats are taken in order")
        if any(member.player_id == event.player_id for member in self.members):
            raise RuleError(Code.DUPLICATE_PLAYER, "another member already has that player id")
        self.members.append(event)

    def rename(self, event: events.Renamed) -> None:
        if event.seat not in (MASTER, event.member):
            raise ValueError("only the game master may rename another member")
        self._check_seated(event.member)
        self._name(event.member, event.name)

    def remove(self, event: events.Removed) -> None:
        for seat in {event.member, event.heir} - {None}:
            self._check_seated(seat)
        if MASTER in (event.member, event.heir) or event.member == event.heir:
            raise ValueError("only a player can be removed, and only another player can take that place")
        self.removed.add(event.member)
        if event.heir is not None:
            self._name(event.heir, self.members[event.member].name)

    def label(self, seat: int) -> str:
        """For plain text. The seat is added to any name that could be taken for another member's."""
        name, place = self.members[seat].name.strip(), f"seat {seat}" if seat else "game master"
        if not name:
            return f"Seat {seat}" if seat else "The game master"
        others = (member.name for member in self.members if member.seat != seat)
        is_distinct = _skeleton(name) not in map(_skeleton, (*others, "The game master"))
        is_plain = re.fullmatch(r"[A-Za-z]+( [A-Za-z]+)*", name) and not _skeleton(name).startswith("seat")
        return name if is_distinct and is_plain else f"{name} ({place})"

    def _name(self, seat: int, name: str) -> None:
        self.members[seat] = replace(self.members[seat], name=name)

    def _check_seated(self, seat: int | None) -> None:
        if seat not in range(len(self.members)) or seat in self.removed:
            raise ValueError(f"nobody is in seat {seat}")


def _skeleton(name: str) -> str:
    return "".join(filter(str.isalnum, normalize("NFKD", name).casefold().translate(_LOOKALIKES))).replace("rn", "m")
