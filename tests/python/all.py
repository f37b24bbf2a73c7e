"""Usage: all.py LIBSKERRY [UNITTEST_ARGUMENT...]

Tests DLPack and .npy files against NumPy, and filters, regions and resampling against SciPy. On a
GPU it tests DLPack against CuPy and PyTorch, and the PyTorch adapter.
"""

import faulthandler
import os
import sys
import unittest
from importlib.util import find_spec


def has_peers() -> bool:
    try:
        from numpy import __version__, lib
    except ImportError:
        return False
    is_recent = lib.NumpyVersion(__version__) >= "2.2.5"  # before it, imports were never writable
    return is_recent and all(map(find_spec, ("scipy", "PIL")))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    if not has_peers():
        print("These tests need NumPy 2.2.5 or later, SciPy and Pillow. To install them:")
        print("  scripts/install-python-packages build/test-venv numpy scipy pillow")
        sys.exit(1)
    faulthandler.enable()
    os.environ["SKERRY_LIBRARY"] = os.path.abspath(sys.argv[1])
    folder = os.path.dirname(os.path.abspath(__file__))
    unittest.main(
        None, argv=["all.py", "discover", "-vs", folder, "-p", "*_test.py", *sys.argv[2:]]
    )
