"""Writes static/core/schema.js, the browser's tests of each message's shape, from the protocol's own structs."""

import json
from typing import Any

from msgspec import inspect

from fairdice_protocol.log import wire
from fairdice_protocol.log.record import Record
from fairdice_protocol.messages import Notice
from fairdice_protocol.scene.events import AnySceneEvent
from fairdice_protocol.scene.kind import SCENE
from fairdice_protocol.table.events import AnyEvent
from fairdice_protocol.table.kind import TABLE

_HEADER = """// The exact fields of all that a house may say.
// `make generated` writes this from the Python structs: do not edit it.
/* eslint-disable no-control-regex */

import { absentOr, anyOf, between, byTag, exactly, having, listOf, mapOf, oneOf, orNull } from "./fields.js";
import { isAnything, isFlag, isText, text, tupleOf } from "./fields.js";
"""
_SCALARS = ("Hex32", "Signature", "Uuid", "Name", "Count", "Instant", "SeatNumber", "MemberNumber", "Face")


def javascript() -> str:
    module = _Module()
    for name in _SCALARS:
        module.define(name, getattr(wire, name))
    module.test(inspect.type_info(Record))
    module.define("Notice", Notice)
    module.export("NOTICE_TYPES", json.dumps(_tags(Notice)))
    for kind, events in ((TABLE, AnyEvent), (SCENE, AnySceneEvent)):
        module.define(f"{kind.name.title()}Event", events)
        module.export(f"{kind.name.upper()}_EVENTS", json.dumps({"first": kind.first_event, "all": _tags(events)}))
    return "\n".join([_HEADER, *(f"export const {name} = {value};" for name, value in module.exports.items()), ""])


def _tags(union: Any) -> list[str]:
    return [struct.__struct_config__.tag for struct in union.__args__]


class _Module:
    """Collects definitions, each after those that it uses."""

    def __init__(self) -> None:
        self.exports: dict[str, str] = {}
        self._names: dict[str, str] = {}  # Of each test that has one, by its source.

    def export(self, name: str, source: str) -> str:
        """Returns the name, which is changed if another struct has taken it."""
        if source not in self._names:
            while name in self.exports:
                name += "_"
            self.exports[name], self._names[source] = source, name
        return self._names[source]

    def define(self, name: str, annotation: Any) -> None:
        self.export(f"is{name}", self.test(inspect.type_info(annotation)))

    def test(self, shape: inspect.Type) -> str:
        source = self._source(shape)
        return self._names.get(source, source)

    def _source(self, shape: inspect.Type) -> str:
        match shape:
            case inspect.Metadata():
                return self.test(shape.type)
            case inspect.AnyType() | inspect.RawType():
                return "isAnything"
            case inspect.BoolType():
                return "isFlag"
            case inspect.IntType(gt=None, lt=None, multiple_of=None):
                return f"between({'-Infinity' if shape.ge is None else shape.ge}, {_most(shape.le)})"
            case inspect.StrType(pattern=None, min_length=None, max_length=None):
                return "isText"
            case inspect.StrType():
                return f"text(/{shape.pattern or '^'}/, {shape.min_length or 0}, {_most(shape.max_length)})"
            case inspect.LiteralType():
                return f"oneOf({', '.join(map(json.dumps, shape.values))})"
            case inspect.TupleType():
                return f"tupleOf({', '.join(map(self.test, shape.item_types))})"
            case inspect.VarTupleType() | inspect.ListType():
                return f"listOf({self.test(shape.item_type)}, {shape.min_length or 0}, {_most(shape.max_length)})"
            case inspect.DictType(min_length=None):
                return f"mapOf({self.test(shape.value_type)}, {self.test(shape.key_type)}, {_most(shape.max_length)})"
            case inspect.UnionType():
                return self._union(shape)
            case inspect.StructType(array_like=False):
                return self._struct(shape)
        raise NotImplementedError(f"the browser has no test for {shape}")

    def _union(self, union: inspect.UnionType) -> str:
        if union.includes_none:
            rest = tuple(one for one in union.types if not isinstance(one, inspect.NoneType))
            return f"orNull({self.test(rest[0] if len(rest) == 1 else inspect.UnionType(rest))})"
        structs = [one for one in union.types if isinstance(one, inspect.StructType)]
        if len(structs) < len(union.types):
            return f"anyOf({', '.join(map(self.test, union.types))})"
        cases = ", ".join(f"{json.dumps(one.tag)}: {self.test(one)}" for one in structs)
        return f"byTag({json.dumps(structs[0].tag_field)}, {{ {cases} }})"

    def _struct(self, struct: inspect.StructType) -> str:
        fields = {struct.tag_field: f"oneOf({json.dumps(struct.tag)})"} if struct.tag_field else {}
        for field in struct.fields:
            test = self.test(field.type)
            fields[field.encode_name] = test if field.required else f"absentOr({test})"
        body = "".join(f"  {name}: {test},\n" for name, test in fields.items())
        combinator = "exactly" if struct.forbid_unknown_fields else "having"
        return self.export(f"is{struct.cls.__name__}", f"{combinator}({{\n{body}}})")


def _most(limit: int | None) -> str:
    return "Infinity" if limit is None else str(limit)


if __name__ == "__main__":
    print(javascript(), end="")
