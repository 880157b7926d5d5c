"""What a game is being played for: the cube and the score, as an engine needs them."""

from typing import Literal, NamedTuple

from fairdice_protocol.backgammon.match import Match

Owner = Literal["centre", "mine", "theirs"]

LONGEST_MATCH = 25  # Both engines use a match equity table of this size.

_OTHER_SIDE: dict[Owner, Owner] = {"centre": "centre", "mine": "theirs", "theirs": "mine"}


class Stakes(NamedTuple):
    """As one side sees them."""

    cube: int
    owner: Owner
    away: tuple[int, int]  # The points that this side and the other still need. Zeros in money play.
    frozen: bool  # Nobody may double again in this game: it is the Crawford game, or has no cube, or is at the limit.
    jacoby: bool
    beaver: bool
    triple: bool

    @classmethod
    def of(cls, match: Match, seat: int) -> Stakes:
        rules = match.rules
        mine, theirs = (min(max(rules.match_length - match.score[one], 0), LONGEST_MATCH) for one in (seat, 1 - seat))
        owner: Owner = "centre" if match.cube_owner is None else "mine" if match.cube_owner == seat else "theirs"
        frozen = match.crawford_game or not rules.cube or match.cube == rules.cube_limit
        return cls(match.cube, owner, (mine, theirs), frozen, rules.jacoby, rules.beaver, rules.triple)

    @property
    def for_money(self) -> bool:
        return not self.away[0]

    @property
    def may_double(self) -> bool:
        return not self.frozen and self.owner != "theirs" and (self.for_money or self.away[0] > self.cube)

    def flip(self) -> Stakes:
        return self._replace(owner=_OTHER_SIDE[self.owner], away=(self.away[1], self.away[0]))

    def doubled(self) -> Stakes:
        """After this side's double has been taken."""
        return self._replace(cube=2 * self.cube, owner="theirs")


PLAIN_MONEY = Stakes(1, "centre", (0, 0), frozen=False, jacoby=False, beaver=False, triple=True)
