from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from fairdice_client.site import BadWebhook, Site, check_webhook

HOUSE = "http://127.0.0.1:8765"
PLAYERS = ["ada", "bo"]
SETTINGS = {"rules": {"referee": "backgammon", "variant": "hypergammon", "matchLength": 1}}
site = Site(HOUSE, "https://my-site.example", Path("ticket.key").read_text())


def match_page(request: Request) -> Response:
    table = request.path_params["table"]
    player = request.query_params.get("player")  # A real site takes this from its own login.
    site.open(table, PLAYERS, names=["Ada", "Bo"], settings=SETTINGS)  # Repeating it is safe.
    ticket = site.ticket(table, player if player in PLAYERS else None)  # Anyone else may watch.
    return HTMLResponse(f"""<!doctype html>
        <html lang="en"><meta name="viewport" content="width=device-width"><title>My site</title>
        <script type="module" src="{HOUSE}/static/board.js"></script>
        <fairdice-board house="{HOUSE}" ticket="{ticket}"></fairdice-board>""")


async def webhook(request: Request) -> Response:
    try:
        event = check_webhook(Path("webhook.key").read_text(), await request.body(), request.headers)
    except BadWebhook:
        return Response(status_code=400)
    if event.type == "table.closed":
        # This replays every roll and play of the signed record, instead of taking the house's word.
        result = await run_in_threadpool(site.result, event.data.table, PLAYERS, settings=SETTINGS)
        print(f"Match {result.table}: {result.winner or 'nobody'} won ({result.reason}, {result.verdict})", flush=True)
    return Response(status_code=204)


app = Starlette(routes=[Route("/match/{table:int}", match_page), Route("/webhook", webhook, methods=["POST"])])
uvicorn.run(app, host="127.0.0.1", port=8000, log_level="warning")
