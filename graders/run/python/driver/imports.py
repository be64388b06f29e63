"""Hooks imports, to keep the time that libraries take to load off the time limit, and to patch or spy on modules."""

import gc
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

from .channel import Pipes, Run, emit
from .network import patch_network_library
from .observe import patch_subprocess
from .spy import spy_on

# The libraries that this process has imported, each with the environment that it saw as it loaded.
imported_libraries: dict[str, dict[str, str]] = {}
_preloaded: set[str] = set()


def _is_learner_module(name: str) -> bool:
    top = name.partition(".")[0]
    folders = [folder for folder in sys.path if os.path.join(os.path.abspath(folder), "").startswith(Run.student)]
    return any(os.path.exists(os.path.join(folder, top + ending)) for folder in folders for ending in (".py", ""))


def hook_imports() -> None:
    # Every import of a module that is not yet loaded goes through this function, whichever way it is asked for.
    machinery: Any = sys.modules["_frozen_importlib"]
    find_and_load = machinery._find_and_load
    library_depth = 0

    def load_library(name: str, *rest: Any) -> Any:
        nonlocal library_depth
        library_depth += 1
        is_outermost, was_collecting = library_depth == 1, gc.isenabled()
        if is_outermost:
            emit({"event": "importing", "isUnderWay": True})
            # What a library creates as it loads is kept for good, so collecting garbage meanwhile only wastes time.
            gc.disable()
        try:
            module = find_and_load(name, *rest)
            patch_network_library(name, module)
            patch_subprocess(name, module)
            if is_outermost and os.getpid() == Pipes.owner:
                imported_libraries[name] = dict(os.environ)
            return module
        finally:
            library_depth -= 1
            if was_collecting:
                gc.enable()
            if is_outermost:
                emit({"event": "importing", "isUnderWay": False})

    def load(name: str, *rest: Any) -> Any:
        if name in sys.modules:
            return find_and_load(name, *rest)
        if library_depth or not _is_learner_module(name):
            return load_library(name, *rest)
        module = find_and_load(name, *rest)
        spy_on(f"{name.replace('.', '/')}.py", vars(module))
        return module

    machinery._find_and_load = load


def preload(libraries: dict[str, dict[str, str]]) -> None:
    """Imports libraries before the driver forks, so that no later run has to. One that fails is left to the run."""
    before, usual = set(sys.modules), dict(os.environ)
    for name in [name for name in libraries if name not in sys.modules]:
        os.environ.update(libraries[name])
        with suppress(BaseException):
            import_module(name)
        os.environ.clear()
        os.environ.update(usual)
    _preloaded.update(name.partition(".")[0] for name in sys.modules.keys() - before)
    imported_libraries.clear()


def forget_shadowed_libraries() -> None:
    """A learner's file hides a library of the same name, and must also do so if that library was preloaded."""
    learner_modules = [name.removesuffix(".py") for name in os.listdir(sys.path[0]) if name.endswith(".py")]
    shadowed = _preloaded.intersection(learner_modules)
    for name in [name for name in sys.modules if shadowed and name.partition(".")[0] in shadowed]:
        del sys.modules[name]
