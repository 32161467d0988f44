"""Random programs, whose matrices must equal what their generator worked out.

RANKWISE_TEST_SEEDS is a number of seeds from 0, or a range such as 17-17.
"""

import os

from support import BUILD, each_mpi, monitoring

from .generator import RANKS, Program
from .scenarios import ScenarioCase


def seeds():
    first, dash, last = os.environ.get("RANKWISE_TEST_SEEDS", "3").partition("-")
    return range(int(first), int(last) + 1) if dash else range(int(first))


class RandomPrograms(ScenarioCase):
    def build(self, mpi, program, label):
        """The source stays in the build directory, to be read after a failure."""
        source = BUILD / f"tests/random/{label}.c"
        source.parent.mkdir(parents=True, exist_ok=True)
        source.write_text(program.source)
        return [mpi.compile(source)]

    @each_mpi()
    def test_trace_equals_the_expected_matrices(self, mpi):
        for seed in seeds():
            with self.subTest(seed=seed):
                program = Program(seed, mpi)
                run = self.record(mpi, self.build(mpi, program, f"{mpi.name}-{seed}"), RANKS)
                self.assert_matrix(run, program.matrix("p2p"))
                self.assert_matrix(run, program.matrix("one-sided"), "one-sided")
                self.assert_collective_bytes(run, dict(program.bytes["collective"]))
                # A target makes no call, so one-sided bytes have only one end among the functions.
                moved = {traffic: cells.total() for traffic, cells in program.bytes.items()}
                self.assertEqual(
                    sum(f["sent"] + f["received"] for f in run.report["functions"].values()),
                    2 * moved["p2p"] + 2 * moved["collective"] + moved["one-sided"],
                )

    @each_mpi("monitoring")
    def test_generator_agrees_with_monitoring(self, mpi):
        for seed in seeds():
            with self.subTest(seed=seed):
                program = Program(seed, mpi, monitorable=True)
                folder = self.scratch / str(seed)
                command = self.build(mpi, program, f"monitored-{seed}")
                mpi.launch(command, RANKS, options=monitoring.options(folder))
                self.assertEqual(monitoring.matrix(folder), program.matrix("p2p"))
