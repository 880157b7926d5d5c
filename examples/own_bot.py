"""From this folder: fairdice bots http://127.0.0.1:8765 --bot own_bot:Bruiser --opponent random --tables 20"""

from collections.abc import Mapping

from fairdice_client.bots.strategies.base import Strategy
from fairdice_protocol.backgammon.board import BAR, Board
from fairdice_protocol.backgammon.match import Match
from fairdice_protocol.backgammon.plays import Play


class Bruiser(Strategy):
    """Hits whenever it can, and otherwise leaves as few blots as it can."""

    def choose_play(self, match: Match, seat: int, plays: Mapping[Board, Play]) -> Play:
        return plays[max(plays, key=lambda after: (after.theirs[BAR], -after.mine[1:].count(1)))]

    def double(self, match: Match, seat: int) -> bool:
        return match.board(seat).pips < 0.8 * match.board(1 - seat).pips

    def take(self, match: Match, seat: int) -> bool:
        return match.board(seat).pips < 1.3 * match.board(1 - seat).pips
