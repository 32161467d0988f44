"""Requests that are waited for, polled, freed, cancelled, or that fail."""

from support import each_mpi

from .scenarios import ScenarioCase


class Completion(ScenarioCase):
    def check_every_form(self, run):
        one_way = 4 * sum(20 + ints for ints in range(1, 10))
        self.assert_bytes(run, {"MPI_Isend": (2 * one_way, 0), "MPI_Irecv": (0, 2 * one_way)})
        self.assert_matrix(run, {(0, 1): (one_way, 18), (1, 0): (one_way, 18)})

    @each_mpi()
    def test_every_wait_and_test_form(self, mpi):
        self.check_every_form(self.play(mpi, "requests", "with_statuses", 2))

    @each_mpi()
    def test_every_form_with_statuses_ignored(self, mpi):
        self.check_every_form(self.play(mpi, "requests", "without_statuses", 2))

    @each_mpi("mpi4.1")
    def test_peeking_at_many_requests_and_flushing_buffers(self, mpi):
        run = self.play(mpi, "requests", "peeks_and_flushes", 1)
        self.assert_bytes(run, {"MPI_Bsend": (12, 0), "MPI_Irecv": (0, 12)})

    @each_mpi()
    def test_failed_polls_are_calls_without_bytes(self, mpi):
        run = self.play(mpi, "requests", "failed_polls", 1)
        self.assertEqual(run.calls("MPI_Testany"), 1000)
        self.assert_bytes(run, {"MPI_Send": (12, 0), "MPI_Irecv": (0, 12)})

    @each_mpi()
    def test_null_requests(self, mpi):
        self.assert_bytes(self.play(mpi, "requests", "nothing_to_complete", 1), {})

    @each_mpi()
    def test_tiny_sends_that_share_a_handle(self, mpi):
        self.assert_matrix(self.play(mpi, "requests", "tiny_sends", 2), {(0, 1): (400, 100)})

    @each_mpi()
    def test_thousands_pending_at_once(self, mpi):
        run = self.play(mpi, "requests", "many_pending", 2)
        self.assert_bytes(run, {"MPI_Isend": (12_000, 0), "MPI_Irecv": (0, 12_000)})

    @each_mpi()
    def test_freed_sends_still_count(self, mpi):
        self.assert_matrix(self.play(mpi, "requests", "freed_sends", 2), {(0, 1): (24, 3)})


class Failure(ScenarioCase):
    @each_mpi()
    def test_cancelled_receive(self, mpi):
        run = self.play(mpi, "requests", "cancelled_receive", 1)
        self.assert_bytes(run, {"MPI_Ssend": (8, 0), "MPI_Irecv": (0, 8)})

    @each_mpi()
    def test_cancelled_send_counts_only_if_delivered(self, mpi):
        run = self.play(mpi, "requests", "cancelled_send", 1)
        self.assert_matrix(run, {(0, 0): (20, 1)} if self.tally["delivered"] else {})

    @each_mpi()
    def test_errors_reach_the_program_and_move_nothing(self, mpi):
        run = self.play(mpi, "requests", "bad_arguments", 1)
        self.assert_bytes(run, {})
        self.assertEqual(run.matrix("all"), {})

    @each_mpi()
    def test_truncated_receives_have_no_bytes(self, mpi):
        run = self.play(mpi, "requests", "truncated", 2)
        self.assert_bytes(run, {"MPI_Send": (96, 0), "MPI_Irecv": (0, 32)})
