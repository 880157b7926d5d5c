"""What a member knows of its scene."""

from dataclasses import dataclass

from fairdice_protocol.scene.files import scene_files
from fairdice_protocol.scene.state import Scene

from ..result import Account


@dataclass(frozen=True)
class SceneResult(Account):
    scene: Scene

    def _files(self) -> dict[str, bytes]:
        return scene_files(self.scene) | {f"{self.scene.id}.record.json": self.record.to_json()}

    def _headline(self) -> str:
        hidden, withheld = len(self.scene.hidden), len(self.scene.journal.withheld)
        checked = "Open and revealed rolls checked" if withheld else "Every roll checked"
        return f"{checked} (rounds: {len(self.scene.rounds)}; hidden rolls: {hidden}, withheld: {withheld})."
