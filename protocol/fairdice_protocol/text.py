"""Other people's text, made safe to show."""


def printable(text: str, limit: int = 300) -> str:
    """Replaces what could steer a terminal or reorder a line: control, format and separator characters."""
    shown = "".join(character if character.isprintable() else "\ufffd" for character in text[:limit])
    return shown + "…" if len(text) > limit else shown
