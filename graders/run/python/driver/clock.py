"""The program's clocks, which move on when a sleep is skipped, and which a test case may set back for a while."""

import datetime
import gc
import os
import threading
import time
from types import MethodType
from typing import Any

from .channel import Pipes, Run, patch
from .observe import collect_ended_children

MAX_SLEEP_SECONDS = 0.002
POLL_SECONDS = 0.01
_real = dict(vars(time))


class Clock:
    skipped_seconds = 0.0
    behind_seconds = 0.0


def is_alone() -> bool:
    """True in the driver's process while it has no other thread and no child, which it could be waiting for."""
    if os.getpid() != Pipes.owner or threading.active_count() > 1:
        return False
    collect_ended_children()
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return True
    except AttributeError:
        # Windows has no waitid, and macOS has it only from Python 3.13.
        return True
    return False


def _sleep(_name: str, seconds: float) -> None:
    """Sleeps while there may be something to wait for, such as `ollama serve` starting, and skips the rest."""
    end, left = _real["monotonic"]() + seconds, seconds
    while left > POLL_SECONDS and not is_alone():
        _real["sleep"](POLL_SECONDS)
        left = max(0, end - _real["monotonic"]())
    slept = min(left, MAX_SLEEP_SECONDS) if is_alone() and not Run.conditions.get("keepsSleeps") else left
    _real["sleep"](slept)
    Clock.skipped_seconds += left - slept


def _read(name: str) -> Any:
    # Only `time` and `time_ns` tell the time of day, so only they are set back.
    shift = Clock.skipped_seconds - (Clock.behind_seconds if name.startswith("time") else 0)
    return _real[name]() + (round(shift * 1e9) if name.endswith("_ns") else shift)


def _convert(name: str, seconds: "float | None" = None) -> Any:
    return _real[name](_read("time") if seconds is None else seconds)


def _format(_name: str, pattern: str, moment: Any = None) -> Any:
    return _real["strftime"](pattern, moment or _convert("localtime"))


def install_clocks() -> None:
    # These are bound methods because, like the built-in functions, they can be stored on a class and still be called.
    # Each is bound to its own name, which it gets as its first argument.
    counters = [name + unit for name in ("time", "monotonic", "perf_counter") for unit in ("", "_ns")]
    patch(time, **{name: MethodType(_read, name) for name in counters})
    patch(time, **{name: MethodType(_convert, name) for name in ("localtime", "gmtime", "ctime")})
    patch(time, sleep=MethodType(_sleep, "sleep"), strftime=MethodType(_format, "strftime"))
    # datetime reads the system's clock itself. Its methods are replaced in place, so that it stays the same class.
    # A built-in class shows only a read-only view of its dict, and `get_referents` reaches the dict behind that.
    gc.get_referents(vars(datetime.datetime))[0].update(
        now=classmethod(lambda cls, tz=None: cls.fromtimestamp(_read("time"), tz)),
        utcnow=classmethod(lambda cls: cls.now(datetime.timezone.utc).replace(tzinfo=None)),
    )
