"""Lists what a release offers: its routes, API fields, commands, flags, settings, jobs and migrations.

A surface maps the name of each part, such as `command serve`, to the list of what that part has.
"""

import json
import re
from pathlib import Path

_INTROSPECT = Path(__file__).with_name("introspect.py")


def surface_of(site, client):
    surface = json.loads(site.run_python(_INTROSPECT, site.code))
    documented = _documented_settings(site.code)
    surface["settings that are documented"] = sorted(documented)
    surface["settings that are read"] = sorted(documented.intersection(surface["settings that are read"]))
    return surface | operations(client.get_json("/api/schema/?format=json"))


def _documented_settings(code):
    page = (code / "docs/settings.md").read_text()
    names = set()
    for first_cell in re.findall(r"^\|([^|]*)\|", page, re.MULTILINE):
        names.update(re.findall(r"`([A-Z][A-Z0-9_]+)`", first_cell))
    return names


def operations(document):
    """Returns the parameters and fields of each operation in an OpenAPI document."""
    described = {}
    for path, methods in document["paths"].items():
        route = re.sub(r"{\w+}", "{}", path)
        for method, operation in methods.items():
            described[f"{method.upper()} {route}"] = sorted(set(_describe(operation, document)))
    return described


def _describe(operation, document):
    for parameter in operation.get("parameters", []):
        if parameter["in"] == "path":
            continue
        name = f"parameter {parameter['name']}"
        yield from _fields(name, parameter["schema"], document)
        if not parameter.get("required"):
            yield f"{name} is optional"
    for media_type, body in operation.get("requestBody", {}).get("content", {}).items():
        yield from _fields(f"request {media_type} body", body["schema"], document)
    for status, response in operation["responses"].items():
        yield f"answer {status}"
        for body in response.get("content", {}).values():
            yield from _fields(f"answer {status} body", body["schema"], document)


def _fields(name, schema, document):
    """References are followed, because a component's name is in no request and no answer."""
    if "$ref" in schema:
        component = schema["$ref"].rpartition("/")[2]
        schema = document["components"]["schemas"][component]
    yield f"{name}: {schema['type']}" if "type" in schema else name
    for value in schema.get("enum", []):
        yield f"{name} = {value}"
    for key, field in schema.get("properties", {}).items():
        yield from _fields(f"{name}.{key}", field, document)
    for keyword in ("items", "additionalProperties"):
        if isinstance(schema.get(keyword), dict):
            yield from _fields(f"{name}[]", schema[keyword], document)
    for keyword in ("allOf", "anyOf", "oneOf"):
        for part in schema.get(keyword, []):
            yield from _fields(name, part, document)
