"""Writing files: whole or not at all, and YAML that people can read."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import yaml
from pydantic import JsonValue

from attrition.core.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Made afresh, so that a link which was left under this name is not followed.
        partial.unlink(missing_ok=True)
        with partial.open("xb") as file:
            yield file
        partial.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            partial.unlink()


class _Writer(yaml.SafeDumper):
    """Long texts are blocks, and each rule takes one line."""

    def ignore_aliases(self, data: object) -> bool:
        return True

    def text(self, value: str) -> yaml.ScalarNode:
        # YAML reads some line separators and spaces as others, unless they are escaped in quotes.
        needs_quotes = not value.replace("\n", "").isprintable()
        # PyYAML writes 1e3 bare, and other readers take that for a number.
        needs_quotes |= value.lstrip("+-.")[:1].isdigit()
        style = None
        if needs_quotes:
            style = '"'
        elif "\n" in value:
            style = "|"
        elif len(value) > 80:
            style = ">"
        return self.represent_scalar("tag:yaml.org,2002:str", value, style)

    def mapping(self, value: dict[str, JsonValue]) -> yaml.MappingNode:
        node = self.represent_dict(value)
        is_rule = "id" in value and ("since" in value or "source" in value)
        args = value.get("args")
        for key, inner in node.value:
            # In flow style, an expression would be quoted and broken up by backslashes.
            is_args = key.value == "args" and is_rule and not (isinstance(args, dict) and "require" in args)
            is_about_a_call = "tool" in value and key.value in ("tool", "when", "with", "returns")
            if (is_args or is_about_a_call) and isinstance(inner, yaml.CollectionNode):
                inner.flow_style = True
            if key.value == "rules" and isinstance(inner, yaml.MappingNode):
                for _, rule in inner.value:
                    rule.flow_style = True
        return node


_Writer.add_representer(str, _Writer.text)
_Writer.add_representer(dict, _Writer.mapping)


def as_yaml(data: object) -> str:
    return yaml.dump(data, Dumper=_Writer, sort_keys=False, allow_unicode=True, width=100)
