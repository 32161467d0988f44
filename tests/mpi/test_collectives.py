"""Every collective, blocking, non-blocking and persistent. Totals are (sent, received)."""

from collections import Counter

from support import each_mpi

from .scenarios import ScenarioCase, scenario


def in_every_form(mpi, collectives, starts=2):
    """Adds what programs/forms.h runs besides the blocking call: {name: (sent, received)}."""
    forms = {}
    for name, (sent, received) in collectives.items():
        forms[f"MPI_{name}"] = forms[f"MPI_I{name.lower()}"] = (sent, received)
        if "mpi4" in mpi.features:
            forms[f"MPI_{name}_init"] = (starts * sent, starts * received)
    return forms


def runs_in_every_form(mpi):
    """How many times programs/forms.h moves a collective's data."""
    return 4 if "mpi4" in mpi.features else 2


class CollectiveCase(ScenarioCase):
    def check_trees(self, mpi, totals, *arguments):
        # These fail at the second start of some persistent collectives, such as MPI_Scatter_init.
        once = mpi.name in ("mpich", "intel")
        run = self.play(mpi, *arguments, env={"START_ONCE": 1} if once else {})
        self.assert_bytes(run, in_every_form(mpi, totals, starts=1 if once else 2))
        self.assert_matrix(run, {})


class WithinAGroup(CollectiveCase):
    """Three ranks; a uniform block is 16 bytes, and the varying ones 4, 8 and 12."""

    TREES = {
        "Bcast": (16, 32),
        "Gather": (48, 48),
        "Gatherv": (24, 24),
        "Scatter": (48, 48),
        "Scatterv": (24, 24),
        "Reduce": (48, 16),
        "Allgather": (48, 144),
        "Allgatherv": (24, 72),
        "Allreduce": (48, 48),
        "Reduce_scatter_block": (144, 48),
        "Reduce_scatter": (72, 24),
        "Scan": (48, 48),
        "Exscan": (48, 32),
    }

    def check_exchanges(self, mpi, run):
        totals = {"Alltoall": (144, 144), "Alltoallv": (72, 72), "Alltoallw": (104, 104)}
        self.assert_bytes(run, in_every_form(mpi, totals))
        by_rank_sum = [16, 16 + 4 + 8, 16 + 8 + 8, 16 + 12 + 24, 16 + 16 + 16]
        runs = runs_in_every_form(mpi)
        self.assert_collective_bytes(
            run, {(a, b): runs * by_rank_sum[a + b] for a in range(3) for b in range(3)}
        )

    @each_mpi(counts=True)
    def test_trees(self, mpi, large):
        self.check_trees(mpi, self.TREES, "collectives", "trees", 3, large)

    @each_mpi(counts=True)
    def test_trees_in_place(self, mpi, large):
        self.check_trees(mpi, self.TREES, "collectives", "trees_in_place", 3, large)

    @each_mpi(counts=True)
    def test_all_to_all(self, mpi, large):
        self.check_exchanges(mpi, self.play(mpi, "collectives", "exchanges", 3, large))

    @each_mpi(counts=True)
    def test_all_to_all_in_place(self, mpi, large):
        self.check_exchanges(mpi, self.play(mpi, "collectives", "exchanges_in_place", 3, large))

    @each_mpi()
    def test_barriers_move_no_bytes(self, mpi):
        run = self.play(mpi, "collectives", "barriers", 3)
        self.assert_bytes(run, {})
        self.assert_collective_bytes(run, {})

    @each_mpi()
    def test_null_types_with_zero_counts_fare_as_unrecorded(self, mpi):
        mpi.launch(scenario(mpi, "collectives", "null_types"), 3, cwd=self.scratch)
        accepted = self.take_tally()["accepted"]
        run = self.play(mpi, "collectives", "null_types", 3)
        self.assertEqual(self.tally["accepted"], accepted)
        self.assert_collective_bytes(run, {(0, 1): 8, (1, 2): 8, (2, 0): 8} if accepted else {})

    @each_mpi()
    def test_garbage_types_away_from_the_root(self, mpi):
        run = self.play(mpi, "collectives", "garbage_types", 3)
        self.assert_bytes(run, {"MPI_Gather": (48, 48), "MPI_Scatter": (48, 48)})


