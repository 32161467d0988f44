"""The recorder includes no mpi.h, so what it assumes is checked against each real one."""

import re
from pathlib import Path

from support import REPO, TestCase, each_mpi
from support.process import run

PROGRAMS = Path(__file__).parent / "programs"


def arities_in_table():
    source = '#define F(name, arity, shape, form) MPI_##name arity\n#include "functions.def"\n'
    script = 'printf "%s" "$1" | cc -E -P -I "$2" -'
    expanded = run(["sh", "-c", script, "sh", source, REPO / "lib/trace"]).stdout
    return {name: int(arity) for name, arity in re.findall(r"(MPI_\w+) (\d+)", expanded)}


class Abi(TestCase):
    @each_mpi()
    def test_the_descriptor_matches_the_header(self, mpi):
        sources = PROGRAMS / "abi.c", REPO / "lib/record/abi.c"
        program = mpi.compile(*sources, flags=[f"-I{REPO / 'lib'}"])
        self.assertRegex(mpi.launch([program, mpi.abi], 1).stdout, r"\Acompared 3\d\n\Z")

    @each_mpi()
    def test_each_wrapper_passes_on_every_argument(self, mpi):
        (self.scratch / "header.c").write_text("#include <mpi.h>\n")
        header = run([*mpi.cc, "-E", "-P", self.scratch / "header.c"]).stdout
        declared = {
            name: 0 if parameters.strip() == "void" else parameters.count(",") + 1
            for name, parameters in re.findall(r"\bint\s+(MPI_\w+)\s*\(([^)]*)\)", header)
            if "..." not in parameters
        }
        ours = {name: arity for name, arity in arities_in_table().items() if name in declared}
        self.assertGreater(len(ours), 150)
        self.assertEqual(ours, {name: declared[name] for name in ours})

    @each_mpi()
    def test_a_weak_reference_to_a_function_that_mpi_lacks_stays_null(self, mpi):
        for protection in ("relro", "norelro"):
            program = mpi.compile(PROGRAMS / "weak.c", flags=[f"-Wl,-z,now,-z,{protection}"])
            chosen = mpi.launch([program], 1).stdout
            recording = self.record(mpi, [program], 1)
            self.assertEqual(recording.stdout, chosen)
            self.assertEqual(recording.calls(chosen.strip()), 1)
