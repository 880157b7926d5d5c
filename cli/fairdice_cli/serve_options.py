"""The flags of `serve`, and the configuration that they give."""

import argparse
import ssl
from pathlib import Path
from urllib.parse import urlsplit

from fairdice_server import Config, Limits
from fairdice_server.config import USUAL_CONNECTIONS, USUAL_DOWNLOAD_RATE, USUAL_OPEN_TABLES, USUAL_REQUEST_RATE

from .arguments import Failure, beacon_key, between
from .house_options import HouseParser

_PER_ADDRESS = "for one address (default: {:,}, and ten times that for this machine itself)"
_LIMITS = {
    "connections": _PER_ADDRESS.format(USUAL_CONNECTIONS),
    "open_tables": _PER_ADDRESS.format(USUAL_OPEN_TABLES),
    "request_rate": f"new connections and HTTP requests a second, {_PER_ADDRESS.format(USUAL_REQUEST_RATE)}",
    "download_rate": f"bytes of proofs and records a second, {_PER_ADDRESS.format(USUAL_DOWNLOAD_RATE)}",
    "message_rate": "a second, on one connection; anything but a play or a roll counts as more",
    "spectators": "at one table or scene",
    "log_events": "in one table or scene",
    "log_bytes": "in one scene",
    "chain_links": "the maxRolls of a blind game",
    "backlog_bytes": "of replies that a client has not read",
}


def serve_parser(description: str | None) -> HouseParser:
    parser = HouseParser("serve", description, keys=True)
    add = parser.add_argument
    add("--host", default=Config.host, help="the address to listen on (default: %(default)s)")
    add("--port", type=between(0, 65535), default=Config.port, help="0 picks a free one (default: %(default)s)")
    add("--tls-cert", metavar="FILE", help="the certificate chain, in PEM")
    add("--tls-key", metavar="FILE", help="its private key, if that is not in the same file")
    add("--ticket-secret", metavar="FILE", help="holds the secret with which a site signs its tickets (HS256)")
    add("--webhook", metavar="URL", help="where to post the results of sites' tables")
    add("--webhook-secret", metavar="FILE", help="holds the whsec_... secret with which webhooks are signed")
    add("--guests", action="store_true", help="with tickets, let in those who have no ticket too")
    add("--no-computer", action="store_true", help="offer no computer opponent")
    add("--no-reviews", action="store_true", help="review no matches, even with the engine installed")
    add("--drain", metavar="SECONDS", type=between(0, 3600), default=0, help="serve on, not ready, after SIGTERM")
    grace = "to return, at no cost, for a seat that a fault has disconnected (default: %(default)d)"
    add("--grace", metavar="SECONDS", type=between(0, 3600), default=Config.grace, help=grace)
    add("--log", choices=("text", "json"), help="the log's form (default: text on a terminal, otherwise json)")
    add("--beacon-key", metavar="HEX", type=beacon_key, help="a test relay's key, in place of drand's")
    repeated = parser.add_argument_group("these may be repeated")
    for flag, metavar, kind, summary in (
        ("--ticket-key", "FILE", str, "a site's public keys for its tickets, as PEM, a JWK or a JWKS"),
        ("--origin", "URL", _origin, "another site whose pages may connect, such as https://example.com"),
        ("--proxy", "NETWORK", str, "whose X-Forwarded-For is believed, or 'none' (default: this machine)"),
        ("--metrics-from", "NETWORK", str, "who may read /metrics, such as 127.0.0.1 (default: nobody)"),
        ("--referee", "NAME", str, "a plug-in's rules to load; one that hangs stops the house (default: none)"),
        ("--relay", "URL", _relay, "a drand relay (default: four public ones)"),
    ):
        repeated.add_argument(flag, metavar=metavar, type=kind, action="append", default=[], help=summary)
    limits = parser.add_argument_group("limits")
    for name, summary in _LIMITS.items():
        usual = getattr(Limits, name)
        summary += f" (default: {usual:,})" if usual else ""
        limits.add_argument(f"--max-{name.replace('_', '-')}", metavar="N", type=between(1, 2**31), help=summary)
    handshake = "for the handshake, and again for the first message (default: %(default)d)"
    limits.add_argument(
        "--max-handshake", metavar="SECONDS", type=between(1, 600), default=Config.greeting_timeout, help=handshake
    )
    parser.all_are_settings()
    return parser


def config_from(options: argparse.Namespace) -> Config:
    limits = {name: value for name in _LIMITS if (value := getattr(options, f"max_{name}"))}
    return Config(
        data=options.data,
        keys=options.keys,
        database=options.database,
        host=options.host,
        port=options.port,
        tls=_tls(options.tls_cert, options.tls_key),
        origins=tuple(options.origin),
        proxies=_networks(options.proxy) if options.proxy else None,
        metrics_from=_networks(options.metrics_from),
        ticket_secret=None if options.ticket_secret is None else _text_in(options.ticket_secret, "--ticket-secret"),
        ticket_key=tuple(_text_in(path, "--ticket-key") for path in options.ticket_key),
        webhook=options.webhook,
        webhook_secret=options.webhook_secret and _text_in(options.webhook_secret, "--webhook-secret").decode(),
        guests=options.guests or None,
        limits=Limits(**limits),
        referees=tuple(options.referee),
        relays=tuple(options.relay) or Config.relays,
        beacon_key=options.beacon_key,
        grace=options.grace,
        greeting_timeout=options.max_handshake,
    )


def _origin(text: str) -> str:
    """As a browser spells it."""
    parts = urlsplit(text.strip().lower())
    if not parts.scheme or not parts.netloc or parts.path.strip("/") or "*" in text:
        raise argparse.ArgumentTypeError("must be a scheme and a host, such as https://example.com")
    return f"{parts.scheme}://{parts.netloc.removesuffix(':443' if parts.scheme == 'https' else ':80')}"


def _relay(text: str) -> str:
    if not text.startswith(("http://", "https://")):
        raise argparse.ArgumentTypeError("must begin with https:// or http://")
    return text


def _networks(given: list[str]) -> tuple[str, ...]:
    return tuple(network for network in given if network != "none")


def _text_in(path: str, flag: str) -> bytes:
    try:
        return Path(path).read_text(encoding="utf-8-sig").strip().encode()
    except (OSError, UnicodeError) as error:  # The path is not shown, in case it is the secret itself.
        raise Failure(f"{flag} must name a text file: {getattr(error, 'strerror', 'not UTF-8')}") from None


def _tls(certificate: str | None, key: str | None) -> ssl.SSLContext | None:
    if certificate is None:
        if key:
            raise Failure("--tls-key needs --tls-cert")
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key, password="")
    except OSError as error:
        cause = (
            "they are not a PEM certificate and its unencrypted key"
            if isinstance(error, ssl.SSLError)
            else error.strerror
        )
        raise Failure(f"cannot use --tls-cert and --tls-key: {cause}") from None
    return context
