"""The files to serve, with their headers."""

from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from string import Template

from .inlining import inlined

STATIC = Path(__file__).with_name("static")

_TYPES = {".js": "text/javascript", ".css": "text/css", ".json": "application/json", ".svg": "image/svg+xml"}
_NOTHING_ELSE = "default-src 'none'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
_OWN_FILES = "script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'"


def pages() -> dict[str, tuple[Mapping[str, str], bytes]]:
    files = {
        f"/static/{path.relative_to(STATIC).as_posix()}": (
            {"Content-Type": f"{kind}; charset=utf-8"},
            path.read_bytes(),
        )
        for path in STATIC.rglob("*")
        if (kind := _TYPES.get(path.suffix))
    }
    lobby, scene, fair = (_html(_OWN_FILES, _page_for(script)) for script in ("play", "scene", "fair"))
    return {**files, "/": lobby, "/scene": scene, "/fair": fair, "/verify": _verifier()}


def _verifier() -> tuple[Mapping[str, str], bytes]:
    """One file that needs no other, so that it can be saved. Its policy travels with it, and allows no connection."""
    script, style = inlined(STATIC / "pages/verify.js"), _read("style.css")
    policy = f"script-src '{_digest(script)}'; style-src '{_digest(style)}'; img-src data:"
    page = _page_for("verify")
    for link, content in {
        'href="static/icon.svg"': f'href="data:image/svg+xml;base64,{b64encode(_read("icon.svg").encode()).decode()}"',
        '<link rel="stylesheet" href="static/style.css" />': (
            f'<meta http-equiv="Content-Security-Policy" content="{_NOTHING_ELSE}; {policy}" /><style>{style}</style>'
        ),
        '<script type="module" src="static/pages/verify.js"></script>': f'<script type="module">{script}</script>',
    }.items():
        page = page.replace(link, content, 1)
    return _html(policy, page)


def _page_for(script: str) -> str:
    """Every page is the same empty shell, which its script fills."""
    return Template(_read("page.html")).substitute(script=script)


def _html(policy: str, page: str) -> tuple[Mapping[str, str], bytes]:
    headers = {
        "Content-Type": "text/html; charset=utf-8",
        "Content-Security-Policy": f"{_NOTHING_ELSE}; frame-ancestors 'none'; {policy}",
        "Referrer-Policy": "no-referrer",
    }
    return headers, page.encode()


def _digest(text: str) -> str:
    return f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}"


def _read(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")
