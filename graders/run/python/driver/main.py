"""
The Python driver, which loads and calls the learner's code on the grader's commands. It imports the libraries once, and
then forks, so that every run is a fresh process. Windows cannot fork, so there the grader starts a driver for each run.
"""

import atexit
import gc
import io
import marshal
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from .channel import Event, Pipes, Run, commands, emit, threw
from .clock import Clock, install_clocks
from .hooks import install_hooks
from .imports import imported_libraries, preload
from .observe import observe
from .program import MissingError, Program, wait_for_threads
from .terminal import EndlessPrompt, open_terminal

FILE_TYPES = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)


def answer(perform: Callable[[Event], Event], command: Event) -> None:
    try:
        ending = perform(command)
    except MissingError as error:
        ending = error.ending
    except EndlessPrompt:
        ending = {"event": "stopped", "cause": "never-settles", "detail": "", "stack": ""}
    except BaseException as error:
        ending = threw(error)
    # A process that the program forked ends here too, and has nothing to tell the grader.
    if os.getpid() != Pipes.owner:
        flush_files()
        os._exit(0)
    emit({**ending, "skippedMs": round(Clock.skipped_seconds * 1000)})


def flush_files() -> None:
    # The learner's objects are not asked for their class, since that could run their code.
    for file in [sys.stdout, *(each for each in gc.get_objects() if issubclass(type(each), FILE_TYPES))]:
        with suppress(Exception):
            file.flush()


def run(load: Event, later_commands: Iterator[Event]) -> None:
    """Does one run, from its `load` command to its `end`, and then does what Python does before it exits."""
    Pipes.owner = os.getpid()
    open_terminal(load["typed"])
    program = Program(load)
    observe()
    answer(program.load, load)
    for command in later_commands:
        if command["op"] == "end":
            break
        answer(program.execute, command)
    with suppress(BaseException):
        wait_for_threads()
    atexit._run_exitfuncs()
    flush_files()


def run_in_fork(load: Event, later_commands: Iterator[Event]) -> dict[str, dict[str, str]]:
    """Returns the libraries that the run imported."""
    # The collector would otherwise touch every preloaded object, which makes the child copy the memory that holds it.
    gc.freeze()
    path = os.path.join(os.path.dirname(Run.conditions["eventsFile"]), "libraries")
    with open(path, "w+b") as report:
        os.remove(path)
        child = os.fork()
        if child == 0:
            try:
                run(load, later_commands)
                os.write(report.fileno(), marshal.dumps(imported_libraries))
            finally:
                os._exit(0)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        report.seek(0)
        libraries = report.read()
    # Only a child that reached the end of its run has written this report, which is never empty.
    if libraries:
        emit({"event": "returned", "value": "reusable", "bytes": 0})
        return dict(marshal.loads(libraries))
    # A negative status is a signal, which a shell shows as 128 plus its number.
    ending = f"status {status if status >= 0 else 128 - status}"
    emit({"event": "stopped", "cause": "process-exit", "detail": f"the process ended with {ending}", "stack": ""})
    return {}


def serve() -> None:
    # Python has put the current folder first, and the learner's folder takes its place.
    del sys.path[0]
    install_clocks()
    install_hooks()
    libraries: dict[str, dict[str, str]] = {}
    incoming = commands()
    for load in incoming:
        os.environ.update(load["env"])
        if hasattr(time, "tzset"):
            time.tzset()
        Run.read()
        if not hasattr(os, "fork"):
            run(load, incoming)
            os._exit(0)
        preload({**{name: {} for name in load["module"]["libraries"]}, **libraries})
        libraries = run_in_fork(load, incoming)
