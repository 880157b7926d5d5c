"""The browser's rules of backgammon in Node, held to GNU Backgammon's answers and to Python's."""

import json
from hashlib import sha256
from random import Random

import msgspec
import pytest

from fairdice_protocol.backgammon.board import BAR, Board
from fairdice_protocol.backgammon.match import Match
from fairdice_protocol.backgammon.plays import apply_play, dice_to_play, legal_plays, ways_on
from fairdice_protocol.backgammon.rules import VARIANTS, IllegalAction, preset
from fairdice_protocol.table.guidance import Guide, guidance
from tests.fuzz.seeds import Witnessed
from tests.protocol.backgammon.games import random_actions
from tests.support.needs import shared_data
from tests.support.tables import Bench
from tests.web.node import in_node

OPTIONS = [{}, {"forced_bearoff": True}, {"home_hit_and_run": False}]
OPTIONS.append(OPTIONS[1] | OPTIONS[2])


def sides(board):
    return [list(board.mine), list(board.theirs)]


def test_the_shared_positions_agree_with_gnubg():
    rows = [json.loads(line) for line in shared_data("backgammon/legal-moves.jsonl").read_text().splitlines()]
    body = """given.map(({board, bar, dice}) => {
        const side = (counts, onBar) => [0, ...counts.map((count) => Math.max(count, 0)), onBar];
        const start = [side(board, bar[0]), side(board.map((count) => -count).reverse(), bar[1])];
        return new m.Turn(start, 0, dice, {}).plays.filter(({moves}) => moves.length).map(({position: [own, other]}) =>
            `${[...board.map((_, at) => own[at + 1] - other[24 - at]), own[25], other[25]]}`);
    })"""
    found = [
        (len(texts), sha256("\n".join(sorted(texts)).encode()).hexdigest()[:16])
        for texts in in_node("core/backgammon/plays.js", body, rows)
    ]
    assert len(rows) == 1500 and found == [(row["plays"], row["digest"]) for row in rows]


def crowded(random):
    """A position near home or near the bar, where the rules are hardest."""
    reach = random.choice([6, 6, 8, 12, BAR])
    mine = {random.randint(1, reach): random.randint(1, 3) for _ in range(random.randint(1, 4))}
    if reach == BAR:
        mine[BAR] = random.randint(1, 2)
    free = [point for point in range(1, min(reach + 2, BAR)) if point not in mine]
    return Board.of(mine, {BAR - random.choice(free): random.randint(1, 2) for _ in range(7)})


def attempt(random, board, dice):
    """Moves of about the right length, many of them illegal."""
    order, moves = list(dice_to_play(dice)), []
    random.shuffle(order)
    points = [point for point in range(1, BAR + 1) if board[point]]
    for die in order[: random.choice([0, 1, 2, 2, 3, 4, 4])]:
        source = random.choice(points)
        moves.append((source, max(source - die, 0) if random.random() < 0.95 else random.randint(0, BAR)))
        points.append(moves[-1][1])
    return tuple(moves)


def test_it_allows_and_refuses_the_plays_that_python_does():
    def unless_illegal(work, *arguments):
        try:
            return work(*arguments)
        except IllegalAction:
            return None

    random, cases, expected = Random(1), [], []
    for number in range(3000):
        board, dice = crowded(random), (random.randint(1, 6), random.randint(1, 6))
        rules, moves = preset("tavla", 1, **OPTIONS[number % 4]), attempt(random, board, dice)
        after, runs = (unless_illegal(work, board, dice, moves, rules) for work in (apply_play, ways_on))
        cases.append([sides(board), dice, msgspec.to_builtins(rules), moves])
        expected.append([len(legal_plays(board, dice, rules)) or 1, after and sides(after), runs])
    body = """given.map(([position, dice, rules, moves]) => {
        const turn = new m.Turn(position.toReversed(), 1, dice, rules);
        return [turn.plays.length, turn.after(moves)?.toReversed(), turn.waysOn(moves)];
    })"""
    assert 300 < sum(after is not None for _, after, _ in expected) < 2700
    assert in_node("core/backgammon/plays.js", body, cases) == json.loads(json.dumps(expected))


