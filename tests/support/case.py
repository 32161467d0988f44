"""The base class of the Python tests, and one copy of a test for each MPI."""

import tempfile
import unittest
from pathlib import Path

from .mpis import MPIS
from .product import LIBRARY
from .recording import Recording


def each_mpi(*features, only=None, broken=None):
    """Turns `test_x(self, mpi)` into `test_x_on_NAME` for each chosen MPI with these features.

    `only` lists the MPIs to keep. `broken` maps an MPI's name to the bug of its own that stops
    the program even without the recorder; that copy is skipped with the reason.
    """

    def mark(test):
        test.mpis = [
            mpi for mpi in MPIS if mpi.features.issuperset(features) and mpi.name in (only or [mpi.name])
        ]
        test.broken = broken or {}
        return test

    return mark


def _bound(test, mpi):
    def bound(self):
        mpi.require()
        if mpi.name in test.broken:
            self.skipTest(f"{mpi.name}: {test.broken[mpi.name]}")
        test(self, mpi)

    return bound


class TestCase(unittest.TestCase):
    """Gives each test an empty directory, `scratch`, and a path in it for a trace, `trace`."""

    maxDiff = None

    def __init_subclass__(cls, **options):
        super().__init_subclass__(**options)
        for name, test in list(vars(cls).items()):
            if hasattr(test, "mpis"):
                delattr(cls, name)
                for mpi in test.mpis:
                    setattr(cls, f"{name}_on_{mpi.name.replace('-', '_')}", _bound(test, mpi))

    def setUp(self):
        folder = self.enterContext(tempfile.TemporaryDirectory(prefix="rankwise-test-"))
        self.scratch = Path(folder)
        self.trace = self.scratch / "trace"

    def recorder_env(self, **settings):
        return {"LD_PRELOAD": LIBRARY, "RANKWISE_DIR": self.trace} | settings

    def attempt(self, mpi, command, ranks, env=None, **options):
        """Runs a job in `scratch` under the recorder. The options are those of `Mpi.launch`."""
        rank_env = self.recorder_env(**(env or {}))
        result = mpi.launch(command, ranks, rank_env=rank_env, cwd=self.scratch, **options)
        return Recording(Path(rank_env["RANKWISE_DIR"]), result)

    def record(self, mpi, command, ranks, **options):
        """Like `attempt`, for a healthy run: no warning, and a complete trace."""
        recording = self.attempt(mpi, command, ranks, **options)
        self.assertEqual(recording.warnings, [])
        self.assertEqual([rank["state"] for rank in recording.report["ranks"]], ["finished"] * ranks)
        self.assertIs(recording.report["complete"], True)
        return recording
