"""Patches each of a submission's Python processes, so that it reaches the mock server and reports what it does."""

import os
import sys

from .channel import Run
from .imports import hook_imports
from .network import redirect_connections
from .notebook import allow_notebook_imports, is_notebook_script
from .observe import observe, patch_subprocess
from .spy import spy_on_script
from .student_package import allow_package_imports

# Python itself cannot run a file that holds a notebook's cells, so a child that is given one starts again with this.
RUN_NOTEBOOK = "__import__('toolgrade_driver.notebook').notebook.run_from_command_line()"


def install_hooks() -> None:
    redirect_connections()
    hook_imports()
    allow_package_imports()
    allow_notebook_imports()
    if "subprocess" in sys.modules:
        patch_subprocess("subprocess", sys.modules["subprocess"])


def install_in_child() -> None:
    """`sitecustomize` calls this as any Python starts. The driver itself starts without the variable."""
    if "TOOLGRADE_RUN" in os.environ:
        Run.read()
        script = os.path.abspath(sys.argv[0])
        if os.name == "posix" and os.path.isfile(script) and is_notebook_script(script):
            os.execv(sys.executable, [sys.executable, "-u", "-c", RUN_NOTEBOOK, *sys.argv])
        install_hooks()
        observe()
        spy_on_script()
