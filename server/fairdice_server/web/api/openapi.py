"""The API's OpenAPI 3.1 document, made from the structs that its calls read and write."""

from collections.abc import Sequence
from typing import Any

import msgspec

from fairdice_protocol import __version__
from fairdice_protocol.site import NewTable, Problem, Webhook

from ..replies import API, JSON, PROBLEM
from .operations import Operation

_REFERENCE = "#/components/schemas/{name}"
_TOKEN = 'A JWT, signed like a ticket, with the claims `iss`, `exp` and `"role": "site"`.'
_WEBHOOKS = {
    "table.closed": "A table has closed.",
    "table.turn": "A table has started to wait for a player who is not connected.",
}


def openapi_document(operations: Sequence[Operation]) -> dict[str, Any]:
    kinds = [Problem, Webhook, *(kind for one in operations for kind in (one.body, one.reply) if kind)]
    references, schemas = msgspec.json.schema_components(kinds, ref_template=_REFERENCE)
    reference = dict(zip(kinds, references, strict=True))

    def content(kind: type, media_type: str = JSON) -> dict[str, Any]:
        return {"content": {media_type: {"schema": reference[kind]}}}

    paths: dict[str, dict[str, Any]] = {}
    for one in operations:
        successes = {"200": "Done", "201": "Opened"} if one.body is NewTable else {"200": "Done"}
        responses = {status: {"description": text, **content(one.reply)} for status, text in successes.items()}
        described = paths.setdefault(API + one.path, {})[one.method.lower()] = {
            "operationId": one.handler.__name__,
            "description": one.handler.__doc__ or "",
            "parameters": _parameters(one),
            "responses": responses | {"default": {"description": "Refused", **content(Problem, PROBLEM)}},
        }
        if one.body:
            described["requestBody"] = {"required": one.body is NewTable, **content(one.body)}
    delivery = {"requestBody": content(Webhook), "responses": {"2XX": {"description": "Received"}}, "security": []}
    return {
        "openapi": "3.1.0",
        "info": {"title": "The fairdice site API", "version": __version__},
        "paths": paths,
        "webhooks": {name: {"post": {"description": text, **delivery}} for name, text in _WEBHOOKS.items()},
        "security": [{"site": []}],
        "components": {
            "schemas": schemas,
            "securitySchemes": {
                "site": {"type": "http", "scheme": "bearer", "bearerFormat": "JWT", "description": _TOKEN}
            },
        },
    }


def _parameters(operation: Operation) -> list[dict[str, Any]]:
    _, schemas = msgspec.json.schema_components([operation.parameters])
    parameters = []
    for name, schema in schemas[operation.parameters.__name__]["properties"].items():
        in_path = f"{{{name}}}" in operation.path
        parameters.append({"name": name, "in": "path" if in_path else "query", "required": in_path, "schema": schema})
    return parameters
