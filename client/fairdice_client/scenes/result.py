"""What a member knows of its scene."""

from fairdice_protocol.scene.state import Scene

from ..result import LogResult


class SceneResult(LogResult[Scene]):
    @property
    def scene(self) -> Scene:
        return self.state

    def _headline(self) -> str:
        hidden, withheld = len(self.scene.hidden), len(self.scene.journal.withheld)
        checked = "Open and revealed rolls checked" if withheld else "Every roll checked"
        counts = f"rounds: {len(self.scene.rounds)}; hidden rolls: {hidden}, withheld: {withheld}"
        return f"{checked} ({counts})." if self.scene.closed else f"{checked} so far ({counts}). The scene goes on."
