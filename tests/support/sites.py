"""A site's side of the API: its calls, and a webhook receiver that checks with the `standardwebhooks` package."""

import asyncio
import json
import threading
import urllib.error
import urllib.request
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from fairdice_client.site import Site
from tests.support.network import SECRET

ISSUER = "https://site.test"
WEBHOOK_SECRET = f"whsec_{b64encode(b'a webhook secret for the tests').decode()}"
HOSTED = {"rules": {"referee": "dice", "turns": "host"}}


_threads = ThreadPoolExecutor(32)  # Not the loop's own, which a house in this process needs.


async def _in_thread(call, *arguments, **options):
    return await asyncio.wrap_future(_threads.submit(call, *arguments, **options))


class Answer(NamedTuple):
    status: int
    json: dict
    headers: object


class BackEnd:
    """A `Site` whose calls can be awaited, since the house shares the test's loop."""

    def __init__(self, url, issuer=ISSUER, **options):
        self.site = Site(url, issuer, SECRET, **options)
        self.url, self.ticket = url, self.site.ticket

    def __getattr__(self, name):
        return lambda *arguments, **options: _in_thread(getattr(self.site, name), *arguments, **options)

    async def http(self, method, path, body=None, *, authorization=None):
        authorization = f"Bearer {self.site.token()}" if authorization is None else authorization
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, {"Authorization": authorization}, method=method)

        def fetch():
            try:
                response = urllib.request.urlopen(request, timeout=20)
            except urllib.error.HTTPError as error:
                response = error
            with response:
                return Answer(response.status, json.loads(response.read()), response.headers)

        return await _in_thread(fetch)


class Receiver:
    """`answer` gives the status for each webhook whose signature holds. `tries` has them all, with their headers."""

    def __init__(self, answer=lambda webhook: 204):
        self.answer, self.tries, self.accepted, self.forged = answer, [], [], 0

    def of_type(self, event_type):
        return [webhook["data"] for webhook in list(self.accepted) if webhook["type"] == event_type]

    def __enter__(self):
        from standardwebhooks import Webhook, WebhookVerificationError

        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                try:
                    webhook = Webhook(WEBHOOK_SECRET).verify(body, dict(self.headers))
                except WebhookVerificationError:
                    receiver.forged += 1
                    return
                receiver.tries.append((self.path, dict(self.headers), body))
                if (status := receiver.answer(webhook)) < 300:
                    receiver.accepted.append(webhook)
                self.send_response(status)
                self.send_header("Location", "/elsewhere")
                self.end_headers()

            def log_message(self, *arguments):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

            def handle_error(self, *arguments):
                """A house that is killed hangs up."""

        self._server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/hook?from=house"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()
