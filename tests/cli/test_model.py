"""`rankwise model`: reference loads, sweeps, input files and refusals."""

import csv
import os
from xml.etree import ElementTree

from support import RANKWISE, TestCase, instances, rankwise
from support.network import model
from support.process import run

# All-to-all, strides 1, 2 and half, and all-to-all in phases: ties one way and split. Then the tree.
LOADS = {
    (4, 2): ((12, 8), (1, 1), (2, 1), (2, 1), (24, 15), 15),
    (4, 3): ((48, 32), (1, 1), (2, 1), (2, 1), (112, 63), 63),
    (4, 4): ((192, 128), (1, 1), (2, 1), (2, 1), (480, 255), 255),
    (8, 2): ((80, 64), (1, 1), (2, 2), (4, 2), (184, 158), 63),
    (8, 3): ((640, 512), (1, 1), (2, 2), (4, 2), (1688, 1414), 511),
    (16, 2): ((576, 512), (1, 1), (2, 2), (8, 4), (1424, 1346), 255),
}
TOPOLOGY = "SwitchName=s0 Nodes=n[01-04]\nSwitchName=s1 Nodes=n[05-08]\nSwitchName=top Switches=s[0-1]\n"
RING = {"pattern": "stride:1", "bytes": 1000}


class Loads(TestCase):
    def test_the_reference_table(self):
        for (k, n), (*cells, tree) in LOADS.items():
            cases = model(
                "--no-simulation",
                network=f"torus:{k}^{n} tree:{k},{n}",
                ties="positive,split",
                pattern="stride:1,2,half alltoall",
                algorithm="linear,pairwise",
                bytes=2,
            )["cases"]
            order = (1, 2, 3, 0, 4)
            expected = [cells[column][ties] for ties in (0, 1) for column in order] + [1, 1, 1, tree, tree]
            self.assertEqual([case["phased_link_bytes"] / 2 for case in cases], expected)
            for case in cases:
                self.assertEqual(case["closed_form_link_bytes"], case["max_link_bytes"])

    def test_the_bound_is_met_where_rank_order_is_the_best(self):
        for network, pattern, per_node in (
            ("torus:8x8", "alltoall", 1),
            ("tree:4,3,2", "alltoall", 2),
            ("switch:8", "stride:1", 4),
            ("torus:4x4", "halo:4x4", 1),
        ):
            found = model(network=network, pattern=pattern, ranks_per_node=per_node, bytes="64KB", inside="node:1TB:1ns")
            self.assertAlmostEqual(found["seconds"] / found["lower_bound_seconds"], 1, msg=network)

    def test_injection_links_count_in_time_but_not_in_a_grids_bytes(self):
        case = {"network": "torus:4x4", "pattern": "halo:4x4", "bytes": "1MB", "bandwidth": "1GB"}
        self.assertEqual(model(**case)["max_link_bytes"], 10**6)
        times = [model(**case, injection=rate)["link_seconds"] for rate in ("1GB", "2GB", "unlimited")]
        self.assertEqual(times, [0.004, 0.002, 0.001])

    def test_a_dragonfly_funnels_a_groups_stride_through_one_link(self):
        found = model(network="dragonfly:5,4,2", pattern="stride:8", bytes=1000)
        self.assertEqual(found["max_link_bytes"], 8000)

    def test_the_levels_inside_a_node(self):
        found = model(network="switch:1", ranks_per_node=16, node="package:2 numa:2 l3:2 core:2 pu:2", pattern="alltoall", bytes=1)
        levels = {name: level["bytes"] for name, level in found["inside"]["levels"].items()}
        self.assertEqual(levels, {"cache": 16, "numa": 32, "package": 64, "node": 128})

    def test_splitting_is_advised_only_where_it_gains(self):
        case = {"network": "torus:8x8", "pattern": "alltoall", "bytes": "64KiB"}
        whole = model(**case)
        pieces = whole["advice"]["pieces"]
        self.assertLess(pieces["simulated_seconds"], 0.95 * whole["simulated_seconds"])
        self.assertEqual(model(**case, pieces=pieces["piece_bytes"])["simulated_seconds"], pieces["simulated_seconds"])
        self.assertIsNone(model(**case | {"network": "tree:8,2"})["advice"]["pieces"])
        self.assertIsNone(model(**case, overhead="20us")["advice"]["pieces"])
        tied = {"network": "torus:4x4", "pattern": "stride:2", "ties": "positive"}
        long = model(**tied, bytes="1MB")
        self.assertAlmostEqual(long["advice"]["paths"]["simulated_seconds"] / long["simulated_seconds"], 0.5, 1)
        self.assertIsNone(model(**tied, bytes=64)["advice"]["paths"])

    def test_a_huge_case_is_costed_without_what_would_take_long(self):
        found = model(network="torus:512x512", pattern="alltoall", bytes=1)
        self.assertEqual((found["max_link_bytes"], found["simulated_seconds"]), (512**3 / 8, None))
        self.assertNotIn("algorithms", found)
        self.assertIsNone(model(network="switch:2", ranks_per_node=4000, pattern="alltoall", bytes=1)["simulated_seconds"])

    def test_remapping_lowers_a_strides_load(self):
        block, remapped = model(network="switch:8", ranks_per_node=4, pattern="stride:8", bytes="1MB", placement="block,remap")["cases"]
        self.assertEqual((block["max_link_bytes"], remapped["max_link_bytes"]), (4 * 10**6, 0))


