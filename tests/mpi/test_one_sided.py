"""One-sided traffic, which runs the way the data moves."""

from support import each_mpi

from .scenarios import ScenarioCase


class OneSided(ScenarioCase):
    @each_mpi(counts=True)
    def test_every_transfer(self, mpi, large):
        run = self.play(mpi, "one_sided", "transfers", 2, large)
        self.assert_bytes(
            run,
            {
                "MPI_Put": (8, 0),
                "MPI_Get": (0, 16),
                "MPI_Accumulate": (12, 0),
                "MPI_Get_accumulate": (20, 20),
                "MPI_Fetch_and_op": (4, 4),
                "MPI_Compare_and_swap": (8, 4),
                "MPI_Rput": (24, 0),
                "MPI_Rget": (0, 28),
                "MPI_Raccumulate": (32, 0),
                "MPI_Rget_accumulate": (36, 36),
            },
        )
        self.assert_matrix(run, {(0, 1): (144, 8), (1, 0): (108, 6)}, "one-sided")
        self.assert_matrix(run, {})

    @each_mpi()
    def test_no_op_only_reads(self, mpi):
        run = self.play(mpi, "one_sided", "no_op", 2)
        self.assert_bytes(run, {"MPI_Get_accumulate": (0, 32), "MPI_Fetch_and_op": (0, 4)})
        self.assert_matrix(run, {(1, 0): (36, 3)}, "one-sided")

    @each_mpi()
    def test_proc_null_target(self, mpi):
        run = self.play(mpi, "one_sided", "null_target", 2)
        self.assert_bytes(run, {})
        self.assert_matrix(run, {}, "one-sided")

    @each_mpi()
    def test_every_synchronisation(self, mpi):
        run = self.play(mpi, "one_sided", "synchronisation", 2)
        self.assert_matrix(run, {(0, 1): (16, 4)}, "one-sided")

    @each_mpi(counts=True)
    def test_every_kind_of_window(self, mpi, large):
        run = self.play(mpi, "one_sided", "windows", 2, large)
        self.assert_matrix(run, {(0, 1): (4 + 16, 2), (0, 0): (8 + 32, 2)}, "one-sided")

    @each_mpi(broken={"intel": "crashes when a window outlives its communicator"})
    def test_window_outlives_its_communicator(self, mpi):
        run = self.play(mpi, "one_sided", "freed_communicator", 2)
        self.assert_matrix(run, {(0, 1): (4, 1)}, "one-sided")
