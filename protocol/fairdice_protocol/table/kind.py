"""Tables, as a kind of log."""

from collections.abc import Sequence
from typing import get_args

from ..log.dealer import Randomness
from ..log.errors import Code, RuleError
from ..log.kind import HousePolicy, LogKind, Seating
from ..log.record import Gap
from ..log.signing import HouseKey
from .commands import AnyCommand
from .dealer import Dealer
from .openings import Create
from .record import find_gap, proof_files
from .settings import Settings
from .state import Table


class TableKind(LogKind[Table]):
    name = "table"
    first_event = "opened"
    state = Table
    dealer = Dealer
    settings = Settings
    creation = Create
    commands = get_args(AnyCommand)

    def open(
        self, settings: Settings, key: HouseKey, random: Randomness, now: int, log_id: str, policy: HousePolicy
    ) -> Dealer:
        return Dealer.open(settings, key, random, now, log_id)

    def check_settings(self, settings: Settings, policy: HousePolicy) -> None:
        if settings.scheme == "blind" and settings.max_rolls > policy.most_links:
            raise RuleError(Code.TOO_LARGE, f"at this house a blind game has a maxRolls of at most {policy.most_links}")

    def gap(self, state: Table) -> Gap | None:
        return find_gap(state)

    def files(self, state: Table) -> dict[str, bytes]:
        return proof_files(state)

    def seating(self, events: Sequence[bytes]) -> Seating:
        table = Table.as_seated(iter(events))
        return Seating(table.settings, table.players)

    def match_file(self, events: list[bytes]) -> str | None:
        from .matfile import mat_text  # Checking a record should not pay for this import.

        return mat_text(events)


TABLE = TableKind()
