"""Traces in a released format, which every later release must read whole.

Both are of tests/released/program.c on 4 ranks. Never record them again.
"""

import hashlib
import re
import shutil

from support import FORMAT_1, REPO, TestCase, matrix, report
from support.process import run

RING = {(rank, (rank + 1) % 4): (sum(range(1100)), 1100) for rank in range(4)}


class FormatOne(TestCase):
    def check_traffic(self, trace):
        self.assertEqual(matrix(trace), RING)
        self.assertEqual(matrix(trace, "one-sided"), {(rank, 0): (4, 1) for rank in range(4)})
        found = report(trace)
        totals = {name: (f["calls"], f["sent"], f["received"]) for name, f in found["functions"].items()}
        self.assertEqual(totals["MPI_Irecv"], (4400, 0, 4 * sum(range(1100))))
        self.assertEqual(totals["MPI_Alltoall"], (4, 4 * 2 * 8, 4 * 2 * 8))
        self.assertEqual(totals["MPI_Iprobe"], (400, 0, 0))
        named = [(comm["name"], comm["size"]) for comm in found["communicators"]]
        self.assertEqual(named, [("MPI_COMM_WORLD", 4), ("half", 2), ("half", 2)])
        return found

    def test_a_finished_run(self):
        self.assertIs(self.check_traffic(FORMAT_1 / "finished")["complete"], True)

    def test_a_killed_run(self):
        shutil.unpack_archive(FORMAT_1 / "killed.tar.gz", self.trace)
        found = self.check_traffic(self.trace)
        waiting = [(call["function"], call["peers"]) for r in found["ranks"] for call in r["in_calls"]]
        self.assertEqual(waiting, [("MPI_Recv", [(rank + 1) % 4]) for rank in range(4)])

    def test_functions_keep_their_numbers(self):
        source = self.scratch / "names.c"
        source.write_text('#define F(name, arity, shape, form) name\n#include "functions.def"\n')
        names = re.findall(r"\w+", run(["cc", "-E", "-P", "-I", REPO / "lib/trace", source]).stdout)
        digest = hashlib.sha256(" ".join(names[:357]).encode()).hexdigest()
        self.assertEqual(digest, "2a914f19fdce8dd0e34bc52c07bddc188bb03034293ccf3adf86287d76ad4112")
