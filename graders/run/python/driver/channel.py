"""Talks to the grader from the learner's process. Commands arrive on descriptor 3 and events leave on 4, as JSON."""

import dataclasses
import json
import os
import sys
import traceback
from collections.abc import Iterable, Iterator
from io import BufferedWriter, FileIO
from types import FrameType
from typing import Any, ClassVar

Event = dict[str, Any]

MAX_STRING_LENGTH = 4000
MAX_LIST_LENGTH = 100
MAX_DEPTH = 50
MAX_FRAMES = 50
MAX_VALUE_LENGTH = 64 * 1024
FUNCTION_PLACEHOLDER = "[a function]"


class Run:
    """The run that this process is part of. `conditions` are its settings (`RunConditions` in protocol.ts)."""

    conditions: ClassVar[Event] = {}
    # The run's copy of `student/`, with a trailing separator.
    student = os.path.join(os.getcwd(), "student", "")

    @classmethod
    def read(cls) -> None:
        with open(os.environ["TOOLGRADE_RUN"], encoding="utf-8") as file:
            cls.conditions = json.load(file)
        cls.student = os.path.join(cls.conditions["project"], "student", "")


class Pipes:
    """Only one process at a time has the grader's pipes, since the lines of two would get mixed up."""

    owner = 0
    # The grader sends this secret first, and takes any line that does not start with it for a forgery.
    token = b""


def commands() -> Iterator[Event]:
    """Tells the grader that the driver has started, and then reads its commands."""
    if os.name == "posix":
        os.set_blocking(3, True)
        os.set_blocking(4, True)
    with open(3, "rb", closefd=False) as reader:
        Pipes.owner, Pipes.token = os.getpid(), reader.readline().strip()
        emit(returned(None))
        yield from map(json.loads, reader)


def emit(event: Event) -> None:
    """Sends an event down the pipe or, from a process that the submission started, adds it to the file of events."""
    line = json.dumps(event).encode() + b"\n"
    has_pipe = os.getpid() == Pipes.owner
    with BufferedWriter(FileIO(4, "w", False) if has_pipe else FileIO(Run.conditions["eventsFile"], "a")) as writer:
        writer.write(Pipes.token + line if has_pipe else line)


def patch(owner: Any, **replacements: Any) -> None:
    for name, replacement in replacements.items():
        setattr(owner, name, replacement)


def _to_json(value: Any) -> Any:
    if callable(value):
        return FUNCTION_PLACEHOLDER
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if hasattr(value, "model_dump"):
        return value.model_dump()
    if isinstance(value, (set, frozenset)):
        return f"the set {value}"
    return dict(value) if hasattr(value, "keys") else str(value)


def _shorten(value: Any, depth: int) -> Any:
    if isinstance(value, (dict, list)) and depth == 0:
        return "…"
    if isinstance(value, dict):
        return {key: _shorten(child, depth - 1) for key, child in value.items()}
    if isinstance(value, list):
        return [_shorten(child, depth - 1) for child in value[:MAX_LIST_LENGTH]]
    return value[:MAX_STRING_LENGTH] if isinstance(value, str) else value


def returned(value: Any) -> Event:
    """Builds the event that reports a return value as JSON, truncated if it is large or deeply nested."""
    try:
        whole = json.dumps(value, default=_to_json, allow_nan=False, ensure_ascii=False, separators=(",", ":"))
        short = _shorten(json.loads(whole), MAX_DEPTH)
    except Exception:
        return {"event": "returned", "value": "(not JSON)", "bytes": 0}
    kept = short if len(json.dumps(short)) <= MAX_VALUE_LENGTH else whole[:MAX_STRING_LENGTH]
    return {"event": "returned", "value": kept, "bytes": len(whole.encode(errors="replace"))}


def _learner_frames(frames: Iterable[tuple[FrameType, int]]) -> list[str]:
    places = [(frame.f_code.co_filename, line, frame.f_code.co_name) for frame, line in frames]
    return [f"{file[len(Run.student) :]}:{line}:{name}" for file, line, name in places if file.startswith(Run.student)]


def stack_here() -> str:
    """A line `file:line:function` for each frame in the learner's files, the innermost first."""
    return "\n".join(_learner_frames(traceback.walk_stack(sys._getframe()))[:MAX_FRAMES])


def threw(error: BaseException) -> Event:
    stack = _learner_frames(traceback.walk_tb(error.__traceback__))
    message = str(error)
    name = type(error).__name__
    if isinstance(error, SyntaxError) and (error.filename or "").startswith(Run.student):
        stack.append(f"{(error.filename or '')[len(Run.student) :]}:{error.lineno or 1}:")
        name, message = "SourceError", f"{name}: {error.msg}"
    innermost_first = "\n".join(stack[::-1][:MAX_FRAMES])
    return {"event": "threw", "name": name, "message": message[:MAX_STRING_LENGTH], "stack": innermost_first}
