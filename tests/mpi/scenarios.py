"""Runs the scenarios in programs/, and holds a trace to the program's own tally of its calls."""

from collections import Counter
from pathlib import Path

from support import TestCase

from .left_out import is_left_out

PROGRAMS = Path(__file__).parent / "programs"


def scenario(mpi, program, name, flags=()):
    """Returns the command that plays one scenario of programs/PROGRAM.c."""
    return [mpi.compile(PROGRAMS / f"{program}.c", PROGRAMS / "scenario.c", flags=flags), name]


def marked_line(program, mark):
    """Returns (file name, line number) of the line whose comment says `site: MARK`."""
    lines = (PROGRAMS / program).read_text().splitlines()
    (number,) = [n for n, line in enumerate(lines, 1) if f"site: {mark} " in f"{line} "]
    return program, number


def place(frame):
    """A site, caller or unfinished call of a report, in the form of `marked_line`."""
    return frame["file"] and Path(frame["file"]).name, frame["line"]


def plain_name(function):
    return function.removesuffix("_c")


class ScenarioCase(TestCase):
    def take_tally(self):
        """Sums and removes the tallies that the ranks left."""
        totals = Counter()
        for path in self.scratch.glob("tally-*"):
            for line in path.read_text().splitlines():
                name, amount = line.split("\t")
                totals[name] += int(amount)
            path.unlink()
        return totals

    def play(self, mpi, program, name, ranks, large=False, **options):
        """Records a scenario and checks its calls. The tally is then in `self.tally`."""
        command = scenario(mpi, program, name, ["-DLARGE_COUNT"] if large else [])
        recording = self.record(mpi, command, ranks, **options)
        self.tally = self.take_tally()
        self.assert_calls(recording, self.tally)
        return recording

    def assert_calls(self, recording, tally):
        """The trace has these calls and, but for local ones, no others."""
        made = {name: count for name, count in tally.items() if name.startswith("MPI_")}
        recorded = {
            name: totals["calls"]
            for name, totals in recording.report["functions"].items()
            if not is_left_out(name)
        }
        self.assertEqual(recorded, made)

    def assert_bytes(self, recording, expected):
        """Only these functions have bytes: {name without _c: (sent, received)}."""
        moved = {
            plain_name(name): (totals["sent"], totals["received"])
            for name, totals in recording.report["functions"].items()
            if totals["sent"] or totals["received"]
        }
        self.assertEqual(moved, expected)

    def assert_matrix(self, recording, expected, traffic="p2p"):
        """The matrix, and the report's totals of it: {(source, destination): (bytes, messages)}."""
        self.assertEqual(recording.matrix(traffic), expected)
        totals = recording.report["traffic"][traffic.replace("-", "_")]
        self.assertEqual(totals["bytes"], sum(size for size, _ in expected.values()))
        self.assertEqual(totals["messages"], sum(count for _, count in expected.values()))

    def assert_collective_bytes(self, recording, expected):
        cells = recording.matrix("collective")
        self.assertEqual({cell: size for cell, (size, _) in cells.items() if size}, expected)
