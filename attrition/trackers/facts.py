"""What the user has told, when, and what replaced it."""

from attrition.core.records import Json, Record


class ToldFact(Record):
    key: str
    value: Json
    turn: int


class Facts(Record):
    tellings: tuple[ToldFact, ...] = ()
    """Oldest first. A later one with the same key replaces an earlier one."""

    def told(self, turn: int, values: dict[str, Json]) -> "Facts":
        new = (ToldFact(key=key, value=value, turn=turn) for key, value in values.items())
        return Facts(tellings=(*self.tellings, *new))

    def history(self, key: str) -> list[ToldFact]:
        return [fact for fact in self.tellings if fact.key == key]

    def value(self, key: str) -> Json:
        return self.history(key)[-1].value

    def replaced(self, key: str) -> list[Json]:
        """The key's stale values, oldest first."""
        return [fact.value for fact in self.history(key)[:-1]]

    def last_told(self, key: str) -> int:
        return self.history(key)[-1].turn

    @property
    def first_told(self) -> int:
        return self.tellings[0].turn

    @property
    def values(self) -> list[Json]:
        """All that was ever told, stale or not."""
        return [fact.value for fact in self.tellings]
