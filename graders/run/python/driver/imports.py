"""
Hooks imports, to keep the time that libraries take to load off the time limit and to spy on the learner's modules.
"""

import gc
import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from channel import WorkingCopy, emit
from patches import patch_library


def _is_learner_module(name: str) -> bool:
    top = name.partition(".")[0]
    folders = [
        folder for folder in sys.path if os.path.join(os.path.abspath(folder), "").startswith(WorkingCopy.student)
    ]
    return any(os.path.exists(os.path.join(folder, top + ending)) for folder in folders for ending in (".py", ""))


def hook_imports(on_learner_module: Callable[[str, ModuleType], None]) -> None:
    # Every import of a module that is not yet loaded goes through this function, whichever way it is asked for.
    machinery: Any = sys.modules["_frozen_importlib"]
    find_and_load = machinery._find_and_load
    library_depth = 0

    def load_library(name: str, *rest: Any) -> Any:
        nonlocal library_depth
        library_depth += 1
        if library_depth == 1:
            emit({"event": "importing", "isUnderWay": True})
            # What a library creates as it loads is kept for good, so collecting garbage meanwhile only wastes time.
            gc.disable()
        try:
            module = find_and_load(name, *rest)
            patch_library(name, module)
            return module
        finally:
            library_depth -= 1
            if library_depth == 0:
                gc.enable()
                emit({"event": "importing", "isUnderWay": False})

    def load(name: str, *rest: Any) -> Any:
        if name in sys.modules:
            return find_and_load(name, *rest)
        if library_depth or not _is_learner_module(name):
            return load_library(name, *rest)
        module = find_and_load(name, *rest)
        on_learner_module(name, module)
        return module

    machinery._find_and_load = load
