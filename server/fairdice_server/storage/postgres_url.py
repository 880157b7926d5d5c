"""Reads a PostgreSQL URL as `psql` does, with its service file and PG* variables.

asyncpg reads URLs too, but sends the options that it does not know to the server, and lets the host and port before
the `?` win over those after it. So it is given only the options that it knows, and one host at a time.
"""

import configparser
import os
import re
import ssl
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

_URL = re.compile(
    r"postgres(?:ql)?://(?:(?P<user>[^:@/?]*)(?::(?P<password>[^@/]*))?@)?"
    r"(?P<hosts>[^/?@]*)(?:/(?P<dbname>[^?@]*))?(?:\?(?P<query>.*))?"
)
_HOST = re.compile(r"(?:\[([^\]]+)\]|([^:\[\]]*))(?::([0-9]*))?")
_WORD = r"(?:\\.|[^\s\\])+"
_SERVER_OPTION = re.compile(rf"(?:-c\s*|--)([\w.-]+)=((?:{_WORD})?)|{_WORD}")
_UNREADABLE = "its URL cannot be read; percent-encode any @, /, ? or & in a password or name"

_FOR_ASYNCPG = {
    *("dbname", "user", "password", "passfile", "target_session_attrs", "krbsrvname", "gsslib"),
    *("sslmode", "sslnegotiation", "sslcert", "sslkey", "sslpassword", "sslrootcert", "sslcrl"),
    *("ssl_min_protocol_version", "ssl_max_protocol_version"),
}
_SOCKET_OPTIONS = {"keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout"}
_READ_HERE = {
    *("host", "hostaddr", "port", "service", "connect_timeout", "options"),
    *("application_name", "fallback_application_name"),
}
# None of these protects anything, or changes what is stored.
_IGNORED = {
    *("client_encoding", "gssdelegation", "load_balance_hosts"),
    *("max_protocol_version", "sslcompression", "sslkeylogfile"),
}
# With any value but those listed, each asks for something that asyncpg cannot do.
_LIMITED: dict[str, tuple[str, ...]] = {
    "channel_binding": ("disable", "prefer"),
    "gssencmode": ("disable", "prefer"),
    "min_protocol_version": ("3.0",),
    "replication": ("0", "false", "no", "off"),
    "sslcertmode": ("allow",),
    "sslsni": ("1",),
    **dict.fromkeys(("require_auth", "requirepeer", "sslcrldir", "scram_client_key", "scram_server_key"), ()),
    **dict.fromkeys(("oauth_issuer", "oauth_client_id", "oauth_client_secret", "oauth_scope"), ()),
}
_KNOWN = _FOR_ASYNCPG | _SOCKET_OPTIONS | _READ_HERE | _IGNORED | _LIMITED.keys()
_VARIABLES = {name: "PG" + name.replace("_", "").upper() for name in _KNOWN} | {
    "application_name": "PGAPPNAME",
    "connect_timeout": "PGCONNECT_TIMEOUT",
    "dbname": "PGDATABASE",
}
_SSL_MODES = ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")


class BadUrl(Exception):
    """Its message shows no password."""


@dataclass(frozen=True, repr=False)
class Target:
    addresses: list[tuple[str | None, int]]  # To be tried in turn. No host means this machine.
    driver_options: dict[str, str]
    connect_timeout: int | None  # In seconds, for each address.
    socket_options: dict[str, int]
    startup: dict[str, str]  # Sent on connecting, where a pooler takes only a few.
    settings: dict[str, str]  # Set once connected.


def read_url(url: str) -> Target:
    """Raises `BadUrl`."""
    given = _options_in(url)
    environment = {name: os.environ[variable] for name, variable in _VARIABLES.items() if variable in os.environ}
    if os.environ.get("PGREQUIRESSL") == "1":
        environment.setdefault("sslmode", "require")
    service = _service(name) if (name := (environment | given).get("service")) else {}
    options = {name: value for name, value in (environment | service | given).items() if value}

    for name, allowed in _LIMITED.items():
        if name in options and options[name] not in allowed:
            advice = f"it can be {' or '.join(allowed)}" if allowed else "leave it out"
            raise BadUrl(f"fairdice cannot do what the option {name} asks; {advice}")
    options |= _tls_options(options)

    settings, other_words = _server_options(options.get("options", ""))
    startup = {
        "application_name": options.get("application_name", options.get("fallback_application_name", "fairdice"))
    }
    if other_words:
        startup["options"] = " ".join(other_words)
    timeout = _number("connect_timeout", options.get("connect_timeout", "3"))
    return Target(
        _addresses(options),
        {name: value for name, value in options.items() if name in _FOR_ASYNCPG},
        timeout if timeout > 0 else None,
        {name: _number(name, value) for name, value in options.items() if name in _SOCKET_OPTIONS},
        startup,
        settings,
    )


