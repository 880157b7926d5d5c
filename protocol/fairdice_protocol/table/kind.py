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
from .referees import installed
from .referees.supervised import Supervised
from .settings import PluginRules, Settings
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
        if isinstance(settings.rules, PluginRules):
            _check_referee(settings.rules, policy)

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


def _check_referee(rules: PluginRules, policy: HousePolicy) -> None:
    if rules.name not in policy.referees:
        offered = ", ".join(policy.referees) or "none"
        raise RuleError(Code.UNKNOWN_REFEREE, f"this house has no referee '{rules.name}'; its plug-ins are: {offered}")
    if (referee := installed.load(rules.name)).version != rules.version:
        raise RuleError(Code.UNKNOWN_REFEREE, f"this house has version {referee.version} of '{rules.name}'")
    if error := Supervised(rules, audit=False).error:
        why = error.message if isinstance(error, RuleError) else f"it raised {type(error).__name__}"
        raise RuleError(Code.NOT_ALLOWED, f"the referee '{rules.name}' does not take these options: {why}")


TABLE = TableKind()
