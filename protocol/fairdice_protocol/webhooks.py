"""The secret and the signature of Standard Webhooks (standardwebhooks.com), in its symmetric scheme."""

import hmac
from base64 import b64decode, b64encode

_PREFIX = "whsec_"
_LEAST_KEY_BYTES = 24


def webhook_key(secret: str) -> bytes:
    secret = secret.removeprefix("\N{BYTE ORDER MARK}").strip()
    encoded = secret.removeprefix(_PREFIX).rstrip("=")
    try:
        key = b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        key = b""
    if not secret.startswith(_PREFIX) or len(key) < _LEAST_KEY_BYTES:
        raise ValueError(f"a webhook secret is `{_PREFIX}` and then at least {_LEAST_KEY_BYTES} random bytes in base64")
    return key


def webhook_signature(key: bytes, webhook_id: str, timestamp: int, body: bytes) -> str:
    signed = f"{webhook_id}.{timestamp}.".encode(errors="replace") + body
    return f"v1,{b64encode(hmac.digest(key, signed, 'sha256')).decode()}"
