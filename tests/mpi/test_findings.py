"""Findings on real runs, and their fixes run as they are printed."""

import os
from pathlib import Path

from support import RANKWISE, REPO, TestCase, each_mpi, need, rankwise
from support.cluster import hosts, on_cluster
from support.process import run
from support.schema import validated

TROUBLES = Path(__file__).parent / "programs/troubles.c"
ON_ONE_CPU = {
    "openmpi4": ["--cpu-set", "0", "--bind-to", "none"],
    "openmpi5": ["--map-by", "rankfile:FILE=ranks:OVERSUBSCRIBE", "--bind-to", "core:overload-allowed"],
    "hydra": ["-bind-to", "user:0,0"],
    "intel": ["-genv", "I_MPI_PIN=1", "-genv", "I_MPI_PIN_PROCESSOR_LIST=0,0"],
}


class Findings(TestCase):
    def findings(self, trace):
        """By id. A loaded machine can make any of them minor, so those count too."""
        found = validated(rankwise("report", trace, "--format", "json", cwd=self.scratch).stdout)
        return {finding["id"]: finding for finding in found["findings"] + found["minor_findings"]}

    def of_trouble(self, mpi, trouble):
        trace = self.scratch / trouble
        self.record(mpi, [mpi.compile(TROUBLES), trouble], 2, env={"RANKWISE_DIR": trace})
        return self.findings(trace)

    def launch(self, mpi, trace, *command):
        run([RANKWISE, "run", "-o", trace, "--", *command], env=mpi.env, cwd=self.scratch)
        return self.findings(trace)

    @each_mpi(only=["openmpi"])
    def test_a_late_rank_is_named_and_not_the_network(self, mpi):
        finding = self.of_trouble(mpi, "late")["slow-rank"]
        self.assertEqual(finding["ranks"], [1])
        self.assertEqual(finding["evidence"]["site"]["function"], "MPI_Barrier")

    @each_mpi(only=["mpich"])
    def test_tiny_messages_and_polls(self, mpi):
        self.assertEqual(self.of_trouble(mpi, "tiny")["tiny-messages"]["evidence"]["messages"], 50000)
        self.assertNotIn("tiny-messages", self.of_trouble(mpi, "packed"))
        self.assertEqual(self.of_trouble(mpi, "polls")["busy-polling"]["evidence"]["failed_polls"], 8000000)
        self.assertNotIn("busy-polling", self.of_trouble(mpi, "waits"))

    @each_mpi()
    def test_the_fix_for_a_shared_core_parts_the_ranks(self, mpi):
        cores = {path.read_text() for path in Path("/sys/devices/system/cpu").glob("*/topology/thread_siblings")}
        need(len(cores) > 1 and len(os.sched_getaffinity(0)) == os.cpu_count(), "all of several cores", debian=False)
        (self.scratch / "ranks").write_text("rank 0=localhost slot=0\nrank 1=localhost slot=0\n")
        crowding = ON_ONE_CPU[mpi.launcher]
        before = self.launch(mpi, "before", mpi.mpirun[0], *crowding, "-n", 2, mpi.compile(TROUBLES), "waits")
        finding = before["shared-cores"]
        self.assertEqual(finding["ranks"], [0, 1])
        after = self.launch(mpi, "after", "sh", "-c", finding["fix"])
        self.assertFalse({"shared-cores", "unbound-ranks"} & set(after))

    @each_mpi(only=["openmpi", "mpich"])
    def test_the_fix_for_too_many_threads_gives_each_a_cpu(self, mpi):
        program = mpi.compile(TROUBLES)
        before = self.launch(mpi, "before", mpi.mpirun[0], "-bind-to", "hwthread", "-n", 1, program, "threads")
        self.assertEqual(before["too-many-threads"]["evidence"]["busy_threads"], 3)
        self.assertNotIn("too-many-threads", self.launch(mpi, "after", "sh", "-c", before["too-many-threads"]["fix"]))

    @each_mpi(only=["openmpi"])
    def test_the_fixes_for_placement_work_on_the_cluster(self, mpi):
        ring = mpi.compile(REPO / "share/examples/ring.c")
        for trouble, options in (
            ("round-robin-placement", ["-H", hosts(2, 4), "--map-by", "node"]),
            ("uneven-nodes", ["-H", "node0:6,node1:2"]),
        ):
            record = [RANKWISE, "run", "-o", trouble, mpi.mpirun[0], *options, "-n", 8, ring, 0, 4, 100000]
            on_cluster(record, nodes=2, cwd=self.scratch)
            fix = self.findings(trouble)[trouble]["fix"]
            on_cluster([RANKWISE, "run", "-o", f"fixed-{trouble}", "sh", "-c", fix], nodes=2, cwd=self.scratch)
            self.assertFalse({"round-robin-placement", "uneven-nodes"} & set(self.findings(f"fixed-{trouble}")))
