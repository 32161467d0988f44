"""Pinning logs, monitoring output and placement files, as users save them."""

import json

from support import TestCase, matrix, rankwise, report

RANKS = 6
HOSTS = [f"tux{rank % 3}.lan" for rank in range(RANKS)]
ROWS = [(rank, host, rank // 3) for rank, host in enumerate(HOSTS)]
START = "[0] MPI startup():"
INTEL_TABLE = [f"{START} Rank    Pid      Node name  Pin cpu"]

# The lines of each, and the CPUs of the last rank.
LOGS = {
    "intel": (
        [f"{START} Rank    Thread id  Pin nic", f"{START} 0   1   eth0", f"{START} 3   0   eth0"]
        + INTEL_TABLE
        + [f"{START} {r}   {900 + r}   {host}   {{{4 * c}-{4 * c + 3}}}" for r, host, c in ROWS],
        "4-7",
    ),
    "intel, bare": (INTEL_TABLE + [f"{START} {r} {900 + r} {host} {c}" for r, host, c in ROWS], "1"),
    "intel, wrapped": (
        INTEL_TABLE
        + [line for r, host, c in ROWS for line in (f"{START} {r} 9 {host} {{{c},8,", "     9,12}")],
        "1,8-9,12",
    ),
    "intel 3": (
        [f"[{r}] MPI Startup(): process is pinned to CPU0{c} on node {h}" for r, h, c in ROWS[::-1]]
        + ["[0] Rank    Pid      Node name"]
        + [f"[0] {r}   {900 + r}   {host}" for r, host, _ in ROWS]
        + ["[0] 2 500 iterations"],
        "1",
    ),
    "open mpi 4": (
        [
            f"[{host}:00042] MCW rank {r} bound to socket 0[core {2 * c}[hwt 0-1]], "
            f"socket 0[core {2 * c + 1}[hwt 0-1]]: [BB/BB/../..]"
            for r, host, c in ROWS[::-1]
        ],
        None,
    ),
    "open mpi 4, unbound": (
        [f"[{h}:7] MCW rank {r} is not bound (or bound to all available processors)" for r, h, _ in ROWS],
        None,
    ),
    "open mpi 5": ([f"[{h}:7] Rank {r} bound to package[0][core:L{c}]" for r, h, c in ROWS], None),
}

SAVINGS = {
    "plain": "\n".join,
    "from Windows": lambda lines: "\ufeff" + "\r\n\r\n".join(lines) + "\r\n",
    "as one line": " ".join,
    "with tabs": lambda lines: "\n".join("\t" + line.replace(" ", " \t") for line in lines),
    "from a web page": lambda lines: "\n".join(lines).replace(" ", "\u00a0"),
    "among output": lambda lines: "# job 7\n" + "\nStep 10 of 20, rank 3 done\n".join(lines),
    "tagged": lambda lines: "\n".join(f"[1,0]<stderr>:{line}" if ":7]" in line else line for line in lines),
}


def monitoring_of(rank):
    peer = (rank + 1) % 3
    return [
        "# POINT TO POINT",
        f"E\t{rank}\t{peer}\t{100 + rank} bytes\t7 msgs sent\t0,0,7,0",
        f"I\t{rank}\t{peer}\t40 bytes\t2 msgs sent",
        "# OSC",
        f"S\t{rank}\t{peer}\t70 bytes\t1 msgs sent",
        f"R\t{rank}\t{peer}\t33 bytes\t1 msgs sent",
        "# COLLECTIVES",
        f"C\t{rank}\t{peer}\t999 bytes\t9 msgs sent",
        "D\tMPI_COMM_WORLD\tprocs: 0,1,2",
        f"A2A\t{rank}\t24 bytes\t3 msgs sent",
    ]


class TextCase(TestCase):
    def write(self, text, name="input"):
        (self.scratch / name).write_bytes((text if isinstance(text, str) else "\n".join(text)).encode())
        return self.scratch / name

    def assert_refused(self, message, *arguments):
        self.assertRegex(rankwise("report", *arguments, status=2).stderr, message)


class PinningLogs(TextCase):
    def test_every_log_however_it_is_saved(self):
        for name, (lines, cpus) in LOGS.items():
            for saving, save in (SAVINGS | {"in capitals": lambda x: "\n".join(x).upper()}).items():
                with self.subTest(log=name, saved=saving):
                    found = report(self.write(save(lines)))
                    self.assertEqual([rank["host"].lower() for rank in found["ranks"]], HOSTS)
                    self.assertEqual(found["ranks"][-1]["cpus"], cpus)
                    self.assertEqual(found["placement"]["policy"], "round-robin")

    def test_faults_name_the_line(self):
        lines = LOGS["open mpi 5"][0]
        for text, message in (
            (lines[:2] + lines[3:], "input:5: .*no line has rank 2"),
            (lines + [lines[1].replace("tux1", "tux2")], "input:7: line 2 has rank 1 in another place"),
            (lines + [lines[1].replace("Rank 1", "Rank 99999999999")], "input:7: .*limit"),
            (LOGS["intel, wrapped"][0][:-1], "input:12: .*no closing brace"),
            (INTEL_TABLE + [f"{START} 0 9 tux0 {{0-99999999}}"], "input:2: .*not a list of CPUs"),
            (["seconds 0.1"], "I_MPI_DEBUG=4"),
        ):
            self.assert_refused(message, self.write(text))

    def test_a_log_has_no_traffic_to_export_or_remap(self):
        for command in ("export", "remap"):
            result = rankwise(command, self.write(LOGS["intel"][0]), status=2, cwd=self.scratch)
            self.assertIn("a pinning log, which has no traffic", result.stderr)


class Monitoring(TextCase):
    def assert_traffic(self, source):
        ring = [(rank, (rank + 1) % 3) for rank in range(3)]
        self.assertEqual(matrix(source), {cell: (100 + cell[0], 7) for cell in ring})
        self.assertEqual(matrix(source, "collective"), dict.fromkeys(ring, (40, 2)))
        gets = {cell[::-1]: (33, 1) for cell in ring}
        self.assertEqual(matrix(source, "one-sided"), dict.fromkeys(ring, (70, 1)) | gets)

    def test_files_by_directory_prefix_or_any_one(self):
        files = [self.write(monitoring_of(rank), f"run.{rank}.prof") for rank in range(3)]
        for source in (self.scratch, self.scratch / "run", files[1]):
            self.assert_traffic(source)
        self.write(monitoring_of(0), "second.0.prof")
        self.assert_traffic(files[0])
        self.assert_refused("several runs", self.scratch)
        files[2].unlink()
        self.assert_refused("rank 2 of 3 is missing", files[0])

    def test_one_file_however_it_is_saved(self):
        lines = [line for rank in (2, 0, 1) for line in monitoring_of(rank)]
        for saving, save in SAVINGS.items():
            with self.subTest(saved=saving):
                self.assert_traffic(self.write(save(lines)))
        self.assert_refused("input:32: .*comes twice", self.write(lines + lines))
        self.assert_refused("input:31: expected", self.write(lines + ["E\t0\t2\t1,000 bytes\t1 msgs sent"]))

    def test_pinning_in_the_same_output_gives_the_hosts(self):
        pinning = [f"[{host}:7] MCW rank {rank} is not bound" for rank, host in enumerate("aab")]
        found = report(self.write(pinning + [line for r in range(3) for line in monitoring_of(r)]))
        self.assertEqual([rank["host"] for rank in found["ranks"]], list("aab"))
        self.assertEqual(found["traffic"]["p2p"]["off_node_bytes"], 101 + 102)


class PlacementFiles(TextCase):
    def arguments(self, text):
        """Rank r sends 2**r bytes to the next, so the bytes off the nodes show where the cuts are."""
        entries = [f"{r + 1} {(r + 1) % RANKS + 1} {2**r}" for r in range(RANKS)]
        banner = ["%%MatrixMarket matrix coordinate integer general", f"{RANKS} {RANKS} {RANKS}"]
        return self.write(banner + entries, "ring.mtx"), "--placement", self.write(text)

    def test_each_kind_of_file(self):
        for lines, options, nodes, policy in (
            (["a slots=4 max_slots=8", "b slots = 4 # spare"], (), "aaaabb", "block"),
            (["a:1", "b:3", "a:2"], (), "abbbaa", "custom"),
            (list("aabbccdd"), (), "aabbcc", "block"),
            (list("ababab"), (), "ababab", "round-robin"),
            (list("aaaabbbbcccc"), ("--ranks-per-node", 2), "aabbcc", "block"),
            (["n[1-2]"], ("--ranks-per-node", 3), "aaabbb", "block"),
            ([f"rank {r}=n{r % 2} slot=0:{r}" for r in range(RANKS)][::-1], (), "ababab", "round-robin"),
            ([f"Rank {r} = +n{r // 5} slot={r}" for r in range(RANKS)], (), "aaaaab", "block"),
            (LOGS["intel 3"][0], (), "abcabc", "round-robin"),
        ):
            for saving in ("plain", "from Windows", "with tabs"):
                with self.subTest(lines=lines, saved=saving):
                    arguments = self.arguments(SAVINGS[saving](["# hosts"] + lines))
                    found = json.loads(rankwise("report", *arguments, *options, "--format", "json").stdout)
                    cut = sum(2**r for r in range(RANKS) if nodes[r] != nodes[(r + 1) % RANKS])
                    self.assertEqual(found["traffic"]["p2p"]["off_node_bytes"], cut)
                    self.assertEqual(found["placement"]["policy"], policy)

    def test_files_that_do_not_fit_are_refused(self):
        for lines, options, message in (
            (["a", "b"], (), "slots for 2 of the 6 ranks"),
            (["a slots=many"], (), "input:1: "),
            (["# none"], (), "names no hosts"),
            (["rank 0=a slot=0", "rank 1 a"], (), "input:2: expected"),
            (["rank 0=a slot=0", "rank 0=b slot=0"], (), "input:2: line 1"),
            (["rank 0=a slot=0"], (), "places 1 ranks, and the job has 6"),
            (list("abcdef"), ("--network", "switch:4"), "6 hosts, and the network has only 4"),
            (LOGS["intel"][0], ("--ranks-per-node", 2), "leave out --ranks-per-node"),
        ):
            self.assert_refused(message, *self.arguments(lines), *options)
