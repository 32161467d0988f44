"""Options, output files, and the Matrix Market export."""

import os
import shutil
import subprocess

from support import FORMAT_1, RANKWISE, TestCase, matrix, rankwise
from support.process import run

TRACE = FORMAT_1 / "finished"


class Commands(TestCase):
    def test_every_command_has_help_with_an_example(self):
        listed = [line.split()[0] for line in rankwise("--help").stdout.splitlines() if line[:2] == "  "]
        self.assertLessEqual({"run", "report", "remap", "export"}, set(listed))
        for command in listed:
            text = rankwise(command, "--help").stdout
            self.assertIn(f"Example:\n  rankwise {command} ", text)
            self.assertLessEqual(max(map(len, text.splitlines())), 100)

    def test_bad_usage_names_the_mistake(self):
        for arguments, message in [
            ([], "Usage"),
            (["reprot"], "unknown command 'reprot' (did you mean report?)"),
            (["sing"], "unknown command 'sing';"),
            (["report"], "report needs"),
            (["run", "-o", "x"], "run needs COMMAND"),
            (["report", TRACE, "extra"], "unexpected argument 'extra'"),
            (["report", TRACE, "--fromat=json"], "unknown option --fromat=json (did you mean --format?)"),
            (["report", TRACE, "--ranks_per_node", "2"], "(did you mean --ranks-per-node?)"),
            (["report", TRACE, "--colour"], "unknown option --colour;"),
            (["remap", TRACE, "--whole-nodes=yes"], "--whole-nodes takes no value"),
            (["report", TRACE, "--format"], "--format needs a value"),
            (["report", TRACE, "--format", "yaml"], "not 'yaml'"),
            (["report", TRACE, "--bandwidth", "100"], "--bandwidth: '100'"),
            (["report", TRACE, "--ranks-per-node", "0"], "--ranks-per-node: '0'"),
            (["remap", TRACE, "--launcher", "mpd"], "'mpd'"),
            (["export", TRACE, "--traffic", "some"], "not 'some'"),
        ]:
            self.assertIn(message, rankwise(*arguments, status=2, cwd=self.scratch).stderr)
        self.assertEqual(list(self.scratch.iterdir()), [])

    def test_matrix_market_has_the_same_cells_counted_from_one(self):
        for traffic in ("p2p", "one-sided", "collective", "all"):
            text = rankwise("export", TRACE, "--format", "mtx", "--traffic", traffic).stdout
            self.assertTrue(text.startswith("%%MatrixMarket matrix coordinate integer general\n"))
            size, *cells = [tuple(map(int, line.split())) for line in text.splitlines() if line[0] != "%"]
            self.assertEqual(size, (4, 4, len(cells)))
            expected = [(i + 1, j + 1, sent) for (i, j), (sent, _) in matrix(TRACE, traffic).items()]
            self.assertEqual(cells, expected)

    def test_an_output_file_is_replaced_whole_and_never_a_trace(self):
        shutil.copytree(TRACE, self.trace)
        target, rank = self.scratch / "report.txt", self.trace / "rank-0.rwt"
        target.write_text("earlier")
        limited = ["sh", "-c", 'trap "" XFSZ; ulimit -f 1; "$@"', "sh"]
        failed = run([*limited, RANKWISE, "report", self.trace, "-o", target], status=2)
        self.assertIn("cannot write", failed.stderr)
        self.assertEqual(target.read_text(), "earlier")
        self.assertEqual(sorted(self.scratch.iterdir()), [target, self.trace])

        rankwise("report", self.trace, "-o", target)
        self.assertEqual(target.read_text(), rankwise("report", self.trace).stdout)
        self.assertIn("never overwritten", rankwise("report", self.trace, "-o", rank, status=2).stderr)
        self.assertEqual(rank.read_bytes(), (TRACE / rank.name).read_bytes())

    def test_an_output_never_replaces_an_input(self):
        given = self.scratch / "given"
        given.write_text("bandwidth = 1Gbit\n")
        for option in ("--machine", "--plan"):
            rankwise("report", TRACE, option, given, "-o", given, status=2)
        for command in (["diff", TRACE], ["baseline"], ["check", "--baseline", "any"]):
            refused = rankwise(*command, TRACE, "--machine", given, "-o", given, status=2)
            self.assertIn("never overwritten", refused.stderr)
        given = given.rename(self.scratch / "run.1.prof")
        self.assertIn("never overwritten", rankwise("report", self.scratch, "-o", given, status=2).stderr)
        self.assertEqual(given.read_text(), "bandwidth = 1Gbit\n")

    def test_a_closed_pipe_is_an_error(self):
        reading, writing = os.pipe()
        os.close(reading)
        with open(writing, "w") as pipe:
            result = subprocess.run([RANKWISE, "report", TRACE], stdout=pipe, stderr=subprocess.PIPE)
        self.assertEqual(result.returncode, 2)
        self.assertIn(b"Broken pipe", result.stderr)

    def test_a_full_disk_is_an_error(self):
        result = run(["sh", "-c", '"$0" report "$1" >/dev/full', RANKWISE, TRACE], status=2)
        self.assertIn("No space left", result.stderr)
