"""The Python driver. It runs inside the learner's process, and executes the grader's commands there."""

import builtins
import inspect
import os
import runpy
import site
import sys
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any

sys.path.insert(0, os.path.dirname(__file__))

from channel import SETTINGS, Event, WorkingCopy, commands, emit, returned, threw
from clock import clock_behind
from imports import hook_imports
from notebook_script import allow_notebook_imports, compile_notebook, is_notebook_script, run_notebook
from open_files import flush_open_files, watch_open_files
from patches import Conditions, apply_patches
from pytest_plugin import run_test_files
from reset import EndlessPrompt, reset_interpreter
from spy import Spies
from student_package import allow_package_imports

# Remove the driver's modules from the import cache, since the learner's modules may have the same names.
for _file in os.listdir(os.path.dirname(__file__)):
    sys.modules.pop(_file.removesuffix(".py"), None)
for _folder in SETTINGS["userSite"]:
    site.addsitedir(_folder)
LIBRARIES = [folder for folder in sys.path if folder != os.path.dirname(__file__)]


class MissingError(Exception):
    def __init__(self, name: str, among: Any, detail: str, table: "str | None" = None) -> None:
        names = [str(each) for each in among]
        self.ending = {"event": "missing", "name": name, "among": names, "detail": detail, "table": table}


class Program:
    """One of the submission's files, loaded from scratch for one run."""

    def __init__(self, load: Event) -> None:
        reset_interpreter(load, LIBRARIES)
        Conditions.down_addresses, Conditions.keeps_sleeps = load["downAddresses"], load["keepsSleeps"]
        self.has_conftest: bool = load["module"].get("hasConftest", False)
        self.file: str = load["module"]["file"]
        self.path = os.path.normpath(WorkingCopy.student + self.file)
        self.spies = Spies(load["spies"])
        self.module: "ModuleType | None" = None

    def load(self, load: Event) -> None:
        if load["isScript"] and is_notebook_script(self.path):
            compile_notebook(self.path)
            return
        if load["isScript"]:
            with open(self.path, "rb") as source:
                compile(source.read(), self.path, "exec")
            return
        with clock_behind(load["clockBehindMs"] / 1000):
            self.exports()

    def exports(self) -> dict[str, Any]:
        self.module = self.module or import_module(os.path.basename(self.file).removesuffix(".py"))
        names = vars(self.module).items()
        return {name: value for name, value in names if not name.startswith("__") and not inspect.ismodule(value)}

    def export(self, symbol: str) -> Any:
        exports = self.exports()
        if symbol not in exports:
            raise MissingError(symbol, exports, f"{self.file} does not define {symbol}")
        return exports[symbol]

    def read(self, symbol: "str | None") -> Event:
        if symbol:
            return returned(self.export(symbol))
        values = {name: returned(value)["value"] for name, value in list(self.exports().items())[:100]}
        return {"event": "returned", "value": values, "bytes": 0}

    def function_for(self, action: Event) -> Any:
        symbol, method = action["symbol"], action.get("method")
        function = self.export(symbol)
        if "key" in action:
            function = entry_of(function, symbol, action["key"])
        if not callable(function):
            raise MissingError(symbol, self.exports(), f"{symbol} is not a {'class' if method else 'function'}")
        if not method:
            return function
        instance = call_with(function, action.get("constructorArgs", []))
        if not callable(getattr(instance, method, None)):
            raise MissingError(method, vars(type(instance)), f"{symbol} has no method {method}")
        return getattr(instance, method)

    def run(self) -> None:
        try:
            if is_notebook_script(self.path):
                run_notebook(self.path, {"__name__": "__main__"})
            else:
                runpy.run_path(self.path, run_name="__main__")
        except SystemExit as ending:
            # If the script called sys.exit() inside an except block, report the error that it caught.
            if ending.code:
                raise ending.__context__ or ending from None

    def execute(self, action: Event) -> Event:
        if action["op"] == "read":
            return self.read(action.get("symbol"))
        if action["op"] == "call":
            function = self.function_for(action)
            if "earlierArgs" in action:
                call_with(function, action["earlierArgs"])
            return returned(call_with(function, action["args"]))
        if action["op"] == "test":
            run_test_files(action["files"], self.has_conftest, LIBRARIES)
        else:
            self.run()
        return returned(None)


def call_with(function: Any, args: Any) -> Any:
    result = function(*args) if isinstance(args, list) else function(**args)
    return import_module("asyncio").run(result) if inspect.iscoroutine(result) else result


def entry_of(table: Any, symbol: str, key: str) -> Any:
    if not isinstance(table, Mapping):
        raise MissingError(key, [], f"{symbol} is a {type(table).__name__}, and must be a dict", symbol)
    if key not in table:
        raise MissingError(key, table, f"{symbol} has nothing under the name {key}", symbol)
    if not callable(table[key]):
        raise MissingError(
            key, table, f"{symbol} holds {table[key]!r:.200} under {key}, which is not a function", symbol
        )
    return table[key]


def serve() -> None:
    program: "Program | None" = None
    hook_imports(lambda name, module: program.spies.watch(name, module) if program else None)
    emit(returned(None))
    for command in commands():
        try:
            if command["op"] == "load":
                program = Program(command)
                program.load(command)
            ending = program.execute(command) if program and command["op"] != "load" else returned(None)
        except MissingError as error:
            ending = error.ending
        except EndlessPrompt:
            ending = {"event": "stopped", "cause": "never-settles", "detail": "", "stack": ""}
        except BaseException as error:
            ending = threw(error)
        flush_open_files()
        with suppress(Exception):
            sys.stdout.flush()
        emit(ending)


vars(builtins)[SETTINGS["canary"]] = lambda *_args, **_keywords: emit({"event": "canary"})
allow_package_imports()
allow_notebook_imports()
apply_patches()
watch_open_files()
serve()
