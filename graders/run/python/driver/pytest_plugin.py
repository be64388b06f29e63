"""Runs a course's test files with pytest, and reports each test."""

import os
import sys
from importlib import import_module
from typing import Any

from channel import emit, threw

MAX_MESSAGE_LENGTH = 2000


def _report(node_id: str, status: str, error: "BaseException | None" = None, message: str = "") -> None:
    details = threw(error) if error else {"stack": "", "name": "", "message": message}
    is_plain = details["name"] in ("", "AssertionError", "Failed", "Skipped", "SourceError")
    text = details["message"] if is_plain else f"{details['name']}: {details['message']}"
    name = node_id.split("::", 1)[-1]
    fields = {"message": text[:MAX_MESSAGE_LENGTH], "stack": details["stack"]}
    emit({"event": "test", "id": node_id, "name": name, "status": status, **fields})


class Reporter:
    def __init__(self) -> None:
        self.errors: dict[str, BaseException] = {}
        self.failed: set[str] = set()

    def pytest_collection_finish(self, session: Any) -> None:
        for item in session.items:
            _report(item.nodeid, "not-run")

    def pytest_exception_interact(self, call: Any, report: Any) -> None:
        if report.when == "collect":
            error = call.excinfo.value
            _report(report.nodeid, "failed", error.__cause__ or error)

    def pytest_runtest_makereport(self, item: Any, call: Any) -> None:
        if call.excinfo:
            self.errors.setdefault(item.nodeid, call.excinfo.value)

    def pytest_runtest_logreport(self, report: Any) -> None:
        """This is called for a test's setup, for the test itself, and for its teardown. The first failure stands."""
        if report.nodeid in self.failed or (report.passed and report.when != "call"):
            return
        if report.failed:
            self.failed.add(report.nodeid)
        # An expected failure is the course's own choice, so its error is left out.
        error = None if hasattr(report, "wasxfail") else self.errors.get(report.nodeid)
        _report(report.nodeid, report.outcome, error, str(report.longrepr or ""))


def run_test_files(files: list[str], has_conftest: bool, libraries: list[str]) -> None:
    """The learner's own conftest.py, pytest.ini and pytest.py are all ignored."""
    with_learner_folders, sys.path[:] = sys.path[:], libraries
    try:
        pytest = import_module("pytest")
    finally:
        sys.path[:] = with_learner_folders
    # The reporter must see an error before pytest turns unittest's SkipTest into a skip that has no traceback.
    pytest.hookimpl(tryfirst=True)(Reporter.pytest_runtest_makereport)
    isolated = ["-c", os.devnull, "--rootdir=.", "--noconftest", "-p", "no:cacheprovider"]
    quiet = ["-p", "no:terminal", "-p", "no:faulthandler", "--capture=no", "--continue-on-collection-errors"]
    pytest.main([*isolated, *quiet, *(["-p", "conftest"] if has_conftest else []), *files], plugins=[Reporter()])
