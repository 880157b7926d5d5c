"""Blind dice: each roll needs the next link of three hash chains, one from each seat and one from the house."""

from collections.abc import Sequence
from hashlib import sha256

from .rolls import Roller
from .seal import GameTerms
from .sides import TWO_D6, Faces, Sides

FORMAT = "fairdice-blind/1"
ANY_DICE_FORMAT = "fairdice-blind/2"
HOUSE = 2  # The seats are parties 0 and 1.


def seal(terms: GameTerms, tips: Sequence[bytes]) -> bytes:
    return sha256(b"".join((b"fairdice-blind-commit-v1", *terms, *tips))).digest()


def link_before(game_id: bytes, party: int, position: int, link: bytes) -> bytes:
    """Hashes a party's link at `position` to the one at `position - 1`. Position 0 is the tip."""
    return sha256(b"fairdice-blind-link-v1%b%c%b%b" % (game_id, party, position.to_bytes(4), link)).digest()


def roll(game_id: bytes, index: int, links: Sequence[bytes], sides: Sides = TWO_D6) -> Faces:
    """Roll `index`, from the three parties' links at position `index + 1`."""
    return Roller(links[HOUSE], b"fairdice-blind-roll-v1" + game_id + links[0] + links[1]).roll(index, sides)


class Chain:
    """One party's links, from the tip up to the given last one."""

    __slots__ = ("_links",)

    def __init__(self, game_id: bytes, party: int, length: int, last: bytes) -> None:
        links = [last]
        for position in range(length, 0, -1):
            links.append(link_before(game_id, party, position, links[-1]))
        self._links = b"".join(reversed(links))

    def link(self, position: int) -> bytes:
        return self._links[position * 32 : position * 32 + 32]
