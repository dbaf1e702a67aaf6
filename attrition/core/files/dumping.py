"""Writing YAML that people read."""

import yaml
from pydantic import JsonValue


class _Writer(yaml.SafeDumper):
    """Long texts are blocks, and each rule takes one line."""

    def ignore_aliases(self, data: object) -> bool:
        return True

    def text(self, value: str) -> yaml.ScalarNode:
        # YAML reads some line separators and spaces as others, unless they are escaped in quotes.
        odd = not value.replace("\n", "").isprintable()
        # PyYAML writes 1e3 bare, and other readers take that for a number.
        odd |= value.lstrip("+-.")[:1].isdigit()
        style = '"' if odd else "|" if "\n" in value else ">" if len(value) > 80 else None
        return self.represent_scalar("tag:yaml.org,2002:str", value, style)

    def mapping(self, value: dict[str, JsonValue]) -> yaml.MappingNode:
        node = self.represent_dict(value)
        is_rule = "id" in value and ("since" in value or "source" in value)
        for key, inner in node.value:
            if key.value == "args" and is_rule and isinstance(inner, yaml.CollectionNode):
                inner.flow_style = True
            if key.value == "rules" and isinstance(inner, yaml.MappingNode):
                for _, args in inner.value:
                    args.flow_style = True
        return node


_Writer.add_representer(str, _Writer.text)
_Writer.add_representer(dict, _Writer.mapping)


def as_yaml(data: object) -> str:
    return yaml.dump(data, Dumper=_Writer, sort_keys=False, allow_unicode=True, width=100)
