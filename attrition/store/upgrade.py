"""Reading a manifest that an older version wrote, in today's terms. The file itself is left as it is."""

from collections.abc import Mapping

from attrition.core.records import Json

_SETTINGS_OF_RUN = (
    *("groups", "weights", "ranges", "evolution", "scope", "standing_rules", "topics", "personas", "dialogs"),
    *("skip_judged", "strategy", "generation_size", "preset"),
)
_WAS_ADAPTIVE = "It began with the adaptive strategy, which the hunt has replaced."


def upgraded(stored: Mapping[str, Json]) -> dict[str, Json]:
    """Every reader gets its manifest from here. When a setting is renamed or removed, add a step to `_settings`."""
    kind = stored["kind"]
    manifest = {
        **stored,
        "settings": _settings(kind, stored["settings"]),
        "lineage": [{**each, "settings": _settings(kind, each["settings"])} for each in stored.get("lineage", ())],
    }
    if kind == "adaptive":
        manifest["kind"] = "hunt"
        manifest["deviations"] = [each.replace("adaptive", "hunt") for each in stored.get("deviations", ())]
        manifest["notes"] = [*stored.get("notes", ()), _WAS_ADAPTIVE]
    return manifest


def _settings(kind: str, stored: Mapping[str, Json]) -> dict[str, Json]:
    """Each step must leave alone a manifest that does not need it."""
    settings = dict(stored)
    # The first release stored the settings of `run` with every kind.
    if kind in ("cello", "procedures", "procedure_tasks"):
        settings = {name: value for name, value in settings.items() if name not in _SETTINGS_OF_RUN}
    if settings.get("strategy") == "adaptive":
        settings["strategy"] = "hunt"
    return settings
