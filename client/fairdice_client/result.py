"""What a client knows once its table has closed."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairdice_protocol.table.record import Gap, Record, proof_files
from fairdice_protocol.table.state import Table
from fairdice_protocol.verdict import Verdict


@dataclass(frozen=True)
class Result:
    """Every check has passed: a failed one raises `HouseCaught` at once and never gets this far."""

    table: Table
    record: Record
    gap: Gap | None  # Why the verdict is "incomplete", if it is.
    caveat: str | None  # What this device could not check, for want of a witness.

    @property
    def verdict(self) -> Verdict:
        return Verdict.INCOMPLETE if self.gap else Verdict.VERIFIED

    @property
    def rolls(self) -> int:
        return self.table.roll_count

    @property
    def proofs(self) -> list[dict[str, Any]]:
        return [proof for game in self.table.games if (proof := game.proof())]

    def save(self, directory: str | Path) -> list[Path]:
        """Writes each game's proof and then the table's record, and returns their paths."""
        files = proof_files(self.table)
        files[f"{self.table.id}.record.json"] = self.record.to_json()
        Path(directory).mkdir(parents=True, exist_ok=True)
        for name, data in files.items():
            Path(directory, name).write_bytes(data)
        return [Path(directory, name) for name in files]

    def __str__(self) -> str:
        summary = f"Incomplete: {self.gap.message}." if self.gap else f"Every roll checked ({self.rolls:,})."
        return f"{summary} {self.caveat}" if self.caveat else summary
