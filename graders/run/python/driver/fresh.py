"""Undoes what a script may do to its interpreter, since the next run shares it, and sets the stage for that run."""

import io
import os
import sys
from contextlib import suppress
from typing import Any

from channel import Copy, Event, emit, stack_here

_OUTPUTS = {"stdout": os.dup(1), "stderr": os.dup(2)}
_ENVIRONMENT = dict(os.environ)
MOST_READS = 50


class EndlessPrompt(BaseException):
    """Ends a prompt that goes on asking after the input has ended, even one that catches every Exception."""


class Keyboard(io.TextIOWrapper):
    reads = 0

    def readline(self, size: Any = -1, /) -> Any:
        self.reads += 1
        if self.reads == 1:
            emit({"event": "stdin", "stack": stack_here()})
        if self.reads > MOST_READS:
            raise EndlessPrompt
        return super().readline(size)


def start_afresh(load: Event, libraries: list[str]) -> None:
    for name, module in list(sys.modules.items()):
        facts = getattr(module, "__dict__", {})
        # A folder with no __init__.py is a module with no file, which knows only its path.
        is_own_folder = "__path__" in facts and not facts.get("__file__") and Copy.student in str(facts["__path__"])
        if is_own_folder or (facts.get("__file__") or "").startswith(Copy.student):
            del sys.modules[name]
    Copy.student = os.path.join(load["project"], "student", "")
    path = os.path.normpath(Copy.student + load["module"]["file"])
    os.chdir(Copy.student)
    os.environ.clear()
    os.environ.update(_ENVIRONMENT)
    sys.path[:] = [*dict.fromkeys([os.path.dirname(path), Copy.student.rstrip(os.sep)]), *libraries]
    sys.argv = [path, *load["args"]]
    sys.stdin = Keyboard(io.BytesIO("".join(f"{line}\n" for line in load["typed"]).encode()), "utf-8")
    # Scripts wrap these to set an encoding, and a wrapper closes what it wraps. So each run has its own.
    for name, descriptor in _OUTPUTS.items():
        raw = io.FileIO(os.dup(descriptor), "w", closefd=False)
        stream = io.TextIOWrapper(raw, "utf-8", "backslashreplace", write_through=True)
        vars(sys).update({name: stream, f"__{name}__": stream})
    if "logging" in sys.modules:
        logging = sys.modules["logging"]
        for logger in [logging.root, *logging.root.manager.loggerDict.values()]:
            getattr(logger, "handlers", []).clear()
    # Forgets a loop that was closed. A Python without policies keeps no default loop.
    with suppress(KeyError, AttributeError):
        sys.modules["asyncio"].set_event_loop_policy(None)
