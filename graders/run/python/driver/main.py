"""Runs inside the submission's process, and carries out the grader's commands there."""

import builtins
import inspect
import json
import os
import runpy
import site
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any

sys.path.insert(0, os.path.dirname(__file__))

from as_package import allow_package_imports
from channel import STUDENT, Event, commands, emit, returned, threw
from confine import confine, steer_httpx
from fresh import start_afresh
from registry import watch

# The learner's folder takes the driver's place, and their modules may have the same names as these.
sys.path[0] = STUDENT.rstrip(os.sep)
for _name in ("as_package", "channel", "confine", "fresh", "registry"):
    del sys.modules[_name]

SETTINGS = json.loads(sys.argv[1])


class MissingExportError(Exception):
    pass


class Lab:
    """The submission's modules, freshly evaluated."""

    def __init__(self, file: str, noise: int) -> None:
        self.path = STUDENT + file
        start_afresh(self.path)
        if file == "tools.py":
            self.tools = import_module("tools")
            return
        with open(self.path, "rb") as source:
            compile(source.read(), self.path, "exec")
        # A script that needs the tools meets the same error for itself.
        with suppress(Exception):
            watch(import_module("tools"), noise, SETTINGS["mostToolRuns"])

    def carry_out(self, command: Event) -> Any:
        if command["op"] == "describe":
            return describe(self.tools)
        if command["op"] == "call":
            return call(self.tools, command.get("entry"), command["args"])
        try:
            runpy.run_path(self.path, run_name="__main__")
        except SystemExit as ending:
            # An exit from an except block stands for the error that it caught.
            if ending.code:
                raise ending.__context__ or ending from None
        return None


def call(tools: ModuleType, entry: "str | None", args: Event) -> Any:
    if entry is None:
        tool, lack = getattr(tools, "get_weather", None), "tools.py has no function get_weather"
    elif isinstance(getattr(tools, "REGISTRY", None), Mapping):
        tool, lack = tools.REGISTRY.get(entry), f"REGISTRY has no function under the name {entry}"
    else:
        tool, lack = None, "tools.py has no dict called REGISTRY"
    if not callable(tool):
        raise MissingExportError(lack)
    result = tool(**args)
    return import_module("asyncio").run(result) if inspect.iscoroutine(result) else result


def describe(tools: ModuleType) -> Event:
    names = {name: value for name, value in vars(tools).items() if not name.startswith("__")}
    dicts = [value for value in within(names, 3) if isinstance(value, dict)]
    # The time schema may have any name. One that is wrong is still looked for, so that its fault can be named.
    times = [
        *(
            value
            for value in dicts
            if isinstance(value.get("function"), dict) and value["function"].get("name") == "get_time"
        ),
        *(
            value
            for name, value in names.items()
            if "time" in name.lower() and isinstance(value, dict) and value.keys() & {"type", "name", "function"}
        ),
        *(value for value in dicts if value.get("name") == "get_time"),
    ]
    return {
        **({"weatherSchema": names["WEATHER_SCHEMA"]} if "WEATHER_SCHEMA" in names else {}),
        **({"timeSchema": times[0]} if times else {}),
        "dispatcher": "written" if callable(names.get("run_tool")) else "absent",
    }


def within(value: Any, depth: int) -> Iterator[Any]:
    children = value.values() if isinstance(value, dict) else value if isinstance(value, (list, tuple)) else []
    for child in children if depth > 0 else []:
        yield child
        yield from within(child, depth - 1)


def preload(packages: list[str]) -> None:
    for name in packages:
        with suppress(Exception):
            import_module(name)
    steer_httpx()


def serve() -> None:
    lab: "Lab | None" = None
    emit(returned(None))
    for command in commands():
        try:
            if command["op"] == "preload":
                preload(command["packages"])
            elif command["op"] == "load":
                lab = Lab(command["module"]["file"], command["noise"])
            ending = returned(lab.carry_out(command) if lab and command["op"] not in ("preload", "load") else None)
        except MissingExportError as error:
            ending = {"event": "stopped", "cause": "missing-export", "detail": str(error), "stack": ""}
        except BaseException as error:
            ending = threw(error)
        with suppress(Exception):
            sys.stdout.flush()
        emit(ending)


for _folder in SETTINGS["userSite"]:
    site.addsitedir(_folder)
vars(builtins)[SETTINGS["canary"]] = lambda *_args, **_keywords: emit({"event": "canary"})
allow_package_imports()
confine()
serve()
