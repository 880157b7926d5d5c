"""A client's copy of a log. Each entry is saved in the witness, if there is one, and then checked."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from fairdice_protocol.log.errors import RuleError
from fairdice_protocol.log.requests import Claim, Opening
from fairdice_protocol.messages import Enter, Tag

from ..checking.base import LogChecker
from ..checking.lookup import checker_for
from ..errors import WitnessError
from ..witness import Agreement, Entry, Witness


class WitnessedLog:
    checker: LogChecker[Any]  # Set by `open`.

    def __init__(self, agreement: Agreement | None, path: Path | None) -> None:
        """With no agreement, the witness must exist already."""
        self._agreement = agreement
        self._path = path
        self._witness: Witness | None = None
        self._tag: Tag | None = None
        self._tag_is_unsaved = False

    def open(self, kind_name: str | None) -> None:
        """Locks the witness and goes through its history. It must be of that kind of log, if one is named."""
        agreement, entries = self._agreement, list[Entry]()
        if self._path:
            self._witness = Witness(self._path, agreement)
            agreement, entries = self._resumed(self._witness.agreement), self._witness.entries
        assert agreement is not None
        if kind_name not in (None, agreement.kind_name):
            raise WitnessError(f"{self._path} is the witness of a {agreement.kind_name}")
        try:
            self.checker = checker_for(agreement, entries)
        except WitnessError as error:
            raise WitnessError(f"cannot use the witness {self._path}: {error}") from None
        self._tag = next((entry for entry in reversed(entries) if isinstance(entry, Tag)), None)
        entries.clear()

    def close(self) -> None:
        if self._witness:
            self.save_tag()
            self._witness.close()

    @property
    def over(self) -> bool:
        return self.checker.state is not None and self.checker.state.over

    def opening(self) -> Opening:
        """The first message of a new connection."""
        opening = replace(self.checker.agreement.opening, seen=len(self.checker.seen))
        return replace(opening, tag=self._tag.tag) if self._tag and isinstance(opening, Claim) else opening

    def add(self, entry: Entry) -> None:
        """Saves before checking, so that a restarted process catches the same cheat."""
        if self._witness:
            self._witness.append(entry)
        try:
            self.checker.take(entry)
        except RuleError:
            self._tag_is_unsaved = False  # A cheat must stay the last line, or the witness would read as damaged.
            raise

    def note_tag(self, tag: Tag) -> None:
        """A tag follows every run of events and only the latest matters, so it waits for `save_tag`."""
        self._tag, self._tag_is_unsaved = tag, True

    def save_tag(self) -> None:
        if self._witness and self._tag and self._tag_is_unsaved and not self.over:
            with suppress(WitnessError):  # Nothing that is sent depends on it, and it is tried again.
                self._witness.append(self._tag)
                self._tag_is_unsaved = False

    def _resumed(self, saved: Agreement) -> Agreement:
        wanted = self._agreement
        if wanted and _request_in(wanted) != _request_in(saved):
            raise WitnessError(f"{self._path} is the witness of another table; choose a new path")
        if wanted and isinstance(saved.opening, Enter) and isinstance(wanted.opening, Enter):
            # The saved ticket may have expired before it was ever used.
            return replace(saved, opening=replace(saved.opening, ticket=wanted.opening.ticket))
        return saved


def _request_in(agreement: Agreement) -> tuple[object, ...]:
    """What must be equal for a new request to be a repeat of the one in an existing witness."""
    previous = getattr(agreement.opening, "previous", None)
    return agreement.address, type(agreement.opening), previous, agreement.settings, agreement.table_id
