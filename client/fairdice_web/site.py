"""The files to serve, with their headers.

A page is its HTML, which holds the styles, and one script, whose address changes whenever its content does. Every file
in static/strings is part of every script, except that the lobby and the board go without the scenes' file.
<fairdice-board> carries its own styles, in the script.
"""

import json
import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from string import Template

from .bundling import bundle, without_comments

__all__ = ["pages"]

type File = tuple[Mapping[str, str], bytes]

STATIC = Path(__file__).with_name("static")

_BOARD_SHEETS = ("element", "shell", "board", "figures", "match")  # In this order.
_ONLY_IN_BOARD = ("element", "match")
_NOT_FOR_PLAY = ("scenes", "review")  # Strings.
_SCRIPT = {"Content-Type": "text/javascript; charset=utf-8"}
_IMMUTABLE = {"Cache-Control": "public, max-age=31536000, immutable"}
_NOTHING_ELSE = "default-src 'none'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"


def pages(*, guests: bool = True, levels: Sequence[str] = (), reviews: bool = False) -> dict[str, File]:
    """Without `guests`, the pages offer nothing that needs no ticket. `levels` are the computer's."""
    offers = {"guests": json.dumps(guests), "levels": " ".join(levels), "reviews": json.dumps(reviews)}
    files: dict[str, File] = {
        f"/static/{path.relative_to(STATIC).as_posix()}": (_SCRIPT, path.read_bytes())
        for path in (STATIC / "fairdice.js", *STATIC.glob("core/**/*.js"))
    }
    substitutes = generated_modules()
    files["/static/board.js"] = (_SCRIPT, board_script().encode())
    for path, name in {"/": "play", "/scene": "scene", "/fair": "fair"}.items():
        modules = generated_modules(without=_NOT_FOR_PLAY) if name == "play" else substitutes
        script = without_comments(bundle(STATIC / f"pages/{name}.js", modules)).encode()
        address = f"static/{name}.{sha256(script).hexdigest()[:16]}.js"
        files[f"/{address}"] = (_SCRIPT | _IMMUTABLE, script)
        files[path] = _page(f'<script type="module" src="{address}"></script>', "'self'", "'self'", offers)
    # One file that needs no other, so that it can be saved. The copy that it saves has a policy that allows no
    # connection. As served, it may fetch the record or the proof that a link names.
    verifier = bundle(STATIC / "pages/verify.js", substitutes)
    files["/verify"] = _page(f'<script type="module">{verifier}</script>', _digest(verifier), "'self'", offers)
    return files


def board_script() -> str:
    """One module that defines <fairdice-board>, and imports nothing."""
    return without_comments(bundle(STATIC / "board.js", generated_modules(without=_NOT_FOR_PLAY)))


def generated_modules(without: Sequence[str] = ()) -> dict[Path, str]:
    """The source of the modules that hold the strings, less some screens', and the board's styles."""
    style = "".join((STATIC / f"styles/{name}.css").read_text(encoding="utf-8") for name in _BOARD_SHEETS)
    style = re.sub(r"/\*.*?\*/|\n *", " ", style, flags=re.DOTALL)  # Comments and line breaks.
    # A rem would follow the font size of the site's page, even inside a shadow root.
    style = re.sub(r"([\d.]+)rem\b", lambda size: f"{float(size[1]) * 16:g}px", style)
    return {
        STATIC / "strings/all.js": f"export const STRINGS = {json.dumps(strings(without), ensure_ascii=False)};\n",
        STATIC / "styles/in-board.js": f"export const BOARD_STYLE = {json.dumps(style, ensure_ascii=False)};\n",
    }


def strings(without: Sequence[str] = ()) -> dict[str, dict[str, str]]:
    """What the pages say, by language and key."""
    merged: dict[str, dict[str, str]] = defaultdict(dict)
    for path in sorted(STATIC.glob("strings/*.json")):
        screen, language, _ = path.name.split(".")
        merged[language] |= {} if screen in without else json.loads(path.read_bytes())
    return dict(merged)


def _page(script_element: str, script_source: str, connects_to: str, offers: dict[str, str]) -> File:
    """Every page is the same empty shell, which its script fills."""
    sheets = sorted(STATIC.glob("styles/*.css"), key=lambda path: (path.stem != "shell", path.stem))
    style = "".join(path.read_text(encoding="utf-8") for path in sheets if path.stem not in _ONLY_IN_BOARD)
    style = re.sub(r"(?ms)^ */\*.*?\*/\n+", "", style)  # Comments.
    boot = without_comments((STATIC / "boot.js").read_text(encoding="utf-8"))
    policy = (
        f"{_NOTHING_ELSE}; script-src {script_source} {_digest(boot)}; style-src {_digest(style)}; "
        f"img-src data:; connect-src {connects_to}"
    )
    icon = b64encode((STATIC / "icon.svg").read_bytes()).decode()
    shell = Template((STATIC / "page.html").read_text(encoding="utf-8"))
    headers = {
        "Content-Type": "text/html; charset=utf-8",
        "Content-Security-Policy": f"{policy}; frame-ancestors 'none'",
        "Referrer-Policy": "no-referrer",
    }
    parts = {"policy": policy, "icon": icon, "style": style, "script": script_element, "boot": boot}
    return headers, shell.substitute(parts | offers).encode()


def _digest(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
