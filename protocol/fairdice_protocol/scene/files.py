"""A scene's journal and rounds, as the files of their own formats."""

from ..log.wire import encode
from .state import Scene


def scene_files(scene: Scene) -> dict[str, bytes]:
    """By file name. They hold nothing that is still hidden or veiled."""
    files = {f"{scene.id}.journal.json": scene.journal.export().encode()}
    for found in scene.rounds:
        if found.manifest and found.openings:
            stem = f"{scene.id}.round-{found.terms.number}"
            files[f"{stem}.manifest.json"] = found.manifest.encode()
            files[f"{stem}.openings.json"] = found.openings.encode()
            files |= {f"{stem}.beacon.json": encode(found.beacon)} if found.beacon else {}
    return files
