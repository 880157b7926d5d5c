"""Looks up a sentence. Each language is a module, imported only when it is spoken."""

from collections.abc import Mapping
from importlib import import_module

from fairdice_protocol.text import printable

LANGUAGES = {"en": "english", "tr": "turkish"}


def say(language: str, key: str, facts: Mapping[str, object]) -> str:
    """Facts may come from the file being checked, so text among them is made safe for a terminal."""
    module = import_module(f"{__package__}.{LANGUAGES[language]}")
    shown = {
        name: f"{fact:,}".replace(",", module.THOUSANDS) if name == "count" else printable(str(fact))
        for name, fact in facts.items()
    }
    sentence: str = module.SENTENCES.get(f"{key}:one" if facts.get("count") == 1 else key) or module.SENTENCES[key]
    return sentence.format_map(shown)
