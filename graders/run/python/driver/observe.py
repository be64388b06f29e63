"""Reports the text that the program runs as code, and the programs that it starts."""

import os
import sys
from types import FrameType
from typing import Any

from .channel import MAX_STRING_LENGTH, Run, emit, patch, stack_here

# These run programs such as `uname` on behalf of an SDK, which is not the learner's doing.
SYSTEM_PROBES = ("platform", "uuid", "ctypes.util")
STARTING_EVENTS = ("subprocess.Popen", "os.exec", "os.posix_spawn", "os.system")

_children: list[Any] = []


def _text(value: Any) -> str:
    return (os.fsdecode(value) if isinstance(value, (bytes, os.PathLike)) else str(value))[:MAX_STRING_LENGTH]


def _report_start(event: str, args: tuple[Any, ...], caller: "FrameType | None") -> None:
    # Popen has already reported the call that it makes of os.posix_spawn.
    if event == "os.posix_spawn" and caller and caller.f_globals.get("__name__") == "subprocess":
        return
    while caller and caller.f_globals.get("__name__") in ("subprocess", "os"):
        caller = caller.f_back
    if caller and caller.f_globals.get("__name__") in SYSTEM_PROBES:
        return
    # The audit event of os.system holds a command line. The others hold the executable, and then its arguments.
    argv = ["sh", "-c", args[0]] if event == "os.system" else args[1]
    # On Windows, Popen has already joined the arguments into one line.
    words = argv.split(" ") if isinstance(argv, str) else argv
    emit({"event": "started", "argv": [_text(word) for word in words], "stack": stack_here()})


def _audit(event: str, args: tuple[Any, ...]) -> None:
    if event in STARTING_EVENTS:
        _report_start(event, args, sys._getframe().f_back)
    elif event == "compile" and isinstance(args[0], (str, bytes)):
        caller = sys._getframe().f_back
        if caller and caller.f_code.co_filename.startswith(Run.student):
            emit({"event": "evaluated", "text": _text(args[0]), "stack": stack_here()})


def observe() -> None:
    sys.addaudithook(_audit)


def patch_subprocess(name: str, module: Any) -> None:
    """Adds the grader's variables to an environment that is given to a child, which needs them to reach the model."""
    if name != "subprocess":
        return
    start = module.Popen.__init__

    def start_with_variables(self: Any, *args: Any, **options: Any) -> None:
        if options.get("env") is not None:
            options["env"] = given = dict(options["env"])
            for key, value in Run.conditions["childEnv"].items():
                if value not in given.get(key, ""):
                    separator = os.pathsep if key == "PYTHONPATH" else " "
                    given[key] = separator.join(filter(None, [given.get(key), value]))
        start(self, *args, **options)
        # asyncio collects its own children, and would lose their exit status.
        if not sys._getframe(1).f_globals.get("__name__", "").startswith("asyncio"):
            _children[:] = [*(child for child in _children if child.returncode is None), self]

    patch(module.Popen, __init__=start_with_variables)


def collect_ended_children() -> None:
    """A child that has ended still counts as one until its exit status is read, which its `Popen` then keeps."""
    for child in _children:
        child.poll()
