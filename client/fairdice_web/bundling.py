"""Joins a module and all that it imports into one script.

It knows only the forms that these modules use: named imports, and `export` before a declaration or a list of names. It
refuses any other, and an import cycle.
"""

import os
import re
from collections.abc import Mapping
from pathlib import Path

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "(\.[^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:async )?(?:function\*?|class|const) \[?(\w+(?:, \w+)*))", re.MULTILINE)
_EXPORT_LIST = re.compile(r"^export \{([^}]*)\};$", re.MULTILINE)
_OTHER_FORM = re.compile(r"^(?:import|export) .*", re.MULTILINE)
_COMMENT = re.compile(r"^ *(?:/\*\*(?s:.*?)\*/|//.*)\n?", re.MULTILINE)


def bundle(entry: Path, substitutes: Mapping[Path, str]) -> str:
    """`substitutes` gives source to use in place of a file's own."""
    names: dict[Path, str] = {}
    blocks: list[str] = []

    def include(path: Path, importers: tuple[Path, ...]) -> str:
        if path in importers:
            raise ValueError(f"import cycle: {' -> '.join(one.name for one in (*importers, path))}")

        def binding(found: re.Match[str]) -> str:
            module = include(Path(os.path.normpath(path.parent / found[2])), (*importers, path))
            return f"const {found[1].replace(' as ', ': ')} = {module};"

        if path not in names:
            source = substitutes.get(path) or path.read_text(encoding="utf-8")
            body = _EXPORT_LIST.sub("", _EXPORT.sub("", _IMPORT.sub(binding, source)))
            if other := _OTHER_FORM.search(body):
                raise ValueError(f"{path.name}: only named imports and exported declarations can be joined: {other[0]}")
            names[path] = f"module{len(names)}"
            exports = ", ".join(_EXPORT.findall(source) + _EXPORT_LIST.findall(source))
            blocks.append(f"// {path.name}\nconst {names[path]} = (() => {{\n{body}return {{ {exports} }};\n}})();\n")
        return names[path]

    include(entry, ())
    return "\n".join(blocks)


def without_comments(script: str) -> str:
    """Drops the comments that begin a line, which are a quarter of what a browser would download."""
    return _COMMENT.sub("", script)
