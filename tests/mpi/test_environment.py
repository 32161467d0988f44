"""What the trace says about where and how each rank ran."""

import os
import re
import socket
import zlib
from pathlib import Path

from support import each_mpi, need, process
from support.compiler import build

from .scenarios import ScenarioCase, scenario


def numbers(ranges):
    """The set that a list such as "0-3,8" stands for."""
    bounds = [part.split("-") for part in ranges.split(",")]
    return {number for ends in bounds for number in range(int(ends[0]), int(ends[-1]) + 1)}


def cpu_information(field):
    match = re.search(rf"^{field}\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    need(match, "an x86 processor", debian=False)
    return match[1]


def readable_contents(path):
    """A file's bytes, and whatever a raw deflate stream at any offset in it would inflate to."""
    content = memoryview(path.read_bytes().rstrip(b"\0") + bytes(8))
    pieces = [content]
    for offset in range(len(content)):
        try:
            pieces.append(zlib.decompressobj(-zlib.MAX_WBITS).decompress(content[offset:]))
        except zlib.error:
            continue
    return b"".join(pieces)


class Pinning(ScenarioCase):
    def two_cpus(self):
        cpus = sorted(os.sched_getaffinity(0))
        need(len(cpus) >= 2, "two CPUs", debian=False)
        return cpus[:2]

    def only_rank(self, mpi, name, **options):
        return self.play(mpi, "pinning", name, 1, **options).report["ranks"][0]

    @each_mpi()
    def test_each_rank_has_its_own_cpus(self, mpi):
        low, high = self.two_cpus()
        stay = scenario(mpi, "pinning", "stay")
        second = [":", "-n", 1, *self.recorder_words(), "taskset", "-c", low, *stay]
        ranks = self.attempt(mpi, ["taskset", "-c", high, *stay, *second], 1).report["ranks"]
        self.assertEqual(
            [(rank["cpus"], rank["cpus_at_end"], rank["cpus_seen"]) for rank in ranks],
            [(str(high),) * 3, (str(low),) * 3],
        )

    @each_mpi()
    def test_rank_that_moves(self, mpi):
        low, high = self.two_cpus()
        command = ["taskset", "-c", low, *scenario(mpi, "pinning", "move")]
        (rank,) = self.record(mpi, command, 1, env={"MOVE_TO_CPU": high}).report["ranks"]
        self.assertEqual((rank["cpus"], rank["cpus_at_end"]), (str(low), str(high)))
        self.assertEqual(numbers(rank["cpus_seen"]), {low, high})

    @each_mpi()
    def test_unbound_rank(self, mpi):
        rank = self.only_rank(mpi, "stay")
        self.assertEqual(rank["host"], socket.gethostname())
        self.assertEqual(numbers(rank["cpus"]), os.sched_getaffinity(0))
        self.assertLessEqual(numbers(rank["cpus"]), numbers(rank["cgroup_cpus"] or rank["cpus"]))
        self.assertEqual(rank["memory_policy"], "default")
        self.assertEqual((rank["math_libraries"], rank["in_calls"]), ([], []))

    @each_mpi()
    def test_threads_started_after_init(self, mpi):
        self.assertGreaterEqual(self.only_rank(mpi, "add_threads")["threads"], 9)

    @each_mpi()
    def test_memory_binding(self, mpi):
        rank = self.only_rank(mpi, "stay", env={"BIND_TO_NODE_0": 1})
        need(self.tally["bound"], "set_mempolicy", debian=False)
        self.assertEqual((rank["memory_policy"], rank["memory_nodes"]), ("bind", "0"))

    @each_mpi()
    def test_processor(self, mpi):
        rank = self.only_rank(mpi, "stay")
        self.assertEqual(rank["cpu_vendor"], cpu_information("vendor_id"))
        common = {"avx", "avx2", "avx512f"}
        self.assertEqual(
            common & set(rank["instruction_sets"]), common & set(cpu_information("flags").split())
        )

    @each_mpi()
    def test_math_library(self, mpi):
        library = build(["cc", "-shared", "-xc", os.devnull], [], name="libopenblas.so.0")
        command = scenario(mpi, "pinning", "stay", ["-Wl,--no-as-needed", library])
        (rank,) = self.record(mpi, command, 1).report["ranks"]
        self.assertEqual(rank["math_libraries"], ["libopenblas.so.0"])


class Job(ScenarioCase):
    @each_mpi()
    def test_mpi_and_launcher(self, mpi):
        job = self.play(mpi, "p2p", "ring", 2).report["job"]
        self.assertEqual(
            (job["mpi_name"], job["abi"], job["launcher"]), (mpi.product, mpi.abi, mpi.launcher)
        )
        self.assertRegex(job["mpi_version"], r"^\d+\.\d+")
        self.assertIn(job["mpi_version"], process.run([mpi.mpirun[0], "--version"], mpi.env).stdout)

    @each_mpi()
    def test_scheduler(self, mpi):
        env = {"SLURM_JOB_ID": "4711", "SLURM_TOPOLOGY_ADDR": "top.leaf3.node7"}
        summary = self.play(mpi, "p2p", "ring", 1, env=env).report
        self.assertEqual(summary["job"]["scheduler_job_id"], "4711")
        self.assertEqual(summary["ranks"][0]["switch_path"], "top.leaf3.node7")

    @each_mpi()
    def test_only_listed_variables_are_stored(self, mpi):
        prefixes = ("", "OMP_", "OMPI_MCA_", "SLURM_", "I_MPI_", "MPICH_", "MKL_")
        env = {f"{prefix}API_TOKEN": "made-up-secret" for prefix in prefixes}
        run = self.play(mpi, "p2p", "ring", 1, env=env | {"OMP_NUM_THREADS": "3"})
        self.assertEqual(run.report["job"]["environment"]["OMP_NUM_THREADS"], "3")
        stored = b"".join(readable_contents(path) for path in self.trace.glob("job-*/*"))
        self.assertTrue(b"OMP_NUM_THREADS" in stored, "the search cannot see into the trace")
        self.assertFalse(b"made-up-secret" in stored)
