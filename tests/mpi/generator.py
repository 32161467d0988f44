"""Writes a random MPI program from a seed, and works out the traffic that it must make.

A program is a series of steps that every rank takes in the same order, so it cannot deadlock.
Each step adds straight-line C to the ranks that take part.
"""

import random
from collections import Counter
from dataclasses import dataclass, field

RANKS = 4
MAX_COUNT = 5
# No type is allowed a larger extent, so a slot holds any message.
MAX_EXTENT = 1024
SLOT = 2 * MAX_COUNT * MAX_EXTENT

PREAMBLE = f"""#include <mpi.h>

static _Alignas(16) char out[{8 * SLOT}], in[{8 * SLOT}], attached[{64 * SLOT}];
static MPI_Comm comm[1000];
static MPI_Datatype type[1000];
static MPI_Group whole, part;
static MPI_Request sending, receiving;
static MPI_Message message;
static MPI_Win window;
static void *base;
static int done, which;
"""

MAIN = f"""
int main(int argc, char **argv)
{{
    void (*parts[])(void) = {{{", ".join(f"rank_{rank}" for rank in range(RANKS))}}};
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Buffer_attach(attached, sizeof attached);
    parts[rank]();
    MPI_Buffer_detach(&base, &size);
    return MPI_Finalize();
}}
"""

COMPLETIONS = [
    "MPI_Wait(&{0}, MPI_STATUS_IGNORE);",
    "MPI_Waitall(1, &{0}, MPI_STATUSES_IGNORE);",
    "MPI_Waitany(1, &{0}, &which, MPI_STATUS_IGNORE);",
    "MPI_Waitsome(1, &{0}, &done, &which, MPI_STATUSES_IGNORE);",
    "do MPI_Test(&{0}, &done, MPI_STATUS_IGNORE); while (!done);",
    "do MPI_Testall(1, &{0}, &done, MPI_STATUSES_IGNORE); while (!done);",
    "do MPI_Testany(1, &{0}, &which, &done, MPI_STATUS_IGNORE); while (!done);",
    "do MPI_Testsome(1, &{0}, &done, &which, MPI_STATUSES_IGNORE); while (!done);",
]


@dataclass(frozen=True)
class Datatype:
    name: str
    size: int
    extent: int
    # The predefined type that it is made of, if there is only one.
    element: str | None


PREDEFINED = [
    Datatype(name, size, size, name)
    for name, size in (("MPI_SHORT", 2), ("MPI_INT", 4), ("MPI_DOUBLE", 8))
]


@dataclass
class Communicator:
    """`members` and `remote` are world ranks, in the order of their ranks here."""

    name: str
    members: list
    remote: list = field(default_factory=list)
    # Pairs of world ranks, in the order that each end lists its neighbours.
    edges: list | None = None
    cartesian: bool = False

    @property
    def everyone(self):
        return self.members + self.remote

    def peers_of(self, rank):
        return self.remote if self.remote and rank in self.members else self.members

    def neighbours_of(self, rank):
        """Returns (sources, destinations); None is the open end of a grid."""
        destinations = [to for source, to in self.edges if source == rank]
        if self.cartesian:
            return destinations, destinations
        return [source for source, to in self.edges if to == rank], destinations


def array(values, kind="int"):
    """A compound literal; the spare element keeps an empty one legal."""
    return f"({kind}[]){{{', '.join(map(str, [*values, 0]))}}}"


