"""The manual, the examples and the generated files are true to the code."""

import json
import re
import shutil
import subprocess
import sys
from typing import get_args

import jsonschema

from fairdice_protocol.log.errors import Code
from fairdice_protocol.messages import FromClient, FromHouse
from tests.support.needs import ROOT, program
from tests.support.network import FAIRDICE

PAGES = [ROOT / "README.md", ROOT / "vectors/README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=100, check=True).stdout


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_specification_names_every_message_and_code():
    text = "".join(path.read_text() for path in ROOT.glob("docs/*protocol.md"))
    names = [kind.__name__.lower() for kind in (*get_args(FromClient), *get_args(FromHouse))] + list(Code)
    assert [name for name in names if f"`{name}`" not in text] == []


def test_links_lead_to_a_file_and_a_heading():
    broken = []
    for page in (*PAGES, ROOT / "CHANGELOG.md"):
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_the_readme_links_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[1:] if f"]({page.relative_to(ROOT).as_posix()}" not in readme] == []


def test_code_in_the_manual_comes_from_the_examples():
    examples = "".join(path.read_text() for path in (ROOT / "examples").rglob("*.*") if path.suffix != ".pyc")
    blocks = [
        block for page in PAGES for block in re.findall(r"```(?:python|js)\n(.*?)```", page.read_text(), re.DOTALL)
    ]
    assert blocks and [block for block in blocks if block not in examples] == []


def test_the_schema_is_current_and_fits_real_events(cli):
    assert cli("schema").out == (ROOT / "docs/schema.json").read_text(), "run `make generated`"
    validator = jsonschema.Draft202012Validator(json.loads(cli("schema").out))
    for name in ("sealed-dice", "blind-backgammon"):
        record = json.loads((ROOT / f"vectors/records/{name}.json").read_text())
        for message in (record, *map(json.loads, record["events"])):
            validator.validate(message)
    assert not validator.is_valid({"type": "roll", "game": 1})


def test_the_vectors_are_what_their_script_writes(tmp_path):
    program("openssl")
    run(sys.executable, "-S", ROOT / "vectors/generate.py", tmp_path, cwd=ROOT)
    written, kept = (
        {path.relative_to(root): path.read_bytes() for path in root.rglob("*.json")}
        for root in (tmp_path, ROOT / "vectors")
    )
    assert written == kept


def test_two_players(served, tmp_path):
    command = [sys.executable, ROOT / "examples/two_players.py", served.url]
    assert len(command[1].read_text().splitlines()) < 20
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as other:
        try:
            output = run(*command, cwd=tmp_path)
            assert output == other.communicate(timeout=30)[0] and output.endswith("Every roll checked (6).\n")
        finally:
            other.kill()


def test_invite_and_watch(served, tmp_path):
    output = run(sys.executable, ROOT / "examples/invite_and_watch.py", served.url, cwd=tmp_path)
    assert (output.count(" rolls ("), output.count("Every roll checked (8).")) == (8, 2)


def test_own_bot(served):
    output = run(
        *FAIRDICE,
        "bots",
        served.url,
        "--bot",
        "own_bot:Bruiser",
        "--opponent",
        "random",
        "--tables",
        "3",
        cwd=ROOT / "examples",
    )
    assert re.search(r"own_bot:Bruiser won \d of 3 matches against random: .* \(95% interval", output)


def test_own_cheat(tmp_path):
    assert "(dice_mismatch)" in run(sys.executable, ROOT / "examples/own_cheat.py", cwd=tmp_path)


def test_hidden_rolls(tmp_path):
    run(sys.executable, ROOT / "examples/hidden_rolls.py", cwd=tmp_path)
    assert "withheld" in run(*FAIRDICE, "verify", "cave.json", cwd=tmp_path)


def test_dice_in_words(tmp_path):
    example = ROOT / "examples/dice_in_words.py"
    assert run(sys.executable, example, cwd=tmp_path).splitlines() == re.findall(r"  # (.*)", example.read_text())


def test_game_master(served, tmp_path):
    assert "withheld: 1" in run(sys.executable, ROOT / "examples/game_master.py", served.url, cwd=tmp_path)
    assert "2 verified" in run(*FAIRDICE, "audit", "cave", cwd=tmp_path)


def test_narrator(tmp_path):
    output = run(sys.executable, ROOT / "examples/narrator.py", cwd=tmp_path)
    assert all(f"'{kind}': 1" in output for kind in ("advantage", "modifier", "damage", "fact"))
    assert "Every roll checked (rounds: 1;" in output


def test_a_sites_own_test(tmp_path):
    shutil.copy(ROOT / "examples/test_with_a_house.py", tmp_path)
    assert "1 passed" in run(sys.executable, "-m", "pytest", "-q", cwd=tmp_path)
