"""Follows imports: a library's are kept off the time limit, and the learner's own modules are spied on."""

import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from channel import Copy, emit
from confine import steer_library


def _is_own(name: str) -> bool:
    top = name.partition(".")[0]
    folders = [folder for folder in sys.path if os.path.join(os.path.abspath(folder), "").startswith(Copy.student)]
    return any(os.path.exists(os.path.join(folder, top + ending)) for folder in folders for ending in (".py", ""))


def follow_imports(on_own_module: Callable[[str, ModuleType], None]) -> None:
    # Every import of a module that is not yet loaded goes through this function, whichever way it is asked for.
    machinery: Any = sys.modules["_frozen_importlib"]
    find_and_load = machinery._find_and_load
    libraries_under_way = 0

    def load_library(name: str, *rest: Any) -> Any:
        nonlocal libraries_under_way
        libraries_under_way += 1
        if libraries_under_way == 1:
            emit({"event": "importing", "isUnderWay": True})
        try:
            module = find_and_load(name, *rest)
            steer_library(name, module)
            return module
        finally:
            libraries_under_way -= 1
            if libraries_under_way == 0:
                emit({"event": "importing", "isUnderWay": False})

    def load(name: str, *rest: Any) -> Any:
        if name in sys.modules:
            return find_and_load(name, *rest)
        if libraries_under_way or not _is_own(name):
            return load_library(name, *rest)
        module = find_and_load(name, *rest)
        on_own_module(name, module)
        return module

    machinery._find_and_load = load
