"""What a client knows once its log has ended."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairdice_protocol import kinds
from fairdice_protocol.log.record import Gap, Record
from fairdice_protocol.log.state import LogState
from fairdice_protocol.table.state import Table
from fairdice_protocol.verdict import Verdict


@dataclass(frozen=True)
class LogResult[S: LogState]:
    """Every check has passed: a failed one raises `HouseCaught` at once and never gets this far."""

    record: Record
    gap: Gap | None  # Why the verdict is "incomplete", if it is.
    caveat: str | None  # What this device could not check, for want of a witness.
    state: S

    @property
    def verdict(self) -> Verdict:
        return Verdict.INCOMPLETE if self.gap else Verdict.VERIFIED

    def save(self, directory: str | Path) -> list[Path]:
        """Writes the proofs and then the record, and returns their paths."""
        files = kinds.kind_of(self.state.log.events[0]).files(self.state)
        files[f"{self.state.id}.record.json"] = self.record.to_json()
        Path(directory).mkdir(parents=True, exist_ok=True)
        for name, data in files.items():
            Path(directory, name).write_bytes(data)
        return [Path(directory, name) for name in files]

    def __str__(self) -> str:
        summary = f"Incomplete: {self.gap.message}." if self.gap else self._headline()
        return f"{summary} {self.caveat}" if self.caveat else summary

    def _headline(self) -> str:
        return "Every event checked."


class Result(LogResult[Table]):
    @property
    def table(self) -> Table:
        return self.state

    @property
    def rolls(self) -> int:
        return self.table.roll_count

    @property
    def proofs(self) -> list[dict[str, Any]]:
        return [proof for game in self.table.games if (proof := game.proof())]

    def _headline(self) -> str:
        return f"Every roll checked ({self.rolls:,})."
