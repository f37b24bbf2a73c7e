"""Usage: all.py LIBSKERRY [UNITTEST_ARGUMENT...]

Tests DLPack and .npy files against NumPy. On a GPU it tests DLPack against CuPy and PyTorch, and
the PyTorch adapter.
"""

import faulthandler
import os
import sys
import unittest


def has_numpy() -> bool:
    try:
        from numpy import __version__, lib
    except ImportError:
        return False
    return lib.NumpyVersion(__version__) >= "2.2.5"  # before it, imports were never writable


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    if not has_numpy():
        print("These tests need NumPy 2.2.5 or later, so none has run. To install it:")
        print("  scripts/install-python-packages build/test-venv numpy")
        sys.exit(1)
    faulthandler.enable()
    os.environ["SKERRY_LIBRARY"] = os.path.abspath(sys.argv[1])
    folder = os.path.dirname(os.path.abspath(__file__))
    unittest.main(
        None, argv=["all.py", "discover", "-vs", folder, "-p", "*_test.py", *sys.argv[2:]]
    )
