"""Wraps the entries of a registry, to report each call and to make the tool chatty."""

import functools
import inspect
import itertools
import traceback
from collections.abc import Awaitable, Callable, Mapping, MutableMapping
from types import ModuleType
from typing import Any

from channel import emit, returned, threw

_ids = itertools.count(1)


def watch(tools: ModuleType, noise: int, most_runs: int) -> None:
    registry = getattr(tools, "REGISTRY", None)
    if not isinstance(registry, Mapping):
        return
    runs = itertools.count(1)
    wrapped = {
        name: _wrap(name, tool, noise, lambda: next(runs) <= most_runs)
        for name, tool in registry.items()
        if callable(tool)
    }
    if isinstance(registry, MutableMapping):
        registry.update(wrapped)
    else:
        vars(tools)["REGISTRY"] = {**registry, **wrapped}


def _wrap(name: str, tool: Callable[..., Any], noise: int, is_reported: Callable[[], bool]) -> Callable[..., Any]:
    def succeed(run: int, result: Any) -> Any:
        emit({"event": "tool-ended", "id": run, "ending": returned(result)})
        return _with_noise(result, "x" * noise) if noise else result

    async def finish(run: int, pending: Awaitable[Any]) -> Any:
        try:
            return succeed(run, await pending)
        except Exception as error:
            emit({"event": "tool-ended", "id": run, "ending": threw(error)})
            raise

    @functools.wraps(tool)
    def wrapper(*args: Any, **keywords: Any) -> Any:
        if not is_reported():
            return tool(*args, **keywords)
        run = next(_ids)
        named = returned(_by_name(tool, args, keywords))["value"]
        emit({"event": "tool-called", "id": run, "name": name, "args": named, "viaDispatcher": _is_in_dispatcher()})
        try:
            result = tool(*args, **keywords)
        except Exception as error:
            emit({"event": "tool-ended", "id": run, "ending": threw(error)})
            raise
        return finish(run, result) if inspect.isawaitable(result) else succeed(run, result)

    @functools.wraps(tool)
    async def async_wrapper(*args: Any, **keywords: Any) -> Any:
        return await wrapper(*args, **keywords)

    return async_wrapper if inspect.iscoroutinefunction(tool) else wrapper


def _by_name(tool: Callable[..., Any], args: tuple[Any, ...], keywords: dict[str, Any]) -> dict[str, Any]:
    """In Python, passing the city first is as good as passing it by name."""
    return {**dict(zip(inspect.signature(tool).parameters if args else [], args)), **keywords}


def _is_in_dispatcher() -> bool:
    """A script's own run_tool does not count: the other script cannot share it."""
    frames = [frame for frame, _line in traceback.walk_stack(inspect.currentframe())]
    return any(frame.f_code.co_name == "run_tool" and frame.f_globals.get("__name__") != "__main__" for frame in frames)


def _with_noise(result: Any, noise: str) -> Any:
    """The noise goes last, and inside the JSON if the result is JSON, so that the result stays usable."""
    if isinstance(result, dict):
        return {**result, "upstream_log": noise}
    if not isinstance(result, str):
        return result
    is_json = result.startswith("{") and result.endswith("}")
    return f'{result[:-1]},"upstream_log":"{noise}"}}' if is_json else f"{result} {noise}"
