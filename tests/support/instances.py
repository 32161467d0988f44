"""Traffic for the mapper, with shuffled ranks, and a scorer that shares no code with the product."""

import itertools
import math
import random
from collections import Counter


def stencil(sides, offsets, periodic=True):
    """`offsets` maps a tuple of steps to its bytes. The first axis varies fastest."""
    steps = [math.prod(sides[:axis]) for axis in range(len(sides))]
    edges = Counter()
    for point in range(math.prod(sides)):
        own = [point // step % side for step, side in zip(steps, sides)]
        for offset, size in offsets.items():
            other = [a + b for a, b in zip(own, offset)]
            if periodic or all(0 <= at < side for at, side in zip(other, sides)):
                edges[point, sum(at % side * step for at, side, step in zip(other, sides, steps))] += size
    return edges


def faces(*sizes):
    axes = range(len(sizes))
    return {tuple(way * (other == axis) for other in axes): sizes[axis] for axis in axes for way in (1, -1)}


def full_box(face, edge, corner):
    sizes = (corner, edge, face)
    return {offset: sizes[offset.count(0)] for offset in itertools.product((-1, 0, 1), repeat=3) if any(offset)}


def transposes(rows, columns):
    offsets = {(step, 0): 1 for step in range(1, rows)} | {(0, step): 1 for step in range(1, columns)}
    return stencil((rows, columns), offsets)


def butterfly(bits):
    return Counter({(rank, rank ^ 1 << bit): 1 for rank in range(1 << bits) for bit in range(bits)})


def reduction(ranks, size):
    """A binomial tree, up and down."""
    return Counter({pair: size for rank in range(1, ranks) for pair in itertools.permutations((rank, rank & rank - 1))})


def scattered_points(ranks, seed):
    """Points in a cube, each sending more to those of its dozen neighbours that are nearer."""
    chance = random.Random(seed)
    cells_a_side = (ranks * math.pi / 10) ** (1 / 3)
    cells = {}
    for rank in range(ranks):
        point = [chance.random() * cells_a_side for _ in range(3)]
        cells.setdefault(tuple(map(int, point)), []).append((rank, point))
    edges = Counter()
    for cell, members in cells.items():
        for offset in itertools.product((-1, 0, 1), repeat=3):
            others = cells.get(tuple(a + b for a, b in zip(cell, offset)), ())
            for (rank, point), (other, place) in itertools.product(members, others):
                if rank != other and math.dist(point, place) < 1:
                    edges[rank, other] = math.ceil(10 * (1 - math.dist(point, place)))
    return edges


def shuffled(edges, ranks, seed):
    order = random.Random(seed).sample(range(ranks), ranks)
    return Counter({(order[source], order[destination]): size for (source, destination), size in edges.items()})


def write_matrix(path, ranks, edges):
    with open(path, "w") as file:
        file.write(f"%%MatrixMarket matrix coordinate integer general\n{ranks} {ranks} {len(edges)}\n")
        file.writelines(f"{source + 1} {destination + 1} {size}\n" for (source, destination), size in edges.items())
    return path


def between_nodes(edges, node_of):
    pairs = Counter()
    for (source, destination), size in edges.items():
        if node_of[source] != node_of[destination]:
            pairs[node_of[source], node_of[destination]] += size
    return pairs


def off_node_bytes(edges, node_of):
    return between_nodes(edges, node_of).total()


def torus_loads(edges, node_of, sides):
    """Bytes on each directed link, routed x first, and half each way where both are as long."""
    loads = Counter()
    for (node, goal), size in between_nodes(edges, node_of).items():
        for axis, side in enumerate(sides):
            step = math.prod(sides[:axis])
            start, end = node // step % side, goal // step % side
            lengths = {way: way * (end - start) % side for way in (1, -1)}
            ways = [way for way in lengths if lengths[way] == min(lengths.values())]
            for way in ways:
                for hop in range(lengths[way]):
                    loads[node + ((start + way * hop) % side - start) * step, axis, way] += size / len(ways)
            node += (end - start) * step
    return loads


def tiles(sides, tile):
    """Each point's node, when the tiles are numbered as the points are."""
    counts = [side // length for side, length in zip(sides, tile)]
    return [
        sum(at // length * math.prod(counts[:axis]) for axis, (at, length) in enumerate(zip(point[::-1], tile)))
        for point in itertools.product(*map(range, sides[::-1]))
    ]
