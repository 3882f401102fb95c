"""Makes editable installs import the code of rein's checkout, and not the work tree's."""

import os
import sys


def _redirect():
    here = os.path.dirname(__file__)
    with open(os.path.join(here, "folders"), "rb") as file:
        checkout, work_tree = os.fsdecode(file.read()).split("\0")

    def holds(folder, path):
        return bool(folder) and (path + "/").startswith(folder + "/")

    def moved(path):
        real = os.path.realpath(path)
        is_installed = "site-packages" in real or holds(os.path.realpath(sys.base_prefix) + "/lib", real)
        if os.path.isabs(path) and holds(work_tree, real) and not is_installed:
            return checkout + real[len(work_tree) :]
        return path

    sys.path[:] = [moved(path) for path in sys.path if path != here]
    for name, module in list(sys.modules.items()):
        # This is how setuptools installs a project whose packages lie at its top.
        if name.startswith("__editable__"):
            packages, namespaces = getattr(module, "MAPPING", {}), getattr(module, "NAMESPACES", {})
            packages.update({package: moved(path) for package, path in packages.items()})
            namespaces.update({package: [moved(path) for path in paths] for package, paths in namespaces.items()})

    # This module hides any other of its name, which must still run.
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = this


_redirect()