class BetweenGroups(CollectiveCase):
    """World ranks {0, 1} against {2, 3, 4}, with the root among the first."""

    @each_mpi(counts=True)
    def test_trees(self, mpi, large):
        totals = {
            "Bcast": (16, 48),
            "Gather": (48, 48),
            "Gatherv": (24, 24),
            "Scatter": (48, 48),
            "Scatterv": (24, 24),
            "Reduce": (48, 16),
            "Allreduce": (80, 80),
            "Allgather": (80, 2 * 48 + 3 * 32),
            "Allgatherv": (12 + 24, 2 * 24 + 3 * 12),
            "Reduce_scatter_block": (5 * 24, 2 * 24),
            "Reduce_scatter": (5 * 24, 2 * 24),
        }
        self.check_trees(mpi, totals, "intercollectives", "trees", 5, large)

    @each_mpi(counts=True)
    def test_all_to_all(self, mpi, large):
        run = self.play(mpi, "intercollectives", "exchanges", 5, large)
        totals = dict.fromkeys(["Alltoall", "Alltoallv", "Alltoallw"], (72, 72))
        self.assert_bytes(run, in_every_form(mpi, totals))
        calls = 3 * runs_in_every_form(mpi)
        upward = {(low, high): 4 * calls for low in (0, 1) for high in (2, 3, 4)}
        downward = {(high, low): 8 * calls for low, high in upward}
        self.assert_collective_bytes(run, upward | downward)


class Neighbourhoods(ScenarioCase):
    DIRECTED = [(0, 2), (0, 1), (1, 2), (2, 0)]

    def check(self, mpi, topology, edges, large=False):
        """The edges are in the communicator's ranks, which run opposite to the world's."""
        # In MPICH 4.0, the int form of Neighbor_alltoallw reads uninitialised counts where a rank
        # has more sources than destinations.
        large = large or (mpi.name == "mpich" and edges is self.DIRECTED)
        run = self.play(mpi, "neighbours", topology, 3, large)
        cells, arrived = Counter(), Counter()
        for source, destination in edges:
            sizes = {
                "Neighbor_allgather": 16,
                "Neighbor_allgatherv": 4 * (source + 1),
                "Neighbor_alltoall": 16,
                "Neighbor_alltoallv": 4 * (1 + source + 2 * destination),
                "Neighbor_alltoallw": 8 * (1 + source + 2 * destination),
            }
            arrived.update(sizes)
            cells[2 - source, 2 - destination] += runs_in_every_form(mpi) * sum(sizes.values())
        self.assert_collective_bytes(run, dict(cells))

        # As in MPI_Allgather, a rank contributes its block once, however many receive it.
        sent = dict(arrived, Neighbor_allgather=48, Neighbor_allgatherv=24)
        totals = {name: (sent[name], arrived[name]) for name in arrived}
        self.assert_bytes(run, in_every_form(mpi, totals))

    @each_mpi()
    def test_cartesian_with_open_ends_and_self_neighbours(self, mpi):
        loops = [(rank, rank) for rank in range(3)]
        self.check(mpi, "cartesian", [(0, 1), (1, 0), (1, 2), (2, 1)] + 2 * loops)

    @each_mpi()
    def test_graph(self, mpi):
        self.check(mpi, "graph", [(0, 1), (0, 2), (1, 0), (2, 0)])

    @each_mpi(counts=True)
    def test_adjacent_graph(self, mpi, large):
        self.check(mpi, "adjacent_graph", self.DIRECTED, large)

    @each_mpi()
    def test_graph_given_by_one_rank(self, mpi):
        self.check(mpi, "distributed_graph", self.DIRECTED)