class Program:
    """`source` is the C text, and `bytes` and `messages` count (source, destination) by traffic.

    It uses only what `mpi` has. With `monitorable`, it also avoids what Open MPI's monitoring
    miscounts or crashes on.
    """

    def __init__(self, seed, mpi, monitorable=False, steps=80):
        self.random = random.Random(seed)
        self.mpi = mpi
        self.monitorable = monitorable
        self.lines = [[] for _ in range(RANKS)]
        self.comms = [Communicator("MPI_COMM_WORLD", list(range(RANKS)))]
        self.types = []
        self.bytes = {traffic: Counter() for traffic in ("p2p", "one-sided", "collective")}
        self.messages = {traffic: Counter() for traffic in self.bytes}

        weights = {
            self.make_type: 3,
            self.free_type: 1,
            self.duplicate: 1,
            self.split: 2,
            self.subset: 1,
            self.make_ring: 1,
            self.make_graph: 1,
            self.merge: 1,
            self.free_comm: 2,
            self.message: 10,
            self.shift: 2,
        }
        if not monitorable:
            weights |= {self.bridge: 1, self.epoch: 2, self.all_to_all: 3, self.neighbourhood: 3}
        choices = self.random.choices(list(weights), list(weights.values()), k=steps)
        for self.step, take_step in enumerate(choices):
            take_step()
        while self.types:
            self.free_type()

    @property
    def source(self):
        bodies = (
            f"\nstatic void rank_{rank}(void)\n{{\n" + "".join(lines) + "}\n"
            for rank, lines in enumerate(self.lines)
        )
        return PREAMBLE + "".join(bodies) + MAIN

    def matrix(self, traffic):
        return {
            cell: (self.bytes[traffic][cell], count)
            for cell, count in self.messages[traffic].items()
        }

    def emit(self, ranks, *statements):
        for rank in ranks:
            self.lines[rank] += [f"    {statement}\n" for statement in statements]

    def expect(self, traffic, source, destination, size):
        self.bytes[traffic][source, destination] += size
        self.messages[traffic][source, destination] += 1

    def chance(self, probability):
        return self.random.random() < probability

    def some_count(self):
        return self.random.randint(0, MAX_COUNT)

    def some_type(self):
        return self.random.choice(PREDEFINED + self.types)

    def some_comm(self, suits=lambda comm: True):
        suitable = [comm for comm in self.comms if suits(comm)]
        return self.random.choice(suitable) if suitable else None

    def some_intracomm(self):
        return self.some_comm(lambda comm: not comm.remote)

    def some_suffix(self):
        return "_c" if "large count" in self.mpi.features and self.chance(0.3) else ""

    def completion(self, request):
        return self.random.choice(COMPLETIONS).format(request)

    # Datatypes

    def make_type(self):
        name, old, other = f"type[{self.step}]", self.some_type(), self.some_type()
        a, b = self.random.randint(1, 3), self.random.randint(1, 3)
        gap = -(-a * old.extent // 8) * 8
        call, size, extent, element = self.random.choice(
            [
                (f"dup({old.name}", old.size, old.extent, old.element),
                (f"contiguous({a}, {old.name}", a * old.size, a * old.extent, old.element),
                (
                    f"vector({a}, {b}, {b + 1}, {old.name}",
                    a * b * old.size,
                    a * (b + 1) * old.extent,
                    old.element,
                ),
                (
                    f"indexed(2, {array([a, b])}, {array([0, a + 2])}, {old.name}",
                    (a + b) * old.size,
                    (a + b + 2) * old.extent,
                    old.element,
                ),
                (
                    f"create_resized({old.name}, 0, {old.extent + 8}",
                    old.size,
                    old.extent + 8,
                    old.element,
                ),
                (
                    f"create_struct(2, {array([a, b])}, {array([0, gap], 'MPI_Aint')}, "
                    f"{array([old.name, other.name], 'MPI_Datatype')}",
                    a * old.size + b * other.size,
                    gap + b * other.extent + 8,
                    None,
                ),
            ]
        )
        # A struct takes its bounds from any resized member alone, and would overlap itself.
        resize = f"MPI_Type_create_resized(type[999], 0, {extent}, &{name});"
        if extent <= MAX_EXTENT:
            if element:
                self.emit(range(RANKS), f"MPI_Type_{call}, &{name});")
            else:
                self.emit(
                    range(RANKS),
                    f"MPI_Type_{call}, &type[999]);",
                    resize,
                    "MPI_Type_free(&type[999]);",
                )
            self.emit(range(RANKS), f"MPI_Type_commit(&{name});")
            self.types.append(Datatype(name, size, extent, element))

    def free_type(self):
        if self.types:
            freed = self.types.pop(self.random.randrange(len(self.types)))
            self.emit(range(RANKS), f"MPI_Type_free(&{freed.name});")

    # Communicators

    def add_comm(self, members, **shape):
        """The parts of one split share a variable, as no rank is in two of them."""
        self.comms.append(Communicator(f"comm[{self.step}]", members, **shape))

    def free_comm(self):
        if len(self.comms) > 1:
            freed = self.comms.pop(self.random.randrange(1, len(self.comms)))
            self.emit(freed.everyone, f"MPI_Comm_free(&{freed.name});")

    def duplicate(self):
        old, new = self.some_comm(), f"&comm[{self.step}]"
        if self.chance(0.5):
            self.emit(old.everyone, f"MPI_Comm_dup({old.name}, {new});")
        else:
            start = f"MPI_Comm_idup({old.name}, {new}, &sending);"
            self.emit(old.everyone, start, self.completion("sending"))
        self.add_comm(old.members, remote=old.remote, edges=old.edges, cartesian=old.cartesian)

    def split(self):
        old = self.some_intracomm()
        colours = {
            rank: self.random.choice([0, 0, 0, 1, 1, "MPI_UNDEFINED"]) for rank in old.members
        }
        keys = {rank: self.random.randint(-2, 2) for rank in old.members}
        for rank in old.members:
            self.emit(
                [rank],
                f"MPI_Comm_split({old.name}, {colours[rank]}, {keys[rank]}, &comm[{self.step}]);",
            )
        for colour in (0, 1):
            if members := [rank for rank in old.members if colours[rank] == colour]:
                self.add_comm(sorted(members, key=keys.get))

    def create(self, old, members, name):
        ranks = array(old.members.index(member) for member in members)
        callers, call = old.members, f"MPI_Comm_create({old.name}, part, &{name});"
        if not self.monitorable and self.chance(0.5):
            callers, call = members, f"MPI_Comm_create_group({old.name}, part, 0, &{name});"
        self.emit(
            callers,
            f"MPI_Comm_group({old.name}, &whole);",
            f"MPI_Group_incl(whole, {len(members)}, {ranks}, &part);",
            call,
        )

    def subset(self):
        old = self.some_intracomm()
        members = self.random.sample(old.members, self.random.randint(1, len(old.members)))
        self.create(old, members, f"comm[{self.step}]")
        self.add_comm(members)

    def bridge(self):
        shuffled, cut = self.random.sample(range(RANKS), RANKS), self.random.randint(1, RANKS - 1)
        left, right = shuffled[:cut], shuffled[cut:]
        for position, rank in enumerate(shuffled):
            leader = (right if rank in left else left)[0]
            self.emit(
                [rank],
                f"MPI_Comm_split(MPI_COMM_WORLD, {leader}, {position}, &comm[999]);",
                f"MPI_Intercomm_create(comm[999], 0, MPI_COMM_WORLD, {leader}, 9999, "
                f"&comm[{self.step}]);",
                "MPI_Comm_free(&comm[999]);",
            )
        self.add_comm(left, remote=right)

    def merge(self):
        if old := self.some_comm(lambda comm: comm.remote):
            low, high = self.random.sample([old.members, old.remote], 2)
            for is_high, side in enumerate((low, high)):
                self.emit(side, f"MPI_Intercomm_merge({old.name}, {is_high}, &comm[{self.step}]);")
            self.add_comm(low + high)

    def make_ring(self):
        old = self.some_intracomm()
        size = len(old.members)
        # MPIs disagree on which block goes where when both neighbours are the same rank.
        periodic = size > 2 and self.chance(0.5)
        self.emit(
            old.members,
            f"MPI_Cart_create({old.name}, 1, {array([size])}, {array([int(periodic)])}, 0, "
            f"&comm[{self.step}]);",
        )
        ends = [old.members[-1], old.members[0]] if periodic else [None, None]
        line = [ends[0], *old.members, ends[1]]
        edges = [(line[i], line[i + side]) for i in range(1, size + 1) for side in (-1, 1)]
        self.add_comm(old.members, edges=edges, cartesian=True)

    def make_graph(self):
        old = self.some_intracomm()
        pairs = [(source, to) for source in old.members for to in old.members]
        self.add_comm(old.members, edges=self.random.sample(pairs, -(-len(pairs) // 2)))
        for rank in old.members:
            sides = ", ".join(
                f"{len(side)}, {array(map(old.members.index, side))}, {array([1] * len(side))}"
                for side in self.comms[-1].neighbours_of(rank)
            )
            self.emit(
                [rank],
                f"MPI_Dist_graph_create_adjacent({old.name}, {sides}, MPI_INFO_NULL, 0, "
                f"&comm[{self.step}]);",
            )

    # Point-to-point messages

    def forms(self, blocking, nonblocking, arguments, request):
        """Returns the statements that begin a transfer, and those that finish it."""
        suffix, complete = self.some_suffix(), self.completion(request)
        if self.monitorable or self.chance(0.7):
            return [f"MPI_{nonblocking}{suffix}({arguments}, &{request});"], [complete]
        return (
            [f"MPI_{blocking}_init{suffix}({arguments}, &{request});", f"MPI_Start(&{request});"],
            [complete, f"MPI_Request_free(&{request});"],
        )

    def receive(self, buffer, envelope):
        """Returns the statements that go before the send, and those that go after it."""
        ignore, suffix = "MPI_STATUS_IGNORE", self.some_suffix()
        matched = f"MPI_Mprobe({envelope}, &message, {ignore});"
        return self.random.choice(
            [
                self.forms("Recv", "Irecv", f"{buffer}, {envelope}", "receiving"),
                ([], [f"MPI_Recv{suffix}({buffer}, {envelope}, {ignore});"]),
                ([], [matched, f"MPI_Mrecv{suffix}({buffer}, &message, {ignore});"]),
            ]
        )

    def message(self):
        comm, datatype, count = self.some_comm(), self.some_type(), self.some_count()
        source = self.random.choice(comm.everyone)
        destination = self.random.choice(comm.peers_of(source))
        to, tag = comm.peers_of(source).index(destination), self.step
        sender = self.random.choice([comm.peers_of(destination).index(source), "MPI_ANY_SOURCE"])

        mode = self.random.choice(["Send", "Ssend", "Bsend"])
        arguments = f"out, {count}, {datatype.name}, {to}, {tag}, {comm.name}"
        begin, finish = self.forms(mode, f"I{mode.lower()}", arguments, "sending")
        if source != destination and self.chance(0.4):
            begin, finish = [f"MPI_{mode}{self.some_suffix()}({arguments});"], []
        before, after = self.receive(
            f"in, {count + self.some_count()}, {datatype.name}", f"{sender}, {tag}, {comm.name}"
        )
        self.emit([destination], *before)
        self.emit([source], *begin)
        self.emit([destination], *after)
        self.emit([source], *finish)
        self.expect("p2p", source, destination, count * datatype.size)

    def shift(self):
        comm, datatype, count = self.some_intracomm(), self.some_type(), self.some_count()
        size = len(comm.members)
        distance, wraps = self.random.randrange(size), self.chance(0.5)
        for index, rank in enumerate(comm.members):
            to, sender = (
                peer % size if wraps or 0 <= peer < size else "MPI_PROC_NULL"
                for peer in (index + distance, index - distance)
            )
            send = f"out, {count}, {datatype.name}, {to}, {self.step}"
            receive = f"{sender}, {self.step}, {comm.name}, MPI_STATUS_IGNORE"
            call = self.random.choice(
                [
                    f"MPI_Sendrecv{self.some_suffix()}({send}, in, {count + 1}, {datatype.name}, ",
                    f"MPI_Sendrecv_replace{self.some_suffix()}({send}, ",
                ]
            )
            self.emit([rank], f"{call}{receive});")
            if to != "MPI_PROC_NULL":
                self.expect("p2p", rank, comm.members[to], count * datatype.size)

    # One-sided calls

    def access(self, comm, origin, slot):
        """Each access of an epoch has its own slot, so that none conflicts with another."""
        target, datatype = self.random.choice(comm.members), self.some_type()
        count, suffix = self.random.randint(1, MAX_COUNT), self.some_suffix()
        place = f"{comm.members.index(target)}, {slot * SLOT}"
        data, size, result = (
            f"{count}, {datatype.name}",
            count * datatype.size,
            f"in + {slot * SLOT}",
        )
        choices = [
            (f"Put{suffix}(out, {data}, {place}, {data}", size, 0),
            (f"Get{suffix}({result}, {data}, {place}, {data}", 0, size),
            (f"Fetch_and_op(out, {result}, MPI_INT, {place}, MPI_SUM", 4, 4),
            (f"Compare_and_swap(out, out + 4, {result}, MPI_INT, {place}", 8, 4),
        ]
        if datatype.element:
            fetch = f"Get_accumulate{suffix}(out, {data}, {result}, {data}, {place}, {data}"
            choices += [
                (f"Accumulate{suffix}(out, {data}, {place}, {data}, MPI_SUM", size, 0),
                (f"{fetch}, MPI_REPLACE", size, size),
                (f"{fetch}, MPI_NO_OP", 0, size),
            ]
        call, outward, back = self.random.choice(choices)
        self.emit([origin], f"MPI_{call}, window);")
        if outward:
            self.expect("one-sided", origin, target, outward)
        if back:
            self.expect("one-sided", target, origin, back)

    def epoch(self):
        comm = self.some_intracomm()
        begin, end = self.random.choice(
            [
                ("MPI_Win_fence(0, window);", "MPI_Win_fence(0, window);"),
                ("MPI_Win_lock_all(0, window);", "MPI_Win_unlock_all(window);"),
            ]
        )
        allocate = f"MPI_Win_allocate(sizeof in, 1, MPI_INFO_NULL, {comm.name}, &base, &window);"
        self.emit(comm.members, allocate, begin)
        for slot in range(6):
            self.access(comm, self.random.choice(comm.members), slot)
        self.emit(comm.members, end, "MPI_Win_free(&window);")

    # Collectives whose matrix is exact

    def exchange(self, comm, name, neighbours, byte_offset_type):
        """Emits `name` or its v or w form. `neighbours(rank)` is (sources, destinations)."""
        variant = self.random.choice(["", "v", "w"])
        on_graph = name != "Alltoall" and not comm.cartesian
        # MPICH 4.0 reads uninitialised counts where a rank has more sources than destinations.
        if variant == "w" and self.mpi.name == "mpich" and on_graph:
            variant = "v"
        uniform_count, uniform_type = self.some_count(), self.some_type()
        ends = [*comm.everyone, None]
        blocks = {
            (source, to): (
                self.some_count() if variant else uniform_count,
                self.some_type() if variant == "w" else uniform_type,
            )
            for source in ends
            for to in ends
        }

        def side(buffer, pairs):
            counts = array(blocks[pair][0] for pair in pairs)
            if variant == "w":
                offsets = array((i * SLOT for i in range(len(pairs))), byte_offset_type)
                types = array((blocks[pair][1].name for pair in pairs), "MPI_Datatype")
                return f"{buffer}, {counts}, {offsets}, {types}"
            if variant == "v":
                offsets = array(i * MAX_COUNT for i in range(len(pairs)))
                return f"{buffer}, {counts}, {offsets}, {uniform_type.name}"
            return f"{buffer}, {uniform_count}, {uniform_type.name}"

        form = self.random.choice(
            ["blocking", "nonblocking"] + ["persistent"] * ("mpi4" in self.mpi.features)
        )
        starts = self.random.randint(0, 2) if form == "persistent" else 1
        for rank in comm.everyone:
            sources, destinations = neighbours(rank)
            sent = side("out", [(rank, to) for to in destinations])
            received = side("in", [(source, rank) for source in sources])
            arguments, complete = f"{sent}, {received}, {comm.name}", self.completion("sending")
            calls = {
                "blocking": [f"MPI_{name}{variant}({arguments});"],
                "nonblocking": [f"MPI_I{name.lower()}{variant}({arguments}, &sending);", complete],
                "persistent": [
                    f"MPI_{name}{variant}_init({arguments}, MPI_INFO_NULL, &sending);",
                    # MPICH 4.0 and Intel MPI report a false error from MPI_Testall on these.
                    *["MPI_Start(&sending);", "MPI_Wait(&sending, MPI_STATUS_IGNORE);"] * starts,
                    "MPI_Request_free(&sending);",
                ],
            }
            self.emit([rank], *calls[form])
            for to in destinations:
                count, datatype = blocks[rank, to]
                if to is not None and count * starts:
                    self.expect("collective", rank, to, starts * count * datatype.size)

    def all_to_all(self):
        comm = self.some_comm()
        self.exchange(comm, "Alltoall", lambda rank: [comm.peers_of(rank)] * 2, "int")

    def neighbourhood(self):
        if comm := self.some_comm(lambda comm: comm.edges):
            self.exchange(comm, "Neighbor_alltoall", comm.neighbours_of, "MPI_Aint")
