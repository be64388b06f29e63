"""Lets `student.x` and `.x` name the very module that `x` does, so that no second copy of it escapes a spy."""

import builtins
import os
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import resolve_name
from types import ModuleType
from typing import Any

from channel import Copy

PACKAGE = "student"


def _own(name: str) -> ModuleType:
    if not PathFinder.find_spec(name.partition(".")[0], [Copy.student]):
        raise ModuleNotFoundError(f"No module named '{PACKAGE}.{name}'")
    return import_module(name)


class _Folder(ModuleType):
    def __getattr__(self, name: str) -> ModuleType:
        if name.startswith("__"):
            raise AttributeError(name)
        return _own(name)


def allow_package_imports() -> None:
    usual, folder = builtins.__import__, _Folder(PACKAGE)

    def redirected(
        name: str,
        globals: "Mapping[str, Any] | None" = None,
        locals: "Mapping[str, Any] | None" = None,
        fromlist: "Sequence[str] | None" = (),
        level: int = 0,
    ) -> ModuleType:
        importer = str(globals.get("__file__")) if level and globals else ""
        if importer.startswith(Copy.student):
            parents = importer[len(Copy.student) :].split(os.sep)[:-1]
            name = resolve_name("." * level + name, ".".join([PACKAGE, *parents]))
        elif level or name.partition(".")[0] != PACKAGE or PathFinder.find_spec(PACKAGE, [Copy.student]):
            return usual(name, globals, locals, fromlist or (), level)
        inner = name.partition(".")[2]
        if inner:
            _own(inner)
        return usual(inner, fromlist=fromlist) if inner and fromlist else folder

    vars(builtins)["__import__"] = redirected
