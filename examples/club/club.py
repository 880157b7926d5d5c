"""A backgammon ladder: challenge the member above you, and win to take their rung. README.md says how to run it."""

import sqlite3
import uuid
from html import escape
from pathlib import Path
from string import Template

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from fairdice_client.site import BadWebhook, Site, check_webhook

HOUSE = "http://127.0.0.1:8765"
MEMBERS = {"ada": "Ada", "bo": "Bo", "cem": "Cem", "dora": "Dora"}
SETTINGS = {"rules": {"referee": "backgammon", "variant": "hypergammon", "matchLength": 1}}
PAGE = Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))

site = Site(HOUSE, "https://club.example", Path("ticket.key").read_text())
webhook_secret = Path("webhook.key").read_text()
database = sqlite3.connect("club.sqlite3", autocommit=True)
database.execute("CREATE TABLE IF NOT EXISTS matches (id PRIMARY KEY, challenger, defender, winner, ending)")


def standings() -> list[str]:
    """Worked out from the results, so a webhook that comes twice changes nothing."""
    ladder = list(MEMBERS)
    for pair in database.execute("SELECT challenger, defender FROM matches WHERE winner = challenger ORDER BY rowid"):
        lower, upper = map(ladder.index, pair)
        ladder[upper], ladder[lower] = pair
    return ladder


def open_matches() -> dict[str, str]:
    """By member."""
    rows = database.execute("SELECT id, challenger, defender FROM matches WHERE ending IS NULL")
    return {member: table for table, *pair in rows for member in pair}


def may_challenge(member: str) -> str | None:
    """The member on the rung above, if both are free."""
    ladder = standings()
    above = dict(zip(ladder[1:], ladder, strict=False)).get(member)
    return None if open_matches().keys() & {member, above} else above


def members_of(table: str) -> list[str]:
    return list(database.execute("SELECT challenger, defender FROM matches WHERE id = ?", [table]).fetchone() or [])


def visitor(request: Request) -> str:
    """A real club takes this from its own login. Here anyone can be anyone."""
    return member if (member := request.query_params.get("member", "")) in MEMBERS else ""


async def ladder_page(request: Request) -> Response:
    me, playing, rungs = visitor(request), open_matches(), ""
    for member in standings():
        action = ""
        if member in playing:
            action = f'<a href="/matches/{playing[member]}?member={me}">{"Play" if member == me else "Watch"}</a>'
        elif member == may_challenge(me):
            action = f'<form method="post" action="/matches?member={me}"><button>Challenge</button></form>'
        rungs += f"<li><b>{escape(MEMBERS[member])}</b> {'(you)' * (member == me)} {action}</li>"
    return HTMLResponse(PAGE.substitute(house=HOUSE, member=me, content=f"<ol>{rungs}</ol>"))


async def challenge(request: Request) -> Response:
    me, table = visitor(request), uuid.uuid4().hex
    if not (defender := may_challenge(me)):
        return Response("You cannot challenge anyone now.", 409)
    database.execute("INSERT INTO matches VALUES (?, ?, ?, NULL, NULL)", [table, me, defender])
    return RedirectResponse(f"/matches/{table}?member={me}", 303)


async def match_page(request: Request) -> Response:
    me, table = visitor(request), request.path_params["table"]
    if not (pair := members_of(table)):
        return Response("There is no such match.", 404)
    # Repeating this is safe, so if the house was down at the challenge, the next visit opens the table.
    await run_in_threadpool(site.open, table, pair, names=[MEMBERS[one] for one in pair], settings=SETTINGS)
    ticket = site.ticket(table, me if me in pair else None, players=pair, settings=SETTINGS)
    board = f'<fairdice-board house="{HOUSE}" ticket="{ticket}"></fairdice-board>'
    return HTMLResponse(PAGE.substitute(house=HOUSE, member=me, content=board))


async def webhook(request: Request) -> Response:
    try:
        event = check_webhook(webhook_secret, await request.body(), request.headers)
    except BadWebhook:
        return Response(status_code=400)
    if event.type == "table.closed" and (pair := members_of(table := event.data.table)):
        result = await run_in_threadpool(site.result, table, pair, settings=SETTINGS)  # Checks the signed record.
        # The first result stands: a house that is restored from a backup reports its tables again, as aborted.
        update = "UPDATE matches SET winner = ?, ending = ? WHERE id = ? AND ending IS NULL"
        database.execute(update, [result.winner, result.reason, table])
    return Response(status_code=204)


pages = [Route("/", ladder_page), Route("/matches/{table}", match_page)]
posts = [Route("/matches", challenge, methods=["POST"]), Route("/webhook", webhook, methods=["POST"])]
uvicorn.run(Starlette(routes=pages + posts), host="127.0.0.1", port=8000)
