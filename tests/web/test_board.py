"""The board by itself, in a blank page, given positions that a real match would reach only by luck."""

import pytest
from playwright.async_api import expect

from fairdice_web.bundling import bundle
from fairdice_web.site import STATIC, strings

ENTRY = STATIC / "board-test.js"
SCRIPT = """import { Turn } from "./core/backgammon/plays.js";
import { afterMoves, startingPosition } from "./core/backgammon/position.js";
import { Board } from "./ui/board.js";
Object.assign(window, { Turn, Board, afterMoves, start: startingPosition("backgammon") });"""


@pytest.fixture
async def page(device):
    page = await device("about:blank", reduced_motion="no-preference")
    words = f"export const STRINGS = {strings()!r};"
    await page.add_style_tag(path=STATIC / "styles/board.css")
    await page.add_script_tag(content=bundle(ENTRY, {ENTRY: SCRIPT, STATIC / "strings/all.js": words}))
    return page


async def test_the_first_tap_on_the_bar_picks_the_checker_up(page):
    await page.evaluate("""() => {
        const position = afterMoves(start, 1, [[6, 1]]);
        [position[0][25], position[0][13]] = [1, 6];
        window.made = [];
        const board = new Board(0, (run) => made.push(run));
        document.body.append(board.element);
        board.show({position, dice: [4, 2], roller: 0, runs: new Turn(position, 0, [4, 2], {}).waysOn([])});
    }""")
    await page.click("[data-point='25']")
    await expect(page.locator("[data-point='25']")).to_have_attribute("aria-pressed", "true")
    assert await page.evaluate("made") == []
    await page.click("[data-point='23']")
    assert await page.evaluate("made") == [[[25, 23]]]


async def test_a_read_only_board_slides_marks_the_play_and_flips(page):
    slides = await page.evaluate("""() => {
        window.board = new Board(0);
        document.body.append(board.element);
        board.show({position: start});
        board.element.getBoundingClientRect();
        const moves = [[24, 18], [18, 13]];
        board.show({position: afterMoves(start, 1, moves), play: {seat: 1, moves, dice: [6, 5]}});
        return document.getAnimations().map(({effect}) => effect.target.getAttribute("class"));
    }""")
    assert "checker seat1 played" in slides
    counts = [await page.locator(part).count() for part in (".played", ".vacated", ".old-dice .die", ".spot")]
    assert counts == [1, 1, 2, 0]
    await expect(page.get_by_role("img")).to_have_accessible_name(
        "White: 24 ×2, 13 ×5, 8 ×3, 6 ×5. Black: 24 ×1, 13 ×6, 8 ×3, 6 ×5."
    )
    middle = page.viewport_size["width"] / 2
    assert (await page.locator(".vacated").bounding_box())["x"] > middle
    await page.evaluate("board.flip(true)")
    assert (await page.locator(".vacated").bounding_box())["x"] < middle
