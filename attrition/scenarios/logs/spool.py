"""A private temporary file for what has been read: logs may be too large for memory, and a pipe is read once."""

import os
import pickle
from typing import IO, Any

from attrition.core.errors import InputError


class Spool:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def keep(self, value: object) -> int:
        """Returns the place to load it from."""
        try:
            place = self._file.seek(0, os.SEEK_END)
            pickle.dump(value, self._file)
            self._file.flush()
        except OSError as error:
            raise InputError(f"cannot write to the temporary folder: {error.strerror}") from None
        return place

    def load(self, place: int) -> Any:
        self._file.seek(place)
        return pickle.load(self._file)
