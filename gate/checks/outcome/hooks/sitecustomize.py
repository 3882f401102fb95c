"""Python imports this at its start. It loads rein's hook, and then the sitecustomize that it hides."""

import os
import sys


def _load():
    folder = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    if sys.version_info >= (3, 6) and os.environ.get("REIN_REPORTS"):
        with open(os.path.join(folder, "python.py.txt")) as source:
            # Code without a file stays out of the project's coverage.
            exec(compile(source.read(), "<rein>", "exec"), {"__name__": "rein_hook", "FOLDER": folder})
    this = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError:
        sys.modules["sitecustomize"] = this


_load()