class Files(TestCase):
    def write(self, text, name="input"):
        (self.scratch / name).write_bytes(text.encode())
        return self.scratch / name

    def refusal(self, *options):
        output = self.write("kept", "output")
        done = rankwise("model", "--pattern", "stride:1", "--bytes", 8, *options, "-o", output, status=2)
        self.assertEqual(output.read_text(), "kept")
        return done.stderr

    def test_a_topology_conf_as_people_write_it(self):
        for text in (
            TOPOLOGY,
            "\ufeff# ours\r\n\r\n" + TOPOLOGY.replace("\n", " LinkSpeed=9 # note\r\n").lower(),
            TOPOLOGY.replace(" Nodes=", " \\\n\tNodes = "),
            TOPOLOGY.rpartition("SwitchName")[0],
            TOPOLOGY + "SwitchName=spine Switches=s0,s1\nSwitchName=again Nodes=n01,n05",
            'BlockName=a Nodes="n[01-02],n03,n04"\nBlockName=b Nodes=n0[5-8]\nBlockSizes=4,8',
        ):
            self.assertEqual(model(network=self.write(text), **RING)["hop_bytes"], 1000 * (6 * 2 + 2 * 4), text)
        tapered = model(network=self.write(TOPOLOGY), pattern="stride:4", bytes="1MB", bandwidth="1GB", taper="4:1")
        self.assertEqual(tapered["link_seconds"], 0.004)

    def test_positions_and_a_machine_file(self):
        self.write("a 0,0\r\nb (3, 0) # far\r\nc 15\r\n", "where")
        machine = self.write("Network = mesh:4x4\n--positions where\nbandwidth: 1GB\nhop_latency = '1ns'\n")
        found = model(machine=machine, latency="3us", **RING)
        self.assertEqual((found["ranks"], found["hop_bytes"]), (3, 1000 * (3 + 3 + 6)))
        self.assertEqual([found["machine"][f"{name}_source"] for name in ("bandwidth", "latency")], ["machine file", "given"])
        self.assertEqual(model(machine=machine, bandwidth="2GB", **RING)["bytes_per_second"], 2e9)

    def test_a_matrix_is_costed_by_its_bytes_alone_as_in_a_report(self):
        ring = instances.write_matrix(self.scratch / "ring.mtx", 4, instances.stencil((4,), {(1,): 1000}))
        self.assertEqual(model(ring, network="switch:4", bandwidth="1GB")["seconds"], 1e-6)

    def test_bad_files_are_refused_with_their_line(self):
        chain = "".join(f"SwitchName=s{i} Switches=s{i + 1}\n" for i in range(30))
        for options, text, line, message in (
            (["--network"], TOPOLOGY + "SwitchName=a Switches=b\nSwitchName=b Switches=a,s0", 4, "cycle"),
            (["--network"], "SwitchName=a Nodes=n1 Switches=a", 1, "cycle"),
            (["--network"], chain + "SwitchName=s30 Nodes=n", 21, "nested"),
            (["--network"], TOPOLOGY + "SwitchName=x Switches=y", 4, "no line defines"),
            (["--network"], TOPOLOGY + TOPOLOGY, 4, "already defined"),
            (["--network"], "\nSwitchName=a Nodes=n[4-1]", 2, "host list"),
            (["--network"], "SwitchName=a Nodes=n[0-99999]x[0-99999]", 1, "over 1048576"),
            (["--network"], "SwitchName=a Node=n1", 1, "'Node'"),
            (["--network", "torus:4x4", "--positions"], "a 1\nb 1", 2, "another host"),
            (["--network", "torus:4x4", "--positions"], "a 4,0", 1, "0 to 3"),
            (["--network", "torus:4x4", "--positions"], "a[1-2] 15", 1, "end at 15"),
            (["--machine"], "network = switch:2\nbandwidth = 100", 2, "unit"),
            (["--machine"], "speed = 1GB", 1, "no machine option"),
        ):
            self.assertRegex(self.refusal(*options, self.write(text)), f"input:{line}: .*{message}")

    def test_impossible_requests_are_refused(self):
        for options, message in (
            ("--network torus:0x4", "whole numbers from 1"),
            ("--network switch:0", "whole numbers from 1"),
            ("--network torus:4x", "is not torus:"),
            ("--network torus:9999x9999", "limits"),
            ("--network tree:1,3", "at least 2"),
            ("--network tree:4,99", "limits"),
            ("--network tree:4,2,3", "multiple of the taper"),
            ("--network hypercube:4", "neither"),
            ("--network torus:4x4 --ranks 17", "need 17 nodes"),
            ("--network torus:4x4 --taper 2", "no tree"),
            ("--network torus:4x4 --ties left", "split or positive"),
            ("--network torus:4x4 --node nonsense", "neither a file"),
            ("--network torus:4x4 --pattern halo:3x3", "16 ranks"),
            ("--network torus:4x4 --pattern bcast --algorithm bruck", "binomial"),
            ("--network torus:4x4 --algorithm ring", "for collectives"),
            ("--network torus:4x4 --bytes 1,000", "commas"),
            ("--network torus:4x4 --bytes 900000TB", "limit"),
            ("--network torus:4x4 --packet 4KB --buffer 1KB", "at least one"),
            ("--network torus:[2-99] --pattern stride:1-200", "limits"),
            ("", "--network"),
        ):
            self.assertIn(message, self.refusal(*options.split()), options)

    def test_a_mistake_in_a_long_sweep_shows_before_any_work(self):
        os.mkfifo(self.scratch / "pipe")
        sweep = ("model", "--network", "torus:8x8x[8-16]", "--bytes", "1KiB..1GiB", "--pattern")
        for rest, message in (
            ("alltoall,nonsense", "nonsense"),
            ("alltoall,bcast --algorithm pairwise", "bcast has no"),
            ("alltoall --machine pipe", "cannot be a pipe"),
            ("alltoall -o missing/file", "cannot write"),
        ):
            refused = run(["prlimit", "--cpu=10", RANKWISE, *sweep, *rest.split()], cwd=self.scratch, status=2)
            self.assertIn(message, refused.stderr)

    def test_a_table_shows_long_names_whole(self):
        table = rankwise("model", "--network", "optical-mesh:4x[4,8]", "--pattern", "allreduce", "--bytes", 8).stdout
        self.assertRegex(table, "optical-mesh:4x4 +allreduce recursive-doubling .*\noptical-mesh:4x8 ")

    def test_a_sweep_in_each_format_keeps_a_name_as_text(self):
        name = "=<b>&\"x'"
        self.write(TOPOLOGY, name)
        sweep = ("model", "--network", name, "--pattern", "stride:1-2,bcast", "--bytes", "1KiB..4KiB")
        outputs = {form: rankwise(*sweep, "--format", form, cwd=self.scratch).stdout for form in ("text", "csv", "svg")}
        self.assertLessEqual(max(map(len, outputs["text"].splitlines())), 100)
        rows = list(csv.DictReader(outputs["csv"].splitlines()))
        self.assertEqual(
            [(row["network"], row["pattern"], int(row["message_bytes"])) for row in rows],
            [("'" + name, pattern, size) for pattern in ("stride:1", "stride:2", "bcast") for size in (1024, 2048, 4096)],
        )
        plot = ElementTree.fromstring(outputs["svg"])
        self.assertEqual(len(plot.findall(".//{*}circle")), 9)
        self.assertIn(name, "".join(plot.itertext()))
