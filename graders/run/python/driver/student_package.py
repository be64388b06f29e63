"""Makes `import student.x` and `from . import x` load the same module as `import x`, so that spies see every call."""

import builtins
import os
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import resolve_name
from types import ModuleType
from typing import Any

from .channel import Run

PACKAGE = "student"


def _import_learner_module(name: str) -> ModuleType:
    if not PathFinder.find_spec(name.partition(".")[0], [Run.student]):
        raise ModuleNotFoundError(f"No module named '{PACKAGE}.{name}'")
    return import_module(name)


class _StudentPackage(ModuleType):
    def __getattr__(self, name: str) -> ModuleType:
        if name.startswith("__"):
            raise AttributeError(name)
        return _import_learner_module(name)


def allow_package_imports() -> None:
    original_import, student_package = builtins.__import__, _StudentPackage(PACKAGE)

    def redirected(
        name: str,
        globals: "Mapping[str, Any] | None" = None,
        locals: "Mapping[str, Any] | None" = None,
        fromlist: "Sequence[str] | None" = (),
        level: int = 0,
    ) -> ModuleType:
        # `level` is the number of dots in a relative import. Such an import is first rewritten as `student.…`.
        importer = str(globals.get("__file__")) if level and globals else ""
        if importer.startswith(Run.student):
            parents = importer[len(Run.student) :].split(os.sep)[:-1]
            name = resolve_name("." * level + name, ".".join([PACKAGE, *parents]))
        elif level or name.partition(".")[0] != PACKAGE or PathFinder.find_spec(PACKAGE, [Run.student]):
            return original_import(name, globals, locals, fromlist or (), level)
        submodule = name.partition(".")[2]
        if submodule:
            _import_learner_module(submodule)
        return original_import(submodule, fromlist=fromlist) if submodule and fromlist else student_package

    vars(builtins)["__import__"] = redirected
