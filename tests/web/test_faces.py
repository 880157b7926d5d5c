"""The browser's check of faces, against the rolls that Python makes."""

import json
import random
from contextlib import suppress

from fairdice_protocol.scene.rolls import Asked, open_roll, seed_of
from fairdice_protocol.tabletop.hidden.openings import canonical, make_opening
from fairdice_protocol.tabletop.hidden.php_json import spelled
from fairdice_protocol.tabletop.notation.errors import NotationError
from fairdice_protocol.tabletop.notation.results import sets_in
from fairdice_protocol.tabletop.notation.wording import understand
from fairdice_web.site import STATIC
from tests.protocol.tabletop.documented import ROLLED
from tests.web.node import in_node

ROUNDING = "NegativeInfinity"
EVERYDAY = ["d20", "2d20kh1+5", "4d6dl1", "1d8 + 2d6 + 3", "2d6ro<=2+3", "3d6!", "6d10>=7", "4dF", "repeat(4d6dl1, 6)"]
_DICE = ["3d6", "3d6", "2d8", "d4", "2dF", "3dF.1", "2d[-2..3]", "(1d3)d6", "2d(1d6)", "{2d6, 1d8}"]
_MODIFIERS = "r1 ro<3 r[(1|2)&2] u uo ! !! !p !!p !(1d4!p) t min2 f[>1] kh1 dl1 >=2 =2 o cs sa sd look[a1d6]".split()  # noqa: SIM905


def expressions():
    """The everyday ones come first."""
    draw = random.Random(1)

    def term():
        return draw.choice(_DICE) + "".join(draw.sample(_MODIFIERS, draw.choice([0, 0, 1, 1, 2, 3])))

    made = [draw.choice(["{}", "{}+{}", "{}, {}-@", "repeat({}*2+{}, 2)"]).format(term(), term()) for _ in range(1500)]
    return [*EVERYDAY, *(understand(text).expression for text in sorted(ROLLED)), *made]


def test_hidden_faces_are_never_false_when_honest_and_never_pass_when_changed():
    honest, changed = [], []
    for n, text in enumerate(expressions()):
        with suppress(NotationError):
            opening = make_opening("cave", 1, text, n.to_bytes(32), ROUNDING, None)
            sets = [
                one for item in opening["result"] for one in sets_in(item["detail"]) if one["notation"][0].isdigit()
            ]
            if sets:
                honest.append(spelled(opening))
                sets[-1]["dice"][-1]["rolls"][-1] += 1
                changed.append(spelled(opening))
    module = json.dumps((STATIC / "core/tabletop/php-json.js").as_uri())
    body = f"import({module}).then((php) => Promise.all(given.map((one) => m.hiddenFacesFollow(php.readExactly(one)))))"
    found = in_node("core/tabletop/faces.js", body, honest + changed)
    pairs = list(zip(found[: len(honest)], found[len(honest) :], strict=True))
    assert set(pairs) == {(True, False), (None, None)} and set(pairs[: len(EVERYDAY)]) == {(True, False)}
    assert pairs.count((True, False)) > len(pairs) / 2


def test_open_faces_are_never_false_when_honest_and_never_pass_when_changed():
    rolls = []
    for n, text in enumerate(expressions()):
        with suppress(NotationError):
            share = n.to_bytes(32).hex()
            if faces := open_roll(share, share, Asked(text, ROUNDING, None))[1]:
                seed = seed_of(share, share, text, ROUNDING).hex()
                rolls.append((text, seed, faces, [*faces[:-1], faces[-1] + 1]))
    body = """Promise.all(given.map(async ([text, seed, ...both]) => {
        const plain = m.canonicalIfPlain(text);
        return plain ? [plain, ...await Promise.all(both.map((faces) => m.openFacesFollow(seed, plain, faces)))] : null;
    }))"""
    found = in_node("core/tabletop/faces.js", body, rolls)
    for (text, *_), one in zip(rolls, found, strict=True):
        assert one is None or (one[0] == canonical(text) and one[1:] in ([True, False], [None, None])), text
    assert [one[1] for one in found[: len(EVERYDAY)]] == [True] * len(EVERYDAY)
