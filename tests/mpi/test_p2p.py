"""Point-to-point messages, in every mode and with every kind of size."""

from support import each_mpi

from .scenarios import ScenarioCase


class Messages(ScenarioCase):
    @each_mpi()
    def test_ring(self, mpi):
        run = self.play(mpi, "p2p", "ring", 4)
        self.assert_matrix(run, {(rank, (rank + 1) % 4): (10_000, 10) for rank in range(4)})
        self.assert_bytes(run, {"MPI_Send": (40_000, 0), "MPI_Irecv": (0, 40_000)})
        self.assertEqual(run.rank_files(), [f"rank-{rank}.rwt" for rank in range(4)])
        self.assertEqual(run.stdout + run.stderr, "")

    @each_mpi(counts=True)
    def test_send_modes(self, mpi, large):
        run = self.play(mpi, "p2p", "modes", 2, large)
        modes = "Send Ssend Bsend Rsend Isend Issend Ibsend Irsend"
        modes += " Send_init Ssend_init Bsend_init Rsend_init"
        sends = {f"MPI_{mode}": (4 * ints, 0) for ints, mode in enumerate(modes.split(), 1)}
        self.assert_bytes(run, sends | {"MPI_Irecv": (0, 312)})
        self.assert_matrix(run, {(0, 1): (312, 12)})

    @each_mpi(counts=True)
    def test_sendrecv(self, mpi, large):
        run = self.play(mpi, "p2p", "sendrecv", 3, large)
        self.assert_bytes(run, {"MPI_Sendrecv": (24, 24), "MPI_Sendrecv_replace": (60, 60)})
        chain = {(0, 1): (12, 1), (1, 2): (12, 1)}
        self.assert_matrix(run, chain | {(0, 2): (20, 1), (1, 0): (20, 1), (2, 1): (20, 1)})

    @each_mpi("mpi4", counts=True)
    def test_isendrecv(self, mpi, large):
        run = self.play(mpi, "p2p", "isendrecv", 2, large)
        self.assert_matrix(run, {(0, 1): (32, 2), (1, 0): (32, 2)})
        self.assert_bytes(run, {"MPI_Isendrecv": (24, 24), "MPI_Isendrecv_replace": (40, 40)})

    @each_mpi(counts=True)
    def test_probes_and_matched_receives(self, mpi, large):
        run = self.play(mpi, "p2p", "probes", 2, large)
        self.assert_bytes(
            run,
            {"MPI_Send": (40, 0), "MPI_Recv": (0, 12), "MPI_Mrecv": (0, 12), "MPI_Imrecv": (0, 16)},
        )

    @each_mpi(counts=True)
    def test_persistent_request_counts_at_each_start(self, mpi, large):
        run = self.play(mpi, "p2p", "persistent", 2, large)
        self.assert_bytes(run, {"MPI_Send_init": (200, 0), "MPI_Recv_init": (0, 200)})
        self.assert_matrix(run, {(0, 1): (200, 5)})

    @each_mpi()
    def test_persistent_request_restarted_while_its_message_is_buffered(self, mpi):
        run = self.play(mpi, "p2p", "restarted_while_buffered", 2)
        self.assert_matrix(run, {(0, 1): (750_000, 9)})

    @each_mpi("mpi4")
    def test_partitioned_send_is_one_message_a_start(self, mpi):
        run = self.play(mpi, "p2p", "partitioned", 2)
        self.assert_bytes(run, {"MPI_Psend_init": (240, 0), "MPI_Precv_init": (0, 240)})
        self.assert_matrix(run, {(0, 1): (240, 3)})

    @each_mpi()
    def test_wildcard_receives_count_what_arrived(self, mpi):
        run = self.play(mpi, "p2p", "wildcard", 3)
        self.assert_bytes(run, {"MPI_Send": (104, 0), "MPI_Recv": (0, 12), "MPI_Irecv": (0, 92)})
        self.assert_matrix(run, {(1, 0): (48, 2), (2, 0): (56, 2)})

    @each_mpi()
    def test_proc_null_is_a_call_but_no_message(self, mpi):
        run = self.play(mpi, "p2p", "null_peer", 1)
        self.assert_bytes(run, {})
        self.assert_matrix(run, {})

    @each_mpi()
    def test_self_and_empty_messages_count(self, mpi):
        run = self.play(mpi, "p2p", "self_and_empty", 2)
        self.assert_matrix(run, {(0, 0): (28, 1), (1, 1): (28, 1), (0, 1): (0, 1)})

    @each_mpi()
    def test_time_agrees_with_the_programs_clock(self, mpi):
        run = self.play(mpi, "p2p", "late_sender", 2)
        outside = self.tally["microseconds"] / 1e6
        inside = run.report["functions"]["MPI_Sendrecv"]["seconds"]
        self.assertGreater(inside, 0.39)
        self.assertLess(inside, outside * 1.02)


class Datatypes(ScenarioCase):
    # On a busy machine Open MPI waits a time slice for every few fragments, which are 32 KiB.
    LARGE_FRAGMENTS = {
        "OMPI_MCA_btl_vader_max_send_size": 1 << 20,
        "OMPI_MCA_btl_vader_free_list_inc": 1,
        "OMPI_MCA_btl_vader_segment_size": 16 << 20,
    }

    def check(self, run, size, messages, send="MPI_Send", receive="MPI_Recv"):
        self.assert_bytes(run, {send: (size, 0), receive: (0, size)})
        self.assert_matrix(run, {(0, 1): (size, messages)})

    @each_mpi()
    def test_payload_of_each_type_behind_a_reused_handle(self, mpi):
        self.check(self.play(mpi, "datatypes", "reused_handle", 2), 24 + 200 + 0, 3)

    @each_mpi()
    def test_message_that_ends_inside_an_element(self, mpi):
        self.check(self.play(mpi, "datatypes", "partial_element", 2), 28, 1)

    @each_mpi()
    def test_padding_is_not_payload(self, mpi):
        self.check(self.play(mpi, "datatypes", "padded_pairs", 2), 120 + 60, 2)

    @each_mpi()
    def test_request_outlives_its_type_and_communicator(self, mpi):
        run = self.play(mpi, "datatypes", "freed_before_use", 2)
        self.check(run, 48, 1, "MPI_Send_init", "MPI_Irecv")

    @each_mpi(counts=True)
    def test_message_over_2_gib(self, mpi, large):
        run = self.play(mpi, "datatypes", "huge", 2, large, env=self.LARGE_FRAGMENTS)
        self.check(run, 2_147_483_656, 1)

    @each_mpi()
    def test_count_times_size_over_4_gib(self, mpi):
        run = self.play(mpi, "datatypes", "huge_product", 2, env=self.LARGE_FRAGMENTS)
        self.check(run, 2**32 + 2**20, 1)
