"""Reports the tests of pytest and unittest to rein. The loader defines FOLDER, and hooks.go describes the format."""

import os
import sys
import time

PYTEST_NAMES = "-rfEpxX"


def take_back(name, part, separator):
    rest = separator.join(p for p in os.environ.get(name, "").split(separator) if p != part)
    if rest:
        os.environ[name] = rest
    else:
        os.environ.pop(name, None)


def claim():
    """Returns the folder for reports to the outermost runner alone, whose tests then see none of rein's Python settings."""
    folder = os.environ.pop("REIN_REPORTS", None)
    if folder:
        take_back("PYTHONPATH", FOLDER, os.pathsep)  # noqa: F821
        take_back("PYTEST_ADDOPTS", PYTEST_NAMES, " ")
    return folder


class Report:
    """Holds the tests until the end, since a test may have replaced the clock or the file system."""

    def __init__(self, folder, runner):
        self.path = os.path.join(folder, "%d-%d" % (time.time() * 1000, os.getpid()))
        self.lines = [{"runner": runner}]

    def add(self, group, name, result, failure=""):
        self.lines.append({"group": group, "name": name, "result": result, "failure": failure[:4000]})

    def end(self):
        import json

        try:
            with open(self.path, "a") as file:
                file.writelines(json.dumps(line) + "\n" for line in self.lines + [{"end": True}])
        except OSError:
            pass  # rein then says that the names are not complete


class PytestPlugin:
    def __init__(self, folder):
        self.report = Report(folder, "pytest")
        self.running = {}
        self.root = ""

    def add(self, nodeid, result, failure=""):
        file, _, name = nodeid.partition("::")
        path, bracket, parameters = name.partition("[")
        self.report.add(os.path.join(self.root, file), path.replace("::", "/") + bracket + parameters, result, failure)

    @staticmethod
    def failure(report):
        text = str(report.longrepr)
        return "\n".join(line[1:] for line in text.splitlines() if line.startswith("E  ")) or text

    def pytest_sessionstart(self, session):
        self.root = str(getattr(session.config, "rootpath", None) or session.config.rootdir)

    def pytest_collectreport(self, report):
        if report.failed:
            self.add(report.nodeid, "fail", self.failure(report))
        elif report.skipped:
            self.add(report.nodeid, "skip")

    def pytest_runtest_logreport(self, report):
        """Sums up a test's setup, subtests, call and teardown."""
        result, failure = self.running.pop(report.nodeid, ("skip", ""))
        if report.outcome == "rerun":
            return
        if report.failed and result != "fail":
            result, failure = "fail", self.failure(report)
        elif report.when == "call" and result != "fail":
            result = "pass" if report.passed else "skip"
        if report.when in ("setup", "call"):
            self.running[report.nodeid] = result, failure
        else:
            self.add(report.nodeid, result, failure)

    def pytest_unconfigure(self):
        for nodeid, (result, failure) in self.running.items():
            self.add(nodeid, result, failure)
        self.report.end()


def hook_pytest(module):
    prepare = getattr(module, "_prepareconfig", None)

    def prepare_with_plugin(*args, **kwargs):
        __tracebackhide__ = True  # noqa: F841
        folder = claim()
        config = prepare(*args, **kwargs)
        if folder:
            config.pluginmanager.register(PytestPlugin(folder), "rein")
        return config

    if prepare:
        module._prepareconfig = prepare_with_plugin


def unittest_name(test):
    test = getattr(test, "test_case", test)  # of a subtest
    name = test.id()
    if name.endswith(")") and " (" in name:  # such as "setUpClass (test_a.T)"
        return name[name.index(" (") + 2 : -1], ""
    group, _, name = name.rpartition(".")
    if group.startswith("unittest.loader."):  # a module that failed to load, or that skipped itself
        return test.id().split(".", 3)[3], ""
    return group, name


def unittest_failure(trace):
    """Starts at the exception, which follows the last frame."""
    lines = trace.splitlines()
    frame = max((i for i, line in enumerate(lines) if line.startswith('  File "')), default=-1)
    start = next((i for i in range(frame + 1, len(lines)) if not lines[i].startswith(" ")), 0)
    return "\n".join(lines[start:])


def report_unittest(report, started, result):
    outcomes = {}
    # A test whose subtest skips has still run.
    for test, _ in result.skipped + result.expectedFailures:
        if not hasattr(test, "test_case"):
            outcomes[unittest_name(test)] = "skip", ""
    for test in result.unexpectedSuccesses:
        outcomes[unittest_name(test)] = "fail", "it passed, but is marked as expected to fail"
    for test, trace in reversed(result.failures + result.errors):
        outcomes[unittest_name(test)] = "fail", unittest_failure(str(trace))
    for name in started + sorted(set(outcomes) - set(started)):
        report.add(*name, *outcomes.get(name, ("pass", "")))
    report.end()


def hook_unittest(module):
    run = module.TextTestRunner.run

    def run_and_report(self, test):
        folder = claim()
        if not folder:
            return run(self, test)
        report, started, make_result = Report(folder, "unittest"), [], self._makeResult

        def make_watched_result():
            result = make_result()
            start = result.startTest

            def note_start(test):
                started.append(unittest_name(test))
                start(test)

            result.startTest = note_start
            return result

        self._makeResult = make_watched_result
        try:
            result = run(self, test)
        finally:
            del self._makeResult
        if isinstance(result, module.result.TestResult):
            report_unittest(report, started, result)
        return result

    module.TextTestRunner.run = run_and_report


class Finder:
    """Changes a runner's module as it is imported, so that other programs pay nothing."""

    hooks = {"_pytest.config": hook_pytest, "unittest.runner": hook_unittest}

    def find_spec(self, name, path=None, target=None):
        hook = self.hooks.pop(name, None)
        if not hook:
            return None
        import importlib.util

        spec = importlib.util.find_spec(name)
        if spec and type(spec.loader).__name__ == "SourceFileLoader":
            execute = spec.loader.exec_module

            def execute_and_hook(module):
                execute(module)
                hook(module)

            spec.loader.exec_module = execute_and_hook
        return spec


sys.meta_path.insert(0, Finder())
