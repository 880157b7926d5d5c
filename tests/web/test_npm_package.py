"""The packed tarball of fairdice-client, installed outside the checkout."""

import asyncio
import json
import shutil
import subprocess
import sys

import pytest
from playwright.async_api import expect

from fairdice_protocol import __version__
from tests.support.browsing import AUTOPLAY
from tests.support.needs import ROOT, node_package, program
from tests.support.network import SECRET, Embedded, ticket
from tests.web.host_site import host_site

pytestmark = pytest.mark.slow

UNDER_NODE = """import { create, join, verify } from "fairdice-client";
import "fairdice-client/board"; // As a server that renders a site's pages would.

const first = await (await create(process.argv[2])).open();
const second = await (await join(await first.invitation())).open();
await Promise.all([first.roll(), second.expect(0)]);
await first.stop();
const { verdict, proofs: [proof] } = await second.result();
const honest = await verify(JSON.stringify(proof));
proof.rolls[0].dice[0] = (proof.rolls[0].dice[0] % 6) + 1;
console.log(verdict, honest.verdict, (await verify(JSON.stringify(proof))).finding.code);
"""
# An unused @ts-expect-error is an error, so these fail if a type is `any`.
CLIENT_TYPES = """import { Finding, enter, match, verify, type Report, type Seat } from "fairdice-client";

const seat: Seat = await match("https://dice.example.com", {}, { name: "Ada" });
const report: Report = await verify("{}", { seal: "5J8Z-XF1R" });
export const facts: [number, boolean, string[]] = [seat.number, report.finding instanceof Finding, report.passed];
// @ts-expect-error
await enter("https://dice.example.com", "ticket", { takeOver: "yes" });
// @ts-expect-error
await seat.expect("first");
"""
PAGE = """import "fairdice-client/board";
import type { Result } from "fairdice-client/board";

const query = new URLSearchParams(location.search);
for (const ticket of query.getAll("ticket")) {
  const board = document.createElement("fairdice-board");
  board.house = query.get("house") ?? "";
  board.ticket = ticket;
  board.addEventListener("fairdice-result", ({ detail }) => {
    const result: Result = detail;
    document.title += ` ${result.verdict}`;
    // @ts-expect-error
    void detail.loser;
  });
  document.body.append(board);
}
"""


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    node_package("typescript")
    folder = tmp_path_factory.mktemp("project")
    run(sys.executable, ROOT / "npm/build.py", folder, cwd=folder)
    (folder / "package.json").write_text('{"type": "module", "private": true}')
    run(program("npm"), "install", "--offline", "--no-audit", f"./fairdice-client-{__version__}.tgz", cwd=folder)
    return folder


def test_it_plays_and_verifies_under_node(project, served):
    (project / "play.js").write_text(UNDER_NODE)
    assert run(program("node"), "play.js", served.url, cwd=project) == "verified verified dice_mismatch\n"


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (CLIENT_TYPES, {"module": "nodenext", "lib": ["esnext"]}),
        (PAGE, {"module": "preserve", "lib": ["esnext", "dom"]}),
    ],
    ids=["node", "page"],
)
def test_its_declarations_hold_under_strict_typescript(project, source, options):
    (project / "typed.ts").write_text(source)
    strict = {"strict": True, "skipLibCheck": False, "noEmit": True, "target": "esnext", "types": []}
    (project / "tsconfig.json").write_text(json.dumps({"compilerOptions": strict | options, "files": ["typed.ts"]}))
    run(node_package(".bin/tsc"), cwd=project)


@pytest.mark.parametrize("way", ["vite", "copied"])
async def test_a_site_that_serves_it_needs_no_page_of_the_house(project, way, device, tmp_path):
    (project / "page.ts").write_text(PAGE)
    (project / "index.html").write_text(
        '<!doctype html><title>Ours</title><script type="module" src="page.ts"></script>'
    )
    (built := tmp_path / "built").mkdir()
    rules = {"referee": "backgammon", "variant": "hypergammon", "matchLength": 1}
    tickets = [ticket(sub=name, settings={"rules": rules}) for name in ("ada", "bo")]
    with host_site(built) as url:
        async with Embedded(tmp_path / "house", ticket_secret=SECRET, origins=(url,)) as house:
            if way == "vite":
                await asyncio.to_thread(run, node_package(".bin/vite"), "build", "--outDir", built, cwd=project)
            else:
                shutil.copy(project / "node_modules/fairdice-client/board.bundle.js", built)
                boards = (f'<fairdice-board house="{house.url}" ticket="{one}"></fairdice-board>' for one in tickets)
                (built / "index.html").write_text(
                    f'<script type="module" src="board.bundle.js"></script>{"".join(boards)}'
                )
            page = await device(f"{url}/?house={house.url}&ticket={'&ticket='.join(tickets)}")
            await expect(page.locator(".felt").first).to_have_css("fill", "rgb(29, 85, 70)")
            await page.evaluate(AUTOPLAY)
            await expect(page.locator(".outcome [data-verdict=verified]")).to_have_count(2)
            if way == "vite":
                await expect(page).to_have_title("Ours verified verified")
