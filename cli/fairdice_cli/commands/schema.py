"""Prints the JSON Schema of every message and of a record, generated from the types that the code itself uses."""

import json

import msgspec

from fairdice_protocol.log.record import Record
from fairdice_protocol.messages import VERSION, FromClient, FromHouse

from ..arguments import Parser


def run(arguments: list[str]) -> int:
    Parser("schema", __doc__).parse_args(arguments)
    (from_client, from_house, _), definitions = msgspec.json.schema_components([FromClient, FromHouse, Record])
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"fairdice protocol, version {VERSION}",
        "anyOf": [{"$ref": f"#/$defs/{name}"} for name in ("FromClient", "FromHouse", "Record")],
        "$defs": {"FromClient": from_client, "FromHouse": from_house, **definitions},
    }
    print(json.dumps(schema, indent=1))
    return 0
