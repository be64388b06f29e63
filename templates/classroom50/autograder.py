"""Classroom 50's entry point. It installs the grader away from the learner's checkout, and grades that checkout."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def python_for(checkout: Path, grader: Path) -> str:
    """An interpreter with the lab's packages, set up only for work in Python."""
    files = [*checkout.glob("*"), *checkout.glob("[Ss]tudent/*")]
    if not any(path.suffix.lower() == ".py" for path in files):
        return sys.executable
    subprocess.run([sys.executable, "-m", "venv", "python"], cwd=grader, check=True)
    python = str(grader / "python/bin/python")
    subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", "requirements.txt"], cwd=grader, check=True)
    return python


def main() -> int:
    if not shutil.which("npm"):
        sys.exit("Node is not set up. Set the assignment's runtime.node to 20.19 or later.")
    # If the set-up fails, a result that the learner committed must not be taken for ours.
    if not Path("result.json").is_dir():
        Path("result.json").unlink(missing_ok=True)
    bundle = Path(os.environ.get("CLASSROOM50_BUNDLE_DIR") or Path(__file__).parent)
    with tempfile.TemporaryDirectory() as scratch:
        grader = Path(shutil.copytree(bundle, Path(scratch, "grader"), copy_function=shutil.copyfile))
        grader.chmod(0o700)
        subprocess.run(["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=grader, check=True)
        command = [
            str(grader / "node_modules/.bin/toolgrade"),
            *["grade", "--platform", "classroom50", "--out", str(grader / "reports")],
            *["--config", str(grader / "toolgrade.config.json"), "--python", python_for(Path.cwd(), grader)],
        ]
        return subprocess.run(command, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
