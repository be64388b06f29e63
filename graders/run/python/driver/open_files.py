"""Flushes files that a script left open. Python does that at exit, but the driver keeps running between scripts."""

import builtins
import io
from contextlib import suppress
from typing import Any
from weakref import WeakSet

_FILES: "WeakSet[Any]" = WeakSet()


class _WatchedOpen:
    """Replaces open(). It is a callable object, because a function stored on a class would become a bound method."""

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
