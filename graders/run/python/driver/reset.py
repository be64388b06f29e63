"""Resets the interpreter between runs, which share one process, and sets up the next run's arguments and input."""

import io
import os
import socket
import sys
from contextlib import suppress
from typing import Any

from channel import SETTINGS, Event, WorkingCopy, emit, stack_here

_OUTPUTS = {"stdout": os.dup(1), "stderr": os.dup(2)}
_ENVIRONMENT = dict(os.environ)
MAX_STDIN_READS = 50


class EndlessPrompt(BaseException):
    """Stops a loop that keeps reading after the end of input. It is not an Exception, so the loop cannot catch it."""


def _approval() -> str:
    """What the mock server says to type for a call that awaits its result. Empty if there is no such call."""
    with socket.create_connection(("localhost", 80)) as connection, connection.makefile("rb") as response:
        connection.sendall(f"GET {SETTINGS['approvalPath']} HTTP/1.0\r\n\r\n".encode())
        return response.read().partition(b"\r\n\r\n")[2].decode()


class Terminal(io.TextIOWrapper):
    def isatty(self) -> bool:
        return True


class ScriptedStdin(Terminal):
    reads = 0

    def readline(self, size: Any = -1, /) -> Any:
        approval = _approval()
        if approval:
            return f"{approval}\n"
        self.reads += 1
        if self.reads == 1:
            emit({"event": "stdin", "stack": stack_here()})
        if self.reads > MAX_STDIN_READS:
            raise EndlessPrompt
        return super().readline(size)


def reset_interpreter(load: Event, libraries: list[str]) -> None:
    for name, module in list(sys.modules.items()):
        attributes = getattr(module, "__dict__", {})
        # A folder without __init__.py is a namespace package, which has a __path__ and no __file__.
        is_learner_folder = (
            "__path__" in attributes
            and not attributes.get("__file__")
            and WorkingCopy.student in str(attributes["__path__"])
        )
        if is_learner_folder or (attributes.get("__file__") or "").startswith(WorkingCopy.student):
            del sys.modules[name]
    WorkingCopy.student = os.path.join(load["project"], "student", "")
    path = os.path.normpath(WorkingCopy.student + load["module"]["file"])
    os.chdir(WorkingCopy.student)
    os.environ.clear()
    os.environ.update(_ENVIRONMENT)
    sys.path[:] = [*dict.fromkeys([os.path.dirname(path), WorkingCopy.student.rstrip(os.sep)]), *libraries]
    sys.argv = [path, *load["args"]]
    sys.stdin = ScriptedStdin(io.BytesIO("".join(f"{line}\n" for line in load["typed"]).encode()), "utf-8")
    # Scripts often rewrap stdout to set its encoding, which later closes it. So each run gets new streams.
    for name, descriptor in _OUTPUTS.items():
        raw = io.FileIO(os.dup(descriptor), "w", closefd=False)
        stream = Terminal(raw, "utf-8", "backslashreplace", write_through=True)
        vars(sys).update({name: stream, f"__{name}__": stream})
    if "logging" in sys.modules:
        logging = sys.modules["logging"]
        for logger in [logging.root, *logging.root.manager.loggerDict.values()]:
            getattr(logger, "handlers", []).clear()
    # Discard any event loop that the last run closed. Newer Pythons have no loop policy, and need no reset.
    with suppress(KeyError, AttributeError):
        sys.modules["asyncio"].set_event_loop_policy(None)
