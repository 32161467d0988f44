"""Calls within calls: MPI's own are hidden, and the program's count."""

from support import LIBRARY, each_mpi
from support.product import preload

from .scenarios import PROGRAMS, ScenarioCase


class InnerCalls(ScenarioCase):
    def check_file_io(self, run):
        self.assert_bytes(run, {})
        self.assertEqual(run.matrix() | run.matrix("one-sided"), {})
        self.assert_collective_bytes(run, {})
        self.assertGreater(run.report["functions"]["MPI_File_open"]["seconds"], 0)

    @each_mpi(counts=True)
    def test_file_io_is_calls_and_time_only(self, mpi, large):
        self.check_file_io(self.play(mpi, "file_io", "reads_and_writes", 2, large))

    @each_mpi(counts=True)
    def test_nonblocking_collective_file_io(self, mpi, large):
        self.check_file_io(self.play(mpi, "file_io", "nonblocking_collectives", 2, large))

    @each_mpi(only=["openmpi"])
    def test_file_io_in_a_plugin_that_calls_mpi(self, mpi):
        romio = {"OMPI_MCA_io": "^ompio"}
        self.check_file_io(self.play(mpi, "file_io", "reads_and_writes", 2, env=romio))


class Callbacks(ScenarioCase):
    def check(self, mpi, name, size, messages):
        run = self.play(mpi, "callbacks", name, 1)
        self.assert_bytes(run, {"MPI_Sendrecv": (size, size)})
        self.assert_matrix(run, {(0, 0): (size, messages)})

    @each_mpi()
    def test_attribute_callbacks(self, mpi):
        self.check(mpi, "attributes", 1 + 10 + 10 + 100, 4)

    @each_mpi()
    def test_callback_inside_finalize(self, mpi):
        self.check(mpi, "inside_finalize", 10, 1)

    @each_mpi()
    def test_generalized_request(self, mpi):
        self.check(mpi, "generalized_request", 5, 1)

    @each_mpi()
    def test_error_handler(self, mpi):
        self.check(mpi, "error_handler", 7, 1)

    @each_mpi()
    def test_recording_goes_on_after_a_longjmp(self, mpi):
        self.check(mpi, "long_jump", 1 + 2, 2)


class AnotherTool(ScenarioCase):
    def check(self, mpi, order, hash_style="gnu"):
        flags = ["-shared", "-fPIC", f"-Wl,--hash-style={hash_style}"]
        tool = mpi.compile(PROGRAMS / "other_tool.c", flags=flags, name="tool.so")
        env = {"LD_PRELOAD": preload(order.format(tool=tool, recorder=LIBRARY))}
        run = self.play(mpi, "p2p", "ring", 2, env=env)
        self.assertEqual(run.stdout.splitlines(), ["other tool: 10 sends"] * 2)
        self.assert_matrix(run, {(0, 1): (10_000, 10), (1, 0): (10_000, 10)})
        sites = [site for site in run.report["sites"] if site["function"] == "MPI_Send"]
        self.assertEqual([site["symbol"] for site in sites], ["ring"])

    @each_mpi()
    def test_preloaded_before_the_recorder(self, mpi):
        self.check(mpi, "{tool}:{recorder}")

    @each_mpi()
    def test_with_only_the_older_kind_of_symbol_table(self, mpi):
        self.check(mpi, "{tool}:{recorder}", "sysv")

    @each_mpi()
    def test_preloaded_after_the_recorder(self, mpi):
        self.check(mpi, "{recorder}:{tool}")
