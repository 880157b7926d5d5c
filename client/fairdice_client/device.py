"""What a client keeps between runs: pinned house keys, witnesses and evidence."""

import os
import tempfile
from pathlib import Path
from urllib.parse import quote

import platformdirs

from fairdice_protocol.log.record import Record
from fairdice_protocol.log.signing import successors
from fairdice_protocol.messages import Hello

from .errors import UntrustedHouse


class Device:
    def __init__(self, home: str | Path | None = None, *, remember: bool = True) -> None:
        """`home` defaults to $FAIRDICE_HOME, or else to the user's state folder.

        With `remember` off, pins and witnesses last only as long as the process, which suits tests and load.
        Evidence is saved either way.
        """
        self.home = Path(home or os.environ.get("FAIRDICE_HOME") or platformdirs.user_state_path("fairdice"))
        self._remember = remember
        self._pins: dict[str, str] = {}

    def witness_path(self, name: str) -> Path | None:
        return self.home / "witnesses" / f"{name}.witness" if self._remember else None

    def witnesses(self) -> list[Path]:
        """Newest first."""
        return sorted((self.home / "witnesses").glob("*.witness"), key=os.path.getmtime, reverse=True)

    def pin(self, address: str, hello: Hello, given: str | None) -> None:
        """Trusts the first key seen at an address, and afterwards only its successors. A `given` key overrides."""
        path = self.home / "houses" / quote(address, safe="")
        pinned = path.read_text().strip() if self._remember and path.exists() else self._pins.get(address)
        trusted = given or pinned or hello.house_key
        if hello.house_key not in successors(trusted, hello.successions):
            advice = "" if given else f". If its operator confirms the new key, give it explicitly or delete {path}"
            raise UntrustedHouse(f"the house at {address} has the key {hello.house_key}, not {trusted}{advice}")
        self._pins[address] = hello.house_key
        if self._remember and pinned != hello.house_key:
            _replace(path, f"{hello.house_key}\n".encode())

    def save_evidence(self, name: str, record: Record) -> Path:
        path = self.home / "evidence" / f"{name}.evidence.json"
        _replace(path, record.to_json())
        return path


def _replace(path: Path, data: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
        draft.write(data)
    os.replace(draft.name, path)
