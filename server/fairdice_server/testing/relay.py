"""A drand relay of one's own. It signs with a fresh test key, which no client or verifier trusts unless told to."""

import secrets
import threading
from collections.abc import Callable
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self

from py_arkworks_bls12381 import G1Point, G2Point, Scalar

from fairdice_protocol.log.wire import encode
from fairdice_protocol.scene.settings import ChainName
from fairdice_protocol.tabletop.drand import CHAINS, Beacon

from ..config import wall_clock


class Clock:
    """The real time, plus whatever has been skipped. Give the same one to the house, the relay and the clients."""

    def __init__(self) -> None:
        self._skipped = 0

    def __call__(self) -> int:
        return wall_clock() + self._skipped

    def skip(self, seconds: float) -> None:
        self._skipped += round(1000 * seconds)


class Relay:
    """Serves for the length of a `with` block, at `url`. `key` is for the `beacon_key` of a house and its clients."""

    url: str

    def __init__(self, clock: Callable[[], int] = wall_clock, chain: ChainName = "drand-default") -> None:
        self._private = Scalar(secrets.randbits(250) + 1)
        public = (G1Point() if CHAINS[chain].chained else G2Point()) * self._private
        self.key = bytes(public.to_compressed_bytes()).hex()
        self.chain = CHAINS[chain]._replace(key=self.key)
        self.requests = 0
        self._clock = clock

    def beacon(self, number: int) -> Beacon:
        """A chained beacon signs the one before. A verifier checks one link only, so here that is a stand-in."""
        previous = sha256(str(number).encode()).hexdigest() * 3 if self.chain.chained else ""
        signature = bytes((self.chain.signed_point(number, previous) * self._private).to_compressed_bytes())
        return Beacon(number, signature.hex(), previous, sha256(signature).hexdigest())

    def answer(self, number: int) -> tuple[int, bytes]:
        """The HTTP status and body. Replace it to play a relay that is down, or that lies."""
        if self._clock() < 1000 * self.chain.due(number):
            return 425, b"Requested future beacon"
        return 200, encode(self.beacon(number))

    def __enter__(self) -> Self:
        relay = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                relay.requests += 1
                number = self.path.removeprefix(f"/{relay.chain.hash}/public/")
                status, body = relay.answer(int(number)) if number.isdecimal() else (404, b"")
                self.send_response(status)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, format: str, *arguments: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.shutdown()
        self._server.server_close()
