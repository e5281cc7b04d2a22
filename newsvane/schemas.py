"""JSON Schemas of the records, and what would break a program written against an earlier one.

python -m newsvane.schemas docs/schemas
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from newsvane.records import Headline, Review
from newsvane.selection import FOLLOWABLE

Schema = dict[str, Any]
INPUTS: dict[str, type[Any]] = {"headlines": Headline, "reviews": Review}
RECORDS = {**INPUTS, **dict(FOLLOWABLE.values())}


def schema_of(topic: str) -> Schema:
    schema = json.loads(json.dumps(msgspec.json.schema(RECORDS[topic])))  # Its defaults hold tuples.
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def incompatibilities(old: Schema, new: Schema) -> list[str]:
    """Old and new programs share the topics and read each other, so only optional fields may be added."""
    before, after = dict(_fields(old, old, "")), dict(_fields(new, new, ""))
    problems = [f"{path} is gone" for path in before if path not in after]
    for path, shape in after.items():
        if path in before and shape != before[path]:
            problems.append(f"{path} was {before[path]}, and is {shape}")
        elif path not in before and shape["required"] and path.rpartition(".")[0] in {"", *before}:
            problems.append(f"{path} is new, and required")
    return problems


def _fields(node: Schema, root: Schema, path: str) -> Iterator[tuple[str, Schema]]:
    """Every field at any depth, with its shape."""
    node = _resolved(node, root)
    for name, field in node.get("properties", {}).items():
        yield f"{path}.{name}", {"required": name in node.get("required", ()), **_shape(field, root)}
        yield from _fields(field, root, f"{path}.{name}")
    for part in [*node.get("anyOf", ()), *([node["items"]] if node.get("items") else [])]:
        yield from _fields(part, root, path)


def _shape(node: Any, root: Schema) -> Any:
    if isinstance(node, list):
        return [_shape(item, root) for item in node]
    if not isinstance(node, dict):
        return node
    ignored = ("title", "description", "properties", "required")
    return {key: _shape(value, root) for key, value in _resolved(node, root).items() if key not in ignored}


def _resolved(node: Schema, root: Schema) -> Schema:
    return dict(root["$defs"][node["$ref"].rpartition("/")[2]]) if "$ref" in node else node


def write_schemas(folder: Path) -> None:
    """Refuses to replace a schema by an incompatible one."""
    folder.mkdir(parents=True, exist_ok=True)
    for topic in RECORDS:
        file, schema = folder / f"{topic}.json", schema_of(topic)
        if file.exists() and (problems := incompatibilities(json.loads(file.read_bytes()), schema)):
            sys.exit(f"{file}: {'; '.join(problems)}.")
        file.write_text(json.dumps(schema, indent=2, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    write_schemas(Path(sys.argv[1]))