def _options_in(url: str) -> dict[str, str]:
    if not (parts := _URL.fullmatch(url)):
        raise BadUrl(_UNREADABLE)
    options = {name: unquote(parts[name]) for name in ("user", "password", "dbname") if parts[name]}
    hosts, ports = [], []
    for text in parts["hosts"].split(","):
        if not (address := _HOST.fullmatch(text)):
            raise BadUrl(_UNREADABLE)
        hosts.append(unquote(address[1] or address[2]))
        ports.append(address[3] or "")
    options |= {name: ",".join(values) for name, values in (("host", hosts), ("port", ports)) if any(values)}

    query = parts["query"] or ""
    may_be_password = "@" in query
    for pair in filter(None, query.split("&")):
        name, equals, value = map(unquote, pair.partition("="))
        if (name, value) in (("ssl", "true"), ("requiressl", "1")):
            name, value = "sslmode", "require"
        elif (name, value) == ("requiressl", "0"):
            continue
        elif name == "database":
            name = "dbname"
        if not equals or (name not in _KNOWN and may_be_password):
            raise BadUrl(f"{_UNREADABLE}, and check the names of its options")
        if name not in _KNOWN:
            raise BadUrl(f"its URL has the unknown option {name}; a server's setting goes in options=-c%20NAME%3DVALUE")
        options[name] = value
        may_be_password |= name.endswith("password")
    return options


def _service(name: str) -> dict[str, str]:
    path = os.environ.get("PGSERVICEFILE") or os.path.expanduser("~/.pg_service.conf")
    services = configparser.ConfigParser(interpolation=None)
    try:
        services.read(path, encoding="utf-8")
    except configparser.Error, UnicodeDecodeError:  # The message may quote a password.
        raise BadUrl(f"the service file {path} cannot be read") from None
    if name not in services:
        raise BadUrl(f"the service {name} is not in {path}")
    if unknown := services[name].keys() - _KNOWN:
        raise BadUrl(f"the service {name} has the unknown option {min(unknown)}")
    return dict(services[name])


def _tls_options(options: dict[str, str]) -> dict[str, str]:
    """Settles sslmode and sslrootcert, and checks the files, since Python's error for a missing one has no name."""
    system = options.get("sslrootcert") == "system"
    mode = options.get("sslmode", "verify-full" if system else "prefer")
    if mode not in _SSL_MODES:
        raise BadUrl(f"the option sslmode must be one of {', '.join(_SSL_MODES)}")
    settled = {"sslmode": mode}
    if system:
        if mode != "verify-full":
            raise BadUrl("sslrootcert=system needs sslmode=verify-full")
        paths = ssl.get_default_verify_paths()
        settled["sslrootcert"] = os.environ.get(paths.openssl_cafile_env, paths.openssl_cafile)

    files = {} if mode == "disable" else {"sslcert": "client certificate", "sslkey": "client key"}
    if mode in ("require", "verify-ca", "verify-full"):
        files |= {"sslrootcert": "root certificate", "sslcrl": "revocation list"}
    for name, what in files.items():
        if path := (options | settled).get(name):
            try:
                Path(path).open("rb").close()
            except OSError as error:
                raise BadUrl(f"the {what} file {path} ({name}) cannot be read: {error.strerror}") from None
    return settled


def _addresses(options: dict[str, str]) -> list[tuple[str | None, int]]:
    hosts = options.get("host", "").split(",")
    if "hostaddr" in options:
        numeric = options["hostaddr"].split(",")
        if "host" in options and hosts != numeric and options["sslmode"] == "verify-full":
            raise BadUrl("fairdice cannot check a certificate for host while connecting to hostaddr; give only host")
        if "host" in options and len(hosts) != len(numeric):
            raise BadUrl("the option hostaddr must have one address for each host")
        hosts = [address or hosts[place % len(hosts)] for place, address in enumerate(numeric)]
    ports = [_number("port", port or "5432") for port in options.get("port", "").split(",")]
    if len(ports) == 1:
        ports *= len(hosts)
    if len(ports) != len(hosts) or not all(0 < port < 65536 for port in ports):
        raise BadUrl("the port must be from 1 to 65535, given once or for each host")
    return [(host or None, port) for host, port in zip(hosts, ports, strict=True)]


def _server_options(text: str) -> tuple[dict[str, str], list[str]]:
    """Splits the option `options` into settings (-c NAME=VALUE or --NAME=VALUE) and any other words."""
    settings, other_words = {}, []
    for found in _SERVER_OPTION.finditer(text):
        if found[1]:
            settings[found[1].replace("-", "_").lower()] = re.sub(r"\\(.)", r"\1", found[2])
        else:
            other_words.append(found[0])
    return settings, other_words


def _number(name: str, text: str) -> int:
    if not re.fullmatch(r"-?[0-9]{1,9}", text.strip()):
        raise BadUrl(f"the option {name} must be a whole number")
    return int(text)
