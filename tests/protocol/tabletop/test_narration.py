import msgspec
from hypothesis import given
from hypothesis import strategies as st

from fairdice_client import Check, Claims, SealedRound, Spell, Wound
from fairdice_protocol.log.wire import checked
from fairdice_protocol.tabletop.narration.correcting import correct
from fairdice_protocol.tabletop.narration.notes import notes
from fairdice_protocol.tabletop.rounds.derivation import digest
from fairdice_protocol.tabletop.rounds.sheets import Declaration, Terms
from tests.support.scenes import BO, MARA, PARTY, TAM, WOLF

DECLARED = Declaration(MARA.id, "I strike", Spell("Bolt", "2d6+1")), Declaration(TAM.id)
TAPE = SealedRound(Terms(MARA.id, 1, BO.id, 0, digest("ab" * 32), PARTY, DECLARED), "ab" * 32, None).tape


def turn(d20s=(4, 17, 9), settled=None, **claims):
    return correct(Claims(**claims), TAPE, {MARA.id: d20s, TAM.id: d20s}, settled or {})


def test_a_true_claim_needs_no_correction():
    told = Check("Mara", "stealth", 15, die=17, edge="advantage", modifier=3, total=20, success=True)
    corrected = turn(checks=(told,))
    assert corrected.corrections == {} and corrected.checks == (msgspec.structs.replace(told, hero=MARA.id),)


def test_the_die_the_modifier_and_a_forgotten_advantage_are_restored():
    corrected = turn(
        checks=(Check("mara", "Stealth", 15, die=4, modifier=1, success=False), Check("Mara", "lore", 10, die=20))
    )
    assert [(one.die, one.total, one.success) for one in corrected.checks] == [(17, 20, True), (9, 9, False)]
    assert corrected.corrections == {"advantage": 1, "modifier": 1, "outcome": 1, "die": 1}


def test_a_narrator_cannot_grant_an_edge_lower_an_armour_or_roll_a_fourth_die():
    attack = Check("Mara", "attack", 2, "wolf", die=17, edge="advantage")
    corrected = turn(checks=(attack, *[Check("Mara", "lore")] * 3, Check("Nobody", "lore"), Check("Bo", "lore")))
    assert (corrected.checks[0].die, corrected.checks[0].dc, corrected.checks[0].success) == (4, 13, False)
    assert corrected.corrections == {"advantage": 1, "difficulty": 1, "dropped": 3} and len(corrected.checks) == 3


def test_damage_is_capped_at_what_was_rolled_and_a_miss_deals_none():
    wounds = (
        [Wound("Mara", "wolf", 99)] * 3
        + [Wound("Mara", "wolf", 99, "spell")] * 2
        + [Wound("Tam", "wolf", 1, "working")]
    )
    spell = sum(TAPE.faces[f"hero:{MARA.id}:spell"]) + 1
    assert [
        one.amount
        for one in turn((20, 20, 20), wounds=wounds[:3], checks=(Check("Mara", "attack", foe="wolf"),) * 3).wounds
        + turn(wounds=wounds[3:]).wounds
    ] == [*TAPE.weapon_rolls(MARA)[:3], spell, 0, 1]
    missed = turn(checks=(Check("Mara", "attack", foe="The wolf"),), wounds=(Wound("Mara", "wolf", 3),))
    assert missed.wounds[0].amount == 0 and missed.corrections == {"damage": 1}
    hits = [blow.damage for blow in TAPE.blows(WOLF) if blow.hits(TAM.armour)]
    assert hits and [one.amount for one in turn(wounds=[Wound("wolf", "Tam", 99)] * 3).wounds] == [*hits, 0, 0][:3]


def test_leaving_the_attack_out_does_not_get_a_wound_past_it():
    for d20s, amount in (((1, 20, 20), 0), ((20, 1, 1), 2)):
        corrected = turn(d20s, wounds=(Wound("Mara", "wolf", 2),) * 2)
        assert ([one.die for one in corrected.checks], [one.amount for one in corrected.wounds]) == (
            [d20s[0]],
            [amount, 0],
        )


def test_an_ability_that_is_no_word_once_tidied_is_dropped():
    assert turn(checks=(Check("Mara", " "), Check("Mara", "İ" * 31))).corrections == {"dropped": 2}


def test_a_settled_fact_holds_against_later_claims():
    first = turn(
        checks=(Check("Tam", "medicine", stabilises="Bo"),), states={"BO": "dead"}, settles={"The Ferry": "Refused"}
    )
    assert first.settled == {BO.id: "stable", "the ferry": "refused"} == first.facts
    later = turn(settled=first.settled, states={"the ferry ": "offered", "rain": "heavy"}, settles={"Bo": "dead"})
    assert later.facts == first.settled | {"rain": "heavy"} and (later.settled, later.corrections) == ({}, {"fact": 2})


def test_a_name_or_a_fact_is_the_same_however_its_accents_are_encoded():
    hero = msgspec.structs.replace(MARA, name="\u015eule")
    assert msgspec.structs.replace(PARTY, heroes=(hero,)).find("S\u0327ULE") == hero
    corrected = turn(settled={"caf\u00e9": "burnt"}, states={"Cafe\u0301": "open"})
    assert (corrected.facts, corrected.corrections) == ({"caf\u00e9": "burnt"}, {"fact": 1})


def test_the_notes_hold_every_number_and_fact():
    text = "\n".join(notes(TAPE, {MARA.id: (4, 17, 9), TAM.id: (1, 2, 3)}, {"the ferry": "refused"}))
    wanted = (
        "4, 17, 9",
        "stealth +3 with advantage",
        "attack +5,",
        "the ferry is refused",
        f"is {TAPE.death_saves[BO.id]}.",
    )
    assert [one for one in wanted if one not in text] == [] and text.count("A blow of The wolf") == 2


WORDS = st.sampled_from(
    ["Mara", "wolf", "hero", "ability", "dc", "source", "target", "amount", "foe", "x\x00", "\ud800", "7"]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=12,
)


@given(JSON | st.fixed_dictionaries(dict.fromkeys(("story", "checks", "wounds", "states", "settles"), JSON)))
def test_no_reply_of_a_model_fails_a_turn(reply):
    claims = Claims.salvage(reply)
    assert checked(claims) == claims
    assert correct(claims, TAPE, {MARA.id: (1, 2, 3)}, {}).corrections.get("dropped", 0) >= claims.unreadable


def test_what_can_be_read_of_a_reply_is_kept():
    claims = Claims.salvage(
        {"checks": [{"hero": "Mara", "ability": "lore", "dc": "12", "why": "..."}, {"dc": 3}], "mood": 1}
    )
    assert claims == Claims(checks=(Check("Mara", "lore", 12),), unreadable=1)
