"""MPI_Pcontrol pauses and resumes recording."""

from support import each_mpi

from .scenarios import ScenarioCase, scenario


class Regions(ScenarioCase):
    @each_mpi()
    def test_nothing_counts_while_paused(self, mpi):
        run = self.play(mpi, "pcontrol", "regions", 2)
        self.assert_matrix(run, {(0, 0): (7, 3), (1, 1): (7, 3)})

    @each_mpi()
    def test_handles_made_while_paused_are_understood_later(self, mpi):
        run = self.record(mpi, scenario(mpi, "pcontrol", "made_while_paused"), 2)
        self.assert_matrix(run, {(0, 1): (10, 1)})
        self.assert_bytes(run, {"MPI_Send_init": (10, 0), "MPI_Recv_init": (0, 10)})
        calls = [run.calls(name) for name in ("MPI_Comm_split", "MPI_Send_init", "MPI_Start")]
        self.assertEqual(calls, [0, 0, 2])

    @each_mpi()
    def test_run_that_ends_paused_is_complete(self, mpi):
        run = self.record(mpi, scenario(mpi, "pcontrol", "paused_to_the_end"), 2)
        self.assert_calls(run, {"MPI_Init": 2, "MPI_Sendrecv": 2, "MPI_Pcontrol": 2})
