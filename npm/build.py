"""Makes the npm package fairdice-client from the pages' own modules: python npm/build.py [FOLDER]"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from fairdice_protocol import __version__
from fairdice_web.site import STATIC, board_script, generated_modules

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
_USES_DOM_TYPES = '/// <reference lib="dom" />\n'  # Such as Storage and Blob, which a project for Node may not load.


def build(destination: Path) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        package = Path(temporary)
        _declare(package)
        generated = generated_modules()
        for declaration in package.rglob("*.d.ts"):  # There is one for each module that an entry needs.
            module = str(declaration.relative_to(package)).removesuffix(".d.ts") + ".js"
            source = generated.get(STATIC / module) or (STATIC / module).read_text(encoding="utf-8")
            (package / module).write_text(source, encoding="utf-8")
        (package / "board.bundle.js").write_text(board_script(), encoding="utf-8")
        shutil.copy(HERE / "README.md", package)
        shutil.copy(ROOT / "LICENSE", package)
        manifest = json.loads((HERE / "package.json").read_bytes()) | {"version": __version__}
        (package / "package.json").write_text(json.dumps(manifest, indent=2) + "\n")
        destination.mkdir(parents=True, exist_ok=True)
        subprocess.run(["npm", "pack", "--silent", "--pack-destination", destination], cwd=package, check=True)


def _declare(package: Path) -> None:
    """Writes TypeScript's declarations from the JSDoc."""
    subprocess.run([ROOT / "node_modules/.bin/tsc", "--project", HERE, "--outDir", package], check=True)
    for name, ending in (("fairdice.d.ts", ""), ("board.d.ts", (HERE / "globals.d.ts").read_text())):
        declared = (package / name).read_text(encoding="utf-8")
        (package / name).write_text(_USES_DOM_TYPES + declared + ending, encoding="utf-8")


if __name__ == "__main__":
    build(Path(sys.argv[1] if len(sys.argv) > 1 else "dist").resolve())
