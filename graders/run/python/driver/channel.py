"""The driver's side of the protocol in protocol.ts: lines of JSON on file descriptor 3."""

import dataclasses
import json
import os
import traceback
from collections.abc import Iterator
from typing import Any

Event = dict[str, Any]

STUDENT = os.path.join(os.getcwd(), "")
LONGEST_STRING = 4000
LONGEST_LIST = 100
LARGEST_VALUE = 64 * 1024

if os.name == "posix":
    os.set_blocking(3, True)
_reader = open(3, "rb", closefd=False)  # noqa: SIM115
_writer = open(3, "wb", closefd=False)  # noqa: SIM115


def commands() -> Iterator[Event]:
    return map(json.loads, _reader)


def emit(event: Event) -> None:
    _writer.write(json.dumps(event).encode() + b"\n")
    _writer.flush()


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if hasattr(value, "model_dump"):
        return value.model_dump()
    return dict(value) if hasattr(value, "keys") else str(value)


def _shorten(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _shorten(child) for key, child in value.items()}
    if isinstance(value, list):
        return [_shorten(child) for child in value[:LONGEST_LIST]]
    return value[:LONGEST_STRING] if isinstance(value, str) else value


def returned(value: Any) -> Event:
    """A value as the model would see it in JSON, cut down if it is large."""
    try:
        whole = json.dumps(value, default=_plain, allow_nan=False, ensure_ascii=False, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError):
        return {"event": "returned", "value": "(not JSON)", "bytes": 0}
    short = _shorten(json.loads(whole))
    kept = short if len(json.dumps(short)) <= LARGEST_VALUE else whole[:LONGEST_STRING]
    return {"event": "returned", "value": kept, "bytes": len(whole.encode(errors="replace"))}


def threw(error: BaseException) -> Event:
    """The stack has a line `file:line` for each frame in the learner's files, the innermost first."""
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    message = str(error)
    name = type(error).__name__
    if isinstance(error, SyntaxError) and (error.filename or "").startswith(STUDENT):
        places.append((error.filename or "", error.lineno or 1))
        name, message = "SourceError", f"{name}: {error.msg}"
    stack = [f"{file[len(STUDENT) :]}:{line}" for file, line in reversed(places) if file.startswith(STUDENT)]
    return {"event": "threw", "name": name, "message": message[:LONGEST_STRING], "stack": "\n".join(stack[:50])}
