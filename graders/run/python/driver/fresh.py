"""Undoes what a script may do to its interpreter, since the next run shares it."""

import io
import os
import sys
from contextlib import suppress

from channel import STUDENT

_OUTPUTS = {"stdout": os.dup(1), "stderr": os.dup(2)}


def start_afresh(script: str) -> None:
    for name, module in list(sys.modules.items()):
        if (getattr(module, "__dict__", {}).get("__file__") or "").startswith(STUDENT):
            del sys.modules[name]
    os.chdir(STUDENT)
    sys.stdin, sys.argv = io.StringIO(), [script]
    # Scripts wrap these to set an encoding, and a wrapper closes what it wraps. So each run has its own.
    for name, descriptor in _OUTPUTS.items():
        raw = io.FileIO(os.dup(descriptor), "w", closefd=False)
        stream = io.TextIOWrapper(raw, "utf-8", "backslashreplace", write_through=True)
        vars(sys).update({name: stream, f"__{name}__": stream})
    if "logging" in sys.modules:
        sys.modules["logging"].root.handlers.clear()
    # Forgets a loop that was closed. A Python without policies keeps no default loop.
    with suppress(KeyError, AttributeError):
        sys.modules["asyncio"].set_event_loop_policy(None)
