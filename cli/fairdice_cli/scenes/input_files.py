"""The files that a game master writes."""

from collections.abc import Callable
from typing import Any

import msgspec

from fairdice_client import Claims, Sheets
from fairdice_protocol.log.wire import in_words
from fairdice_protocol.scene.round import Round
from fairdice_protocol.tabletop.rounds.sheets import with_sheet_dice

from ..arguments import Failure
from ..files import read_small_json


def read_sheets(path: str) -> Sheets:
    return _read(path, Sheets, with_sheet_dice)


def read_claims(path: str, locked: Round | None, *, salvage: bool) -> Claims:
    """A round lands only once, so a person's typing mistake must not be dropped as a model's would be."""
    if salvage:
        return Claims.salvage(read_small_json(path))
    claims = _read(path, Claims)
    if locked:
        sheets, declared = locked.terms.sheets, {declaration.hero for declaration in locked.terms.declarations}
        names = [name for check in claims.checks for name in (check.hero, check.foe, check.stabilises)]
        names += [name for wound in claims.wounds for name in (wound.source, wound.target)]
        if stranger := next((name for name in names if name and not sheets.find(name)), None):
            raise Failure(f"{path} names '{stranger}', who is not in the sheets")
        attackers = [wound.source for wound in claims.wounds if sheets.hero(wound.source)]
        for name in (*(check.hero for check in claims.checks), *attackers):
            if (hero := sheets.hero(name)) is None or hero.id not in declared:
                raise Failure(f"{path} has '{name}' roll, but only a hero who has declared has dice")
    return claims


def _read[T](path: str, kind: type[T], respell: Callable[[Any], Any] = lambda document: document) -> T:
    document = read_small_json(path)
    try:
        return msgspec.convert(respell(document), kind)
    except (ValueError, RecursionError) as error:
        raise Failure(f"{path} does not hold {kind.__name__.lower()}: {in_words(error)}") from None
