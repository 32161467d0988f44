"""`rankwise remap` on matrices, scored by code that shares nothing with it."""

import itertools
import json
import math
import random
from collections import Counter

from support import RANKWISE, TestCase, instances, rankwise
from support.instances import faces, full_box, off_node_bytes, stencil, tiles, torus_loads
from support.process import run

SIDES, TILE, TORUS = (6, 9, 10), (2, 3, 2), (3, 3, 5)
RANKS = math.prod(SIDES)


class Mapper(TestCase):
    def remap(self, edges, ranks, *options, effort="quick"):
        matrix = instances.write_matrix(self.scratch / "traffic.mtx", ranks, edges)
        line = ("remap", matrix, "--effort", effort, "--format", "json", *options)
        return json.loads(rankwise(*line, cwd=self.scratch).stdout)

    def nodes(self, plan, capacity):
        node_of = [entry["node"] for entry in plan["mapping"]]
        self.assertLessEqual(max(Counter(node_of).values()), capacity)
        return node_of

    def test_shuffled_grids_are_mapped_as_well_as_by_tiles_that_know_the_grid(self):
        chance = random.Random(1)
        uneven = stencil(SIDES, faces(1000, 1000, 1000), periodic=False)
        strides = {(way * stride,): 1 for stride in (1, 6, 54) for way in (1, -1)}
        grids = {
            "periodic": stencil(SIDES, faces(1, 1, 1)),
            "open": stencil(SIDES, faces(1, 1, 1), periodic=False),
            "unequal axes": stencil(SIDES, faces(2, 5, 3)),
            "uneven": Counter({pair: chance.randint(500, 1500) for pair in uneven}),
            "27 points": stencil(SIDES, full_box(64, 8, 1)),
            "27 equal points, open": stencil(SIDES, full_box(1, 1, 1), periodic=False),
            "three strides": stencil((RANKS,), strides),
        }
        for seed, (name, grid) in enumerate(grids.items()):
            with self.subTest(name):
                grid = Counter({pair: 100 * size for pair, size in grid.items()})
                edges = instances.shuffled(grid, RANKS, seed)
                plan = self.remap(edges + instances.reduction(RANKS, 1), RANKS, "--network", "torus:5x3x3")
                ours = torus_loads(edges, self.nodes(plan, 12), (5, 3, 3))
                tiled = torus_loads(grid, tiles(SIDES, TILE), TORUS)
                self.assertLessEqual(ours.total(), 1.05 * tiled.total())
                self.assertLessEqual(max(ours.values()), 1.25 * max(tiled.values()))

    def test_a_ring_a_butterfly_and_a_plane_fold_into_a_cube_with_no_extra_hops(self):
        for edges in (stencil((64,), {(17,): 1}), instances.butterfly(6), stencil((4, 16), faces(1, 1))):
            edges = instances.shuffled(edges, 64, 1)
            loads = torus_loads(edges, self.nodes(self.remap(edges, 64, "--network", "torus:4x4x4"), 1), (4, 4, 4))
            self.assertEqual((loads.total(), max(loads.values())), (edges.total(), 1))

    def test_a_grid_of_more_nodes_than_a_table_takes_gets_one_hop_for_each_neighbour(self):
        edges = instances.shuffled(stencil((11, 10, 10), faces(1, 1, 1), periodic=False), 1100, 1)
        plan = self.remap(edges, 1100, "--network", "mesh:10x11x10")
        self.assertEqual(torus_loads(edges, self.nodes(plan, 1), (10, 11, 10)).total(), edges.total())

    def test_the_figures_are_those_of_the_mapping_and_repeat(self):
        edges = instances.scattered_points(200, 1)
        plan = self.remap(edges, 200, "--network", "torus:4x3x2", "--ranks-per-node", 9)
        node_of = self.nodes(plan, 9)
        loads = torus_loads(edges, node_of, (4, 3, 2))
        self.assertEqual(plan["after"]["off_node_bytes"], off_node_bytes(edges, node_of))
        self.assertEqual(plan["after"]["hop_bytes"], loads.total())
        self.assertEqual(plan["after"]["max_link_bytes"], math.ceil(max(loads.values())))
        self.assertEqual(plan, self.remap(edges, 200, "--network", "torus:4x3x2", "--ranks-per-node", 9))
        for name, placement in plan["placements"].items():
            self.assertLessEqual(plan["placements"]["bound"]["seconds"], placement["seconds"], name)

    def bound(self, edges, ranks, capacity):
        return self.remap(edges, ranks, "--ranks-per-node", capacity)["placements"]["bound"]["off_node_bytes"]

    def test_the_bound_of_a_shuffled_grid_is_near_its_best_tiling(self):
        ring = instances.shuffled(stencil((64,), {(1,): 1000}), 64, 1)
        self.assertEqual(self.bound(ring, 64, 4), 16 * 1000)
        grid = stencil((8, 8, 8), faces(1000, 1000, 1000))
        best = off_node_bytes(grid, tiles((8, 8, 8), (2, 2, 2)))
        edges = instances.shuffled(grid, 512, 1) + instances.reduction(512, 1)
        self.assertTrue(0.75 * best <= self.bound(edges, 512, 8) <= best)

    def test_no_placement_of_a_small_job_beats_the_bound(self):
        chance, pairs = random.Random(1), list(itertools.permutations(range(9), 2))
        placements = {(0, *rest) for rest in itertools.permutations((0, 0, 1, 1, 1, 2, 2, 2))}
        for count in range(2, 42):
            edges = Counter({pair: chance.choice((1, 700, 1000)) for pair in chance.sample(pairs, count)})
            self.assertLessEqual(self.bound(edges, 9, 3), min(off_node_bytes(edges, nodes) for nodes in placements), edges)

    def test_groups_stay_whole_under_the_switches_of_a_tree(self):
        group = {(step, 0): 1 for step in range(1, 8)}
        edges = instances.shuffled(stencil((8, 4), group), 32, 1)
        node_of = self.nodes(self.remap(edges, 32, "--network", "tree:4,2,4", "--ranks-per-node", 2), 2)
        self.assertEqual({node_of[a] // 4 == node_of[b] // 4 for a, b in edges}, {True})

    def test_a_hub_takes_no_longer_than_other_traffic(self):
        matrix = instances.write_matrix(self.scratch / "hub.mtx", 32768, {(rank, 0): rank for rank in range(1, 32768)})
        line = ("remap", matrix, "--network", "torus:32x32x16", "--effort", "quick", "--format", "json")
        plan = json.loads(run(["prlimit", "--cpu=20", RANKWISE, *line], cwd=self.scratch).stdout)
        self.assertLess(plan["after"]["hop_bytes"], plan["before"]["hop_bytes"])

    def test_spare_room_goes_where_it_saves_traffic(self):
        edges = instances.shuffled(stencil((6, 2), {(step, 0): 1 for step in range(1, 6)}), 12, 1)
        self.assertEqual(off_node_bytes(edges, self.nodes(self.remap(edges, 12, "--ranks-per-node", 8), 8)), 0)

    def test_a_plain_flag_leads_where_it_is_as_good(self):
        ring = stencil((16,), {(1,): 1000})
        machine = ("--ranks-per-node", 4, "--placement", "round-robin")
        plain = self.remap(ring, 16, *machine)["plain"]
        self.assertEqual((plain["policy"], plain["args"]), ("block", ["--map-by", "ppr:4:node"]))
        text = rankwise("remap", "traffic.mtx", *machine, "--launcher", "slurm", cwd=self.scratch).stdout
        self.assertLess(text.index("--distribution=block"), text.index("lower bound"))
        self.assertIsNone(self.remap(instances.shuffled(ring, 16, 1), 16, *machine)["plain"])

    def test_a_good_placement_is_left_alone(self):
        plan = self.remap(stencil((16,), {(1,): 1000}), 16, "--ranks-per-node", 4, effort="normal")
        self.assertEqual((plan["verdict"], plan["launch"]["args"]), ("already-good", []))
        self.assertEqual([path.name for path in self.scratch.iterdir()], ["traffic.mtx"])
        (self.scratch / "old").write_text("old")
        done = rankwise("remap", "traffic.mtx", "--ranks-per-node", 4, "-o", "old", cwd=self.scratch)
        self.assertIn("old is still as it was", done.stderr)
        self.assertIn("all traffic sent at once", " ".join(done.stdout.split()))

    def test_no_input_is_overwritten_and_no_plan_is_written_in_part(self):
        ring = instances.shuffled(stencil((16,), {(1,): 1000}), 16, 1)
        for name in ("traffic.mtx", "x.plan", "rankwise.hosts"):
            instances.write_matrix(self.scratch / name, 16, ring)
        texts = {"hosts": "a:8\nb:8", "where": "a 0\nb 1", "machine": "network = torus:4\npositions = where", "old": "old"}
        for name, text in texts.items():
            (self.scratch / name).write_text(text)
        (self.scratch / "old.plan").mkdir()

        def contents():
            return {path: path.read_text() for path in self.scratch.iterdir() if path.is_file()}

        before = contents()
        for line, message in (
            ("remap x.plan --ranks-per-node 4 -o x", "is the source"),
            ("remap rankwise.hosts --ranks-per-node 4 --launcher slurm", "is the source"),
            ("remap traffic.mtx --hosts hosts -o hosts", "file of --hosts"),
            ("remap traffic.mtx --machine machine -o machine", "file of --machine"),
            ("remap traffic.mtx --machine machine -o where", "file of --positions"),
            ("remap traffic.mtx --ranks-per-node 4 -o old", "cannot write old.plan"),
            ("model traffic.mtx --network torus:4x4 -o traffic.mtx", "is the source"),
            ("model --machine machine --pattern bcast --bytes 8 -o machine", "file of --machine"),
            ("calibrate -o missing/file --mpicc false false", "cannot write missing/file"),
        ):
            self.assertIn(message, rankwise(*line.split(), cwd=self.scratch, status=2).stderr, line)
            self.assertEqual(contents(), before, line)

    def test_whole_nodes_are_swapped_to_where_their_partners_are(self):
        order = random.Random(2).sample(range(8), 8)
        edges = Counter({(2 * order[i], 2 * order[(i + 1) % 8] + 1): 100 for i in range(8)})
        plan = self.remap(edges, 16, "--network", "torus:8", "--whole-nodes")
        moves = {move["from"]["node"]: move["to"]["node"] for move in plan["node_swaps"]["moves"]}
        node_of = [moves.get(rank // 2, rank // 2) for rank in range(16)]
        self.assertEqual(self.nodes(plan, 2), node_of)
        self.assertEqual(torus_loads(edges, node_of, (8,)).total(), 800)

        text = rankwise("remap", "traffic.mtx", "--network", "torus:8", "--effort", "quick", cwd=self.scratch).stdout
        held = list(range(8))
        for _, first, _, _, second in (line.split() for line in text.splitlines() if line.startswith("    node ")):
            held[int(first)], held[int(second)] = held[int(second)], held[int(first)]
        self.assertEqual([held.index(rank // 2) for rank in range(16)], node_of)
