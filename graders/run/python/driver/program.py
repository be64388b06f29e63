"""Loads one of the submission's files, and reads, calls or runs it on the grader's command."""

import inspect
import os
import sys
import threading
from collections.abc import Mapping
from importlib import import_module
from types import ModuleType
from typing import Any

from .channel import Event, Run, returned
from .clock import Clock
from .imports import forget_shadowed_libraries
from .notebook import first_cause, is_notebook_script, run_notebook


class MissingError(Exception):
    """A name that the lab asks for is missing. `among` has the names found, and `table` the dict that lacks it."""

    def __init__(self, name: str, among: Any, detail: str, table: "str | None" = None) -> None:
        names = [str(each) for each in among]
        self.ending = {"event": "missing", "name": name, "among": names, "detail": detail, "table": table}


class Program:
    def __init__(self, load: Event) -> None:
        self.file: str = load["module"]["file"]
        self.path = os.path.normpath(Run.student + self.file)
        self.module: "ModuleType | None" = None
        self.main = sys.modules["__main__"]
        os.chdir(Run.student)
        sys.path[:0] = dict.fromkeys([os.path.dirname(self.path), Run.student.rstrip(os.sep)])
        sys.argv = [self.path, *load["args"]]
        forget_shadowed_libraries()

    def load(self, load: Event) -> Event:
        Clock.behind_seconds = load["clockBehindMs"] / 1000
        if not load["isScript"]:
            self.exports()
        elif not is_notebook_script(self.path):
            with open(self.path, "rb") as source:
                self.code = compile(source.read(), self.path, "exec")
        return returned(None)

    def exports(self) -> dict[str, Any]:
        self.module = self.module or import_module(os.path.basename(self.file).removesuffix(".py"))
        names = vars(self.module).items()
        return {name: value for name, value in names if not name.startswith("__") and not inspect.ismodule(value)}

    def export(self, symbol: str) -> Any:
        exports = self.exports()
        if symbol not in exports:
            raise first_cause(MissingError(symbol, exports, f"{self.file} does not define {symbol}"), symbol)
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
                run_notebook(self.path, self.main)
            else:
                self.main.__file__ = self.path
                exec(self.code, vars(self.main))
        except SystemExit as ending:
            # If the script called sys.exit() inside an except block, report the error that it caught.
            if ending.code:
                raise ending.__context__ or ending from None
        wait_for_threads()

    def execute(self, action: Event) -> Event:
        function = self.function_for(action) if action["op"] == "call" else None
        # A test case may make one call first, while the clock is still set back, and is judged only on the second.
        if "earlierArgs" in action:
            call_with(function, action["earlierArgs"])
        Clock.behind_seconds = 0
        if action["op"] == "call":
            return returned(call_with(function, action["args"]))
        if action["op"] == "read":
            return self.read(action.get("symbol"))
        self.run()
        return returned(None)


def wait_for_threads() -> None:
    """This is the function that Python itself calls when a script has reached its last line."""
    vars(threading)["_shutdown"]()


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
