"""The HPC Challenge benchmark: a real program that checks its own results, and polls a lot."""

from support import TestCase, each_mpi, monitoring, need_program

# One word for each line of hpccinf.txt; a dash is a comment. The problem has order 200, in
# blocks of 40, on a 2 x 2 grid; the rest are HPL's customary algorithm choices.
SETTINGS = "- - HPL.out 8 1 200 1 40 0 1 2 2 16.0 1 2 1 4 1 2 1 1 1 1 1 1 2 64 0 0 1 8 - 0 0 0 0"


class Hpcc(TestCase):
    @each_mpi("monitoring")
    def test_succeeds_and_matrix_equals_monitoring(self, mpi):
        need_program("hpcc", "hpcc")
        (self.scratch / "hpccinf.txt").write_text("\n".join(SETTINGS.split()) + "\n")
        run = self.record(mpi, ["hpcc"], 4, options=monitoring.options(self.scratch))
        results = (self.scratch / "hpccoutf.txt").read_text().splitlines()
        self.assertIn("Success=1", results)
        self.assertIn("HPL_N=200", results)
        self.assertEqual(len(run.matrix()), 12)
        self.assertEqual(run.matrix(), monitoring.matrix(self.scratch))
