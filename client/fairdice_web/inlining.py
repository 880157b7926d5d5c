"""Joins a module and all that it imports into one script that can stand inside a page.

It knows only the forms that these modules use: named imports, JSON imports, and `export` before a declaration.
"""

import re
from pathlib import Path

_IMPORT = re.compile(r'^import (\{[^}]*\}|\w+) from "(\.[^"]+)"[^;]*;$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:async )?(?:function|class|const) (\w+))", re.MULTILINE)


def inlined(entry: Path) -> str:
    names: dict[Path, str] = {}
    blocks: list[str] = []

    def include(path: Path) -> str:
        if path not in names:
            source = path.read_text(encoding="utf-8")
            if path.suffix == ".js":
                exports = ", ".join(_EXPORT.findall(source))
                body = _IMPORT.sub(lambda m: f"const {m[1]} = {include((path.parent / m[2]).resolve())};", source)
                source = f"(() => {{\n{_EXPORT.sub('', body)}return {{ {exports} }};\n}})()"
            names[path] = f"module{len(names)}"
            blocks.append(f"// {path.name}\nconst {names[path]} = {source};\n")
        return names[path]

    include(entry.resolve())
    return "\n".join(blocks)
