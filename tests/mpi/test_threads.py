"""Exact counts, and no data race in the recorder, under MPI_THREAD_MULTIPLE."""

import platform
import re

from support import BUILD, each_mpi, need

from .scenarios import ScenarioCase, scenario

# 3 threads, 4 rounds of 50 messages each, of 1, 2 and 3 ints.
CHURNED = (4 * 50 * (4 + 8 + 12), 3 * 4 * 50)


class Counts(ScenarioCase):
    @each_mpi()
    def test_two_threads_sending(self, mpi):
        self.assert_matrix(self.play(mpi, "threads", "streams", 2), {(0, 1): (8000, 2000)})

    @each_mpi()
    def test_threads_making_communicators_and_types(self, mpi):
        run = self.record(mpi, scenario(mpi, "threads", "churning"), 2)
        self.assert_matrix(run, {(0, 1): CHURNED, (1, 0): CHURNED})
        total = 2 * CHURNED[0]
        self.assert_bytes(run, {"MPI_Isend": (total, 0), "MPI_Irecv": (0, total)})
        self.assertEqual(len(run.report["communicators"]), 1 + 3 + 3 * 4)

    @each_mpi()
    def test_request_completed_by_another_thread(self, mpi):
        run = self.play(mpi, "threads", "hand_over", 1)
        self.assert_bytes(run, {"MPI_Send": (4000, 0), "MPI_Irecv": (0, 4000)})

    @each_mpi()
    def test_datatype_freed_by_another_thread_during_a_call(self, mpi):
        spoil_freed_memory = {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0:glibc.malloc.perturb=1"}
        run = self.play(mpi, "threads", "type_freed_during_call", 2, env=spoil_freed_memory)
        self.assert_bytes(run, {"MPI_Sendrecv": (40, 0), "MPI_Recv": (0, 40)})


def racing_modules(report):
    """The modules that made the accesses of one ThreadSanitizer report."""
    access = r"^  (?:Previous )?(?:atomic )?(?:read|write) of size .*\n((?:    #.*\n)+)"
    modules = set()
    for stack in re.findall(access, report, re.MULTILINE | re.IGNORECASE):
        frames = re.findall(r"\(([^()\s]+)\+0x[0-9a-f]+\)", stack)
        # An access inside memcpy or free belongs to whoever called it.
        modules.update([frame for frame in frames if not frame.startswith("libtsan")][:1])
    return modules


def is_race_of(module, report):
    """Open MPI wakes a waiting thread through a mutex on that thread's stack, handed over by
    atomics that the sanitizer cannot see. It then blames whichever dead frame last lay there."""
    modules = racing_modules(report)
    on_stack = "Location is stack of" in report
    return module in modules and not (on_stack and modules - {"librankwise.so", "threads"})


class Sanitizer(ScenarioCase):
    """The MPIs are not instrumented and draw reports of their own, which are ignored."""

    def races(self, mpi, name, ranks, module, write="mapped"):
        library = BUILD / "tsan/librankwise.so"
        need(library.exists(), f"{library} (make tsan)")
        env = {
            "LD_PRELOAD": library,
            "RANKWISE_WRITE": write,
            "TSAN_OPTIONS": f"exitcode=0 log_path={self.scratch}/tsan",
            # UCX patches the mmap that the sanitizer has already taken over.
            "UCX_MEM_EVENTS": "no",
        }
        # The sanitizer's fixed memory layout fails under wide address randomisation.
        around = ["setarch", platform.machine(), "--addr-no-randomize"]
        command = scenario(mpi, "threads", name, ["-fsanitize=thread"])
        self.record(mpi, command, ranks, env=env, around=around)
        logs = "".join(path.read_text() for path in self.scratch.glob("tsan.*"))
        return [report for report in logs.split("=" * 18) if is_race_of(module, report)]

    def check_clean(self, mpi, name, ranks, write):
        races = self.races(mpi, name, ranks, "librankwise.so", write)
        self.assertFalse(races, "".join(races[:3]))

    @each_mpi(only=["openmpi", "mpich"])
    def test_a_deliberate_race_is_found(self, mpi):
        self.assertTrue(self.races(mpi, "deliberate_race", 1, "threads"))

    @each_mpi(only=["openmpi", "mpich"])
    def test_mapped_writing_is_clean(self, mpi):
        self.check_clean(mpi, "churning", 2, "mapped")

    @each_mpi(only=["openmpi", "mpich"])
    def test_leaving_the_size_of_a_freed_type_is_clean(self, mpi):
        self.check_clean(mpi, "type_freed_during_call", 2, "mapped")

    @each_mpi(only=["openmpi", "mpich"])
    def test_buffered_writing_is_clean(self, mpi):
        self.check_clean(mpi, "churning_past_a_flush", 2, "buffered")
