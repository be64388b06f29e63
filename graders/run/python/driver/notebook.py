"""Runs a notebook's cells in IPython, in this process."""

import os
import re
import sys
from contextlib import suppress
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from .channel import Run, patch
from .spy import spy_on

# The grader has turned the notebook into a .py file, with this line before each cell.
CELL_START = re.compile(r"^# %% cell \d+( raises-exception)?\n", re.MULTILINE)
# These start a program or a window by themselves. Every other shell command goes through `system` or `getoutput`.
SKIPPED_MAGICS = ["bash", "sh", "script", "conda", "mamba", "matplotlib"]
TEXT_TYPES = ["text/markdown", "text/html", "text/latex", "application/json", "text/plain"]

_failed_cells: list[tuple[str, BaseException]] = []


def is_notebook_script(path: str) -> bool:
    return path.startswith(Run.student) and bool(CELL_START.match(Path(path).read_text("latin-1")))


def _nothing(*_args: Any, **_options: Any) -> None:
    return None


def _new_shell(module: ModuleType) -> Any:
    """Makes a shell that keeps nothing on disk, runs no shell command, and prints what is displayed as text."""
    core = import_module("IPython.core.interactiveshell")
    # IPython 8 would create its database at once.
    vars(core)["PickleShareDB"] = lambda _folder: {}
    core.InteractiveShell.clear_instance()
    config = import_module("traitlets.config").Config(HistoryManager={"enabled": False, "hist_file": ":memory:"})
    profile = import_module("IPython.core.profiledir").ProfileDir()
    shell = core.InteractiveShell.instance(config=config, ipython_dir="", profile_dir=profile, user_module=module)
    format_value, load_extension = shell.display_formatter.format, shell.extension_manager.load_extension

    def format_as_text(value: Any, *_args: Any, **_options: Any) -> Any:
        data = {"text/plain": value} if isinstance(value, str) else format_value(value)[0]
        return {"text/plain": next((str(data[kind]) for kind in TEXT_TYPES if kind in data), "")}, {}

    def load_if_installed(name: str) -> None:
        with suppress(ModuleNotFoundError):
            load_extension(name)

    shell.db, shell.ask_exit = {}, sys.exit
    shell.system, shell.getoutput = _nothing, lambda *_, **__: import_module("IPython.utils.text").SList()
    shell.display_formatter.format, shell.displayhook.write_output_prompt = format_as_text, _nothing
    shell.extension_manager.load_extension = load_if_installed
    for name in SKIPPED_MAGICS:
        shell.register_magic_function(_nothing, "line_cell", name)
    return shell


def _provide_colab() -> None:
    userdata = SimpleNamespace(get=lambda name: os.environ.get(name) or "not-a-real-key")
    colab: Any = SimpleNamespace(userdata=userdata, drive=SimpleNamespace(mount=_nothing))
    if "google" not in sys.modules and not find_spec("google"):
        sys.modules["google"] = ModuleType("google")
    sys.modules["google.colab"] = vars(import_module("google"))["colab"] = colab


def run_notebook(path: str, module: ModuleType) -> None:
    """
    As `__main__`, a notebook stops at its first error. When it is imported, only its definitions are wanted, so it goes
    on past a statement that fails.
    """
    shell, is_main = _new_shell(module), module.__name__ == "__main__"
    _provide_colab()
    run_code, parse, usage_error = (
        shell.run_code,
        shell.compile.ast_parse,
        import_module("IPython.core.error").UsageError,
    )
    errors: list[Any] = []

    async def run_statement(code: Any, result: Any = None, **options: Any) -> bool:
        await run_code(code, result, **options)
        # A notebook calls the functions that it has just defined, so the spies cannot wait for its end.
        for target in Run.conditions["spies"] if is_main else []:
            spy_on(target["file"], vars(module))
        # IPython skips the rest of the cell if this is true.
        return is_main and bool(errors)

    def keep_error(*_args: Any, **_options: Any) -> None:
        # A magic that only Colab or an extension has, such as %%shell, is a usage error here.
        if not isinstance(sys.exc_info()[1], usage_error):
            errors.append(sys.exc_info()[1])

    shell.run_code = run_statement
    shell.showtraceback = shell.showsyntaxerror = shell.showindentationerror = keep_error
    lines_before = 0
    # Each cell is compiled at its place in the file, so that a stack names the learner's line.
    shell.compile.cache = lambda *_, **__: path
    shell.compile.ast_parse = lambda cell, *rest, **options: parse("\n" * lines_before + cell, *rest, **options)
    # The split gives the empty text before the first cell, and then each cell's raises-exception tag and its code.
    pieces = CELL_START.split(Path(path).read_text("utf-8"))
    for may_raise, cell in zip(pieces[1::2], pieces[2::2]):
        lines_before += 1
        # %%time would compile its cell under another file's name, which hides the learner's lines from the grader.
        shell.run_cell(re.sub(r"\A%%time\b", "#", cell), store_history=is_main, silent=not is_main)
        if errors and is_main and not may_raise:
            raise errors[0]
        _failed_cells.extend((cell, first_cause(error)) for error in errors)
        errors.clear()
        lines_before += cell.count("\n")


def first_cause(error: BaseException, missing: str = "") -> BaseException:
    """If `error` is about a missing name, and a cell that has that name failed earlier, returns that cell's error."""
    names = [missing] if missing else re.findall(r"^name '(\w+)'", str(error)) if isinstance(error, NameError) else []
    return next((cause for cell, cause in _failed_cells for name in names if re.search(rf"\b{name}\b", cell)), error)


def allow_notebook_imports() -> None:
    exec_module = SourceFileLoader.exec_module

    def run_module(loader: SourceFileLoader, module: ModuleType) -> None:
        if is_notebook_script(loader.path):
            run_notebook(loader.path, module)
        else:
            exec_module(loader, module)

    patch(SourceFileLoader, exec_module=run_module)


def run_from_command_line() -> None:
    del sys.argv[0]
    path = os.path.abspath(sys.argv[0])
    sys.path[0] = os.path.dirname(path)
    run_notebook(path, sys.modules["__main__"])
