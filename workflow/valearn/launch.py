"""Run one of this package's modules under any Python: `python -I launch.py MODULE ARGS...`.

Only the package is made importable. Putting its parent folder on the path would bring an
installed copy's neighbours, such as another NumPy, into a rule's environment.
"""

import os
import sys
from importlib import import_module, util
from pathlib import Path

if __name__ == "__main__":
    # Threaded linear algebra adds up in an order that depends on the number of cores.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    spec = util.spec_from_file_location("valearn", Path(__file__).with_name("__init__.py"))
    assert spec
    assert spec.loader
    sys.modules["valearn"] = util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["valearn"])
    sys.exit(import_module(f"valearn.{sys.argv[1]}").main(sys.argv[2:]))
