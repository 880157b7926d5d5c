"""Looks up a sentence. A language is loaded only when it is spoken."""

import json
import os
from collections.abc import Mapping
from functools import cache
from importlib import import_module

import fairdice_web
from fairdice_protocol.text import printable

LANGUAGES = {"en": "english", "tr": "turkish"}


@cache
def sentences(language: str) -> dict[str, str]:
    path = os.path.join(fairdice_web.__path__[0], "static", "strings", f"findings.{language}.json")
    with open(path, encoding="utf-8") as findings:
        return {**json.load(findings), **import_module(f"{__package__}.{LANGUAGES[language]}").SENTENCES}


def say(language: str, key: str, facts: Mapping[str, object]) -> str:
    """Facts may come from the file being checked, so text among them is made safe for a terminal."""
    known = sentences(language)
    shown = {
        name: f"{fact:,}".replace(",", known["thousands"]) if name == "count" else printable(str(fact))
        for name, fact in facts.items()
    }
    return (known.get(f"{key}:one" if facts.get("count") == 1 else key) or known[key]).format_map(shown)