def test_it_follows_random_matches_to_pythons_positions_and_scores():
    cases, expected, endings = [], [], set()
    for seed in range(36):
        length = (0, 3, 5)[seed % 3]
        rules = preset(VARIANTS[seed % 4], length, games=0 if length else 3, **OPTIONS[seed // 4 % 4])
        match, steps = Match(rules), []
        for name, arguments in random_actions(match, seed):
            getattr(match, name)(*arguments)
            steps.append([name, *arguments])
            if match.phase == "over":
                expected.append([*match.result, sides(match.board(0)), match.crawford_game])
                endings.add(match.result.how)
            else:
                actor = match.actor
                expected.append([match.phase, actor, match.cube, match.may_double(actor), match.may_beaver(actor)])
        cases.append([msgspec.to_builtins(rules), steps])
    body = """given.flatMap(([rules, steps]) => {
        const match = new m.Match(rules), score = [0, 0];
        return steps.map(([type, first, second]) => {
            if (type === "start_game") match.startGame(match.outcome?.winner, [...score]);
            else if (type === "roll") match.rolled(first);
            else match.act(first, {type, moves: second, level: second});
            const {phase, actors, cube, mayDouble, mayBeaver, outcome} = match;
            if (!outcome) return [phase, phase === "opening" ? null : actors[0], cube, mayDouble, mayBeaver];
            score[outcome.winner] += outcome.points;
            return [outcome.winner, outcome.points, outcome.how, match.position, match.crawfordGame];
        });
    })"""
    assert endings == {"single", "gammon", "backgammon", "drop", "resignation"}
    assert in_node("core/backgammon/match.js", body, cases) == expected


@pytest.mark.parametrize(("change", "code"), [(0, None), (1, "wrong_ending"), (-1, "wrong_ending")])
def test_a_win_counts_for_what_the_board_says(change, code):
    benches = (Bench(seed, rules=preset("hypergammon", 0, games=1, cube=False)).play_out() for seed in range(99))
    bench = next(one for one in benches if one.match.result.how == "gammon")
    *events, ended = (json.loads(line) for line in bench.record().events[:-2])
    ended["points"] += change
    ended["score"][ended["winner"]] += change
    body = """(async ([first, ...rest]) => {
        const table = new m.Table(first, JSON.stringify(first));
        for (const event of rest) await table.apply(event, JSON.stringify(event));
    })(given).then(() => null, (error) => error.code)"""
    assert in_node("core/table.js", body, [*events, ended]) == code


@pytest.mark.parametrize(("hidden", "code"), [(0, None), (1, "false_guidance")])
def test_a_witness_that_holds_guidance_opens_and_is_checked(hidden, code):
    bench = Bench(rules=preset("backgammon", 1)).give_all()
    seat, events = bench.table.waiting[0], bench.record().events
    told = msgspec.to_builtins(guidance(bench.table, seat, Guide(bench.table.step)))
    entries = [
        {"type": "hello", "houseKey": bench.table.house_key, "successions": []},
        {"type": "welcome", "tableId": bench.table.id, "seat": seat, "length": len(events)},
        *({"type": "saw", "event": line} for line in events),
        told | {"runs": told["runs"][hidden:]},
    ]
    body = """(async () => {
        const checker = new m.Checker({opening: {type: "enter", takeOver: true}, seat: given[1].seat});
        for (const entry of given) await checker.take(entry);
    })().then(() => null, (error) => error.code)"""
    assert in_node("core/checker.js", body, entries) == code


def test_false_guidance_in_the_middle_of_a_witness_is_a_cheat_and_not_damage():
    bench = Witnessed(rules=preset("hypergammon", 1)).play_out()
    entries = list(map(json.loads, bench.witness().splitlines()))
    next(entry for entry in entries if entry.get("runs"))["runs"].pop()
    body = "m.resume({witness: m.memoryWitness(given)}).then((seat) => seat.open()).catch((error) => error.code)"
    assert in_node("fairdice.js", body, entries) == "false_guidance"
