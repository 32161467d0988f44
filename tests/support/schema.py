"""The documented schema of the JSON report."""

import functools
import json

from .needs import need
from .product import REPO

SCHEMA = json.loads((REPO / "share/doc/report.schema.json").read_text())


@functools.cache
def _validator():
    try:
        from jsonschema import Draft202012Validator
    except ImportError:
        need(False, "jsonschema (Debian package python3-jsonschema)")
    Draft202012Validator.check_schema(SCHEMA)
    return Draft202012Validator(SCHEMA)


def _with_bases(schema):
    yield schema
    referred = [SCHEMA["$defs"][schema["$ref"].split("/")[-1]]] if "$ref" in schema else []
    for base in (*referred, *schema.get("allOf", ()), *schema.get("anyOf", ())):
        yield from _with_bases(base)


def _undocumented(value, schema, path):
    parts = list(_with_bases(schema))
    if isinstance(value, list):
        items = next(part["items"] for part in parts if "items" in part)
        for item in value:
            yield from _undocumented(item, items, f"{path}[]")
    if isinstance(value, dict):
        for key, member in value.items():
            found = (part.get("properties", {}).get(key) or part.get("additionalProperties") for part in parts)
            described = next(filter(None, found), None)
            yield from _undocumented(member, described, f"{path}.{key}") if described else [f"{path}.{key}"]


def validated(text):
    """Parses a report. The schema allows further members, for later releases, but this does not."""
    document = json.loads(text)
    _validator().validate(document)
    missing = set(_undocumented(document, SCHEMA, ""))
    assert not missing, f"the schema lacks {sorted(missing)}"
    return document
