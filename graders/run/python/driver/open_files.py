"""Python writes out files that were left open when it exits. The driver never exits, so it does so after a command."""

import builtins
import io
from contextlib import suppress
from typing import Any
from weakref import WeakSet

_FILES: "WeakSet[Any]" = WeakSet()


class _WatchedOpen:
    """It is not a function, since a function that is kept in a class would turn into a method."""

    real = staticmethod(io.open)

    def __call__(self, *args: Any, **options: Any) -> Any:
        file = self.real(*args, **options)
        if file.writable():
            _FILES.add(file)
        return file


def watch_open_files() -> None:
    vars(builtins)["open"] = vars(io)["open"] = _WatchedOpen()


def flush_open_files() -> None:
    for file in list(_FILES):
        with suppress(Exception):
            file.flush()
