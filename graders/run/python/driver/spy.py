"""Wraps the learner's functions, to report each call and optionally to append text to its result."""

import copy
import functools
import inspect
import itertools
import os
import sys
from collections.abc import Awaitable, Callable, Mapping, MutableMapping
from contextlib import suppress
from types import ModuleType, SimpleNamespace
from typing import Any

from channel import SETTINGS, Event, emit, returned, stack_here, threw

_ids = itertools.count(1)


class Spies:
    def __init__(self, targets: list[Event]) -> None:
        self.targets = targets
        self.calls = itertools.count(1)

    def watch(self, name: str, module: ModuleType) -> None:
        """Wraps the functions to be spied on in a learner's module that has just been imported."""
        for index, target in enumerate(self.targets):
            symbol = target["symbol"]
            value = getattr(module, symbol, None) if target["file"] == f"{name}.py" else None
            if callable(value):
                vars(module)[symbol] = self._wrap(index, symbol, value)
            elif isinstance(value, Mapping):
                wrapped = {key: self._wrap(index, key, entry) for key, entry in value.items() if callable(entry)}
                if isinstance(value, MutableMapping):
                    value.update(wrapped)
                else:
                    vars(module)[symbol] = {**value, **wrapped}

    def _wrap(self, spy: int, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        append = self.targets[spy].get("append")

        def succeed(call: int, result: Any) -> Any:
            emit({"event": "call-ended", "id": call, "ending": returned(result)})
            return _appended(result, **append) if append and result is not None else result

        async def finish(call: int, pending: Awaitable[Any]) -> Any:
            try:
                return succeed(call, await pending)
            except Exception as error:
                emit({"event": "call-ended", "id": call, "ending": threw(error)})
                raise

        @functools.wraps(function)
        def wrapper(*args: Any, **keywords: Any) -> Any:
            if next(self.calls) > SETTINGS["maxSpiedCalls"]:
                return function(*args, **keywords)
            # Include the process id, because a forked child continues from the same counter as its parent.
            call = os.getpid() * 10**6 + next(_ids)
            named = returned(_named_arguments(function, args, keywords))["value"]
            emit({"event": "called", "id": call, "spy": spy, "name": str(name), "args": named, "stack": stack_here()})
            try:
                result = function(*args, **keywords)
            except Exception as error:
                emit({"event": "call-ended", "id": call, "ending": threw(error)})
                raise
            return finish(call, result) if inspect.isawaitable(result) else succeed(call, result)

        @functools.wraps(function)
        async def async_wrapper(*args: Any, **keywords: Any) -> Any:
            return await wrapper(*args, **keywords)

        return _make_picklable(async_wrapper if inspect.iscoroutinefunction(function) else wrapper)


def _make_picklable(wrapper: Callable[..., Any]) -> Callable[..., Any]:
    """
    A process pool pickles a function by name, so the wrapper needs a name that leads to it and not to the original.
    """
    home = getattr(sys.modules.get(wrapper.__module__), "__dict__", {})
    holder = f"__spy_{next(_ids)}"
    home[holder] = SimpleNamespace(**{wrapper.__name__: wrapper})
    wrapper.__qualname__ = f"{holder}.{wrapper.__name__}"
    return wrapper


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
