"""What a release's manual shows. Only that is promised, so only that is pinned."""

import re
from pathlib import Path

_FOR_CONTRIBUTORS = ("architecture.md", "benchmarks.md")


def code_words(checkout):
    """Every name and flag that the manual writes as code."""
    pages = [Path(checkout, "README.md"), *Path(checkout, "docs").rglob("*.md")]
    text = "\n".join(page.read_text(encoding="utf-8") for page in pages if page.name not in _FOR_CONTRIBUTORS)
    code = " ".join(re.findall(r"(?s)```.*?```|`[^`]+`", text))
    return {*re.findall(r"\w+", code), *re.findall(r"--[\w-]+", code)}


def _only(members, words):
    return {name: value for name, value in members.items() if name in words}


def shown_names(names, words):
    def is_shown(name):
        # The manual says once that an async version has an `a` in front.
        return name in words or (names[f"attrition.{name}"].get("async") and name[1:] in words)

    def shown(described):
        parts = {part: _only(described.get(part, {}), words) for part in ("attributes", "keywords", "positions")}
        parts["methods"] = {name: shown(method) for name, method in _only(described.get("methods", {}), words).items()}
        whole = {part: described[part] for part in ("async", "required") if part in described}
        return {part: members for part, members in parts.items() if members} | whole

    return {name: shown(described) for name, described in names.items() if is_shown(name.rpartition(".")[2])}


def shown_flags(commands, words):
    """A setting that the manual shows counts as its flag too."""
    flags = words | {f"--{word.replace('_', '-')}" for word in words}
    return {command: described | {"flags": _only(described["flags"], flags)} for command, described in commands.items()}


def shown_keys(outputs, words):
    def shown(paths):
        return {path: types for path, types in paths.items() if set(re.findall(r"\w+", path)) <= words}

    return {
        name: output | {"prints": shown(output["prints"]), "writes": shown(output["writes"])}
        for name, output in outputs.items()
    }
