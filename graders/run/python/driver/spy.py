"""Spies on the learner's functions, to report each call and optionally to append text to its result."""

import copy
import inspect
import itertools
import os
import sys
from collections.abc import Awaitable, Callable, Mapping, MutableMapping
from contextlib import suppress
from importlib import import_module
from types import FrameType, MappingProxyType
from typing import Any

from .channel import Run, emit, returned, stack_here, threw

_call_numbers = itertools.count(1)


def spy_on(file: str, namespace: dict[str, Any]) -> None:
    """Puts spies in place of the functions that the run watches in `file`, whose global names are `namespace`."""
    for index, target in enumerate(Run.conditions["spies"]):
        symbol = target["symbol"]
        value = namespace.get(symbol) if target["file"] == file else None
        if callable(value) and type(value) is not Spy:
            namespace[symbol] = Spy(value, index)
        elif isinstance(value, Mapping):
            spies = {key: Spy(each, index, key) for key, each in value.items() if _needs_spy(each, index)}
            if isinstance(value, MutableMapping):
                value.update(spies)
            else:
                namespace[symbol] = MappingProxyType({**value, **spies})


def spy_on_script() -> None:
    """A watched file that runs as a script is never imported, so it is spied on again after each top-level line."""
    command = " ".join(getattr(sys, "orig_argv", sys.argv))

    def trace(frame: FrameType, _event: str, _argument: Any) -> Any:
        if frame.f_code.co_name != "<module>" or frame.f_globals.get("__name__") != "__main__":
            return None
        spy_on(os.path.abspath(frame.f_code.co_filename).removeprefix(Run.student), frame.f_globals)
        return trace

    if any(target["file"].removesuffix(".py") in command for target in Run.conditions["spies"]):
        sys.settrace(trace)


def _needs_spy(entry: Any, index: int) -> bool:
    return callable(entry) and not (type(entry) is Spy and entry._spied[1] == index)


def _find_spy(index: int, key: Any) -> Any:
    target = Run.conditions["spies"][index]
    value = getattr(import_module(target["file"].removesuffix(".py").replace("/", ".")), target["symbol"])
    return value if key is None else value[key]


class Spy:
    """Stands in for a function. Every attribute is the function's own, its class and its code object included."""

    # This holds the function, its index in the run's list of spies, and its key if it is in a dict of functions.
    _spied: tuple[Callable[..., Any], int, Any]

    def __init__(self, function: Callable[..., Any], index: int, key: Any = None) -> None:
        object.__setattr__(self, "_spied", (function, index, key))

    def __getattribute__(self, name: str) -> Any:
        if name in ("_spied", "__call__", "__reduce_ex__"):
            return object.__getattribute__(self, name)
        return getattr(self._spied[0], name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._spied[0], name, value)

    def __eq__(self, other: object) -> bool:
        return bool(other == self._spied[0])

    def __hash__(self) -> int:
        return hash(self._spied[0])

    def __repr__(self) -> str:
        return repr(self._spied[0])

    def __reduce_ex__(self, _protocol: Any) -> Any:
        """A process pool pickles the function, and the worker then gets the spy that its own import has made."""
        return _find_spy, self._spied[1:]

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        function, index, key = self._spied
        target, number = Run.conditions["spies"][index], next(_call_numbers)
        if number > Run.conditions["maxSpiedCalls"]:
            return function(*args, **keywords)
        # The process id is part of it, because each process counts its own calls.
        call_id = os.getpid() * 10**6 + number
        name = target["symbol"] if key is None else str(key)
        named = returned(_named_arguments(function, args, keywords))["value"]
        emit({"event": "called", "id": call_id, "spy": index, "name": name, "args": named, "stack": stack_here()})

        def succeed(result: Any) -> Any:
            emit({"event": "call-ended", "id": call_id, "ending": returned(result)})
            return _appended(result, **target["append"]) if "append" in target and result is not None else result

        async def finish(pending: Awaitable[Any]) -> Any:
            try:
                return succeed(await pending)
            except Exception as error:
                emit({"event": "call-ended", "id": call_id, "ending": threw(error)})
                raise

        try:
            result = function(*args, **keywords)
        except Exception as error:
            emit({"event": "call-ended", "id": call_id, "ending": threw(error)})
            raise
        return finish(result) if inspect.iscoroutine(result) else succeed(result)


def _named_arguments(function: Callable[..., Any], args: tuple[Any, ...], keywords: dict[str, Any]) -> dict[str, Any]:
    """Maps positional arguments to their parameters' names, so that both ways of calling are reported alike."""
    return {**dict(zip(inspect.signature(function).parameters if args else [], args)), **keywords}


def _appended(result: Any, key: str, text: str) -> Any:
    """Appends text to a tool's result. If the result is JSON, the text goes inside it, so that it still parses."""
    if isinstance(result, Mapping):
        return {**result, key: text}
    if isinstance(result, list):
        return [*result, text]
    # A dataclass or Pydantic model cannot take a new field, so the text is appended to its last string field.
    with suppress(Exception):
        fields = getattr(result, "__slots__", None) if not hasattr(result, "__dict__") else vars(result)
        field = [name for name in fields or [] if isinstance(getattr(result, name), str)][-1]
        longer = copy.copy(result)
        object.__setattr__(longer, field, f"{getattr(result, field)} {text}")
        return longer
    written = str(result)
    is_json = written.startswith("{") and written.endswith("}")
    return f'{written[:-1]},"{key}":"{text}"}}' if is_json else f"{written} {text}"
