"""Made-up sources of any size, for tests of how a report presents them."""


def write_stencil(path, side):
    """A periodic 3D stencil of side**3 ranks, as a matrix. Each face has its own size."""
    ranks = side**3
    cells = [
        f"{rank + 1} {rank + ((rank // stride + way) % side - rank // stride % side) * stride + 1} {10**9 + 997 * rank}"
        for rank in range(ranks)
        for stride in (1, side, side * side)
        for way in (-1, 1)
    ]
    header = ["%%MatrixMarket matrix coordinate integer general", f"{ranks} {ranks} {len(cells)}"]
    path.write_text("\n".join(header + cells) + "\n")
    return path


def write_log(path, hosts, ranks_per_node):
    """Intel MPI's table of a round-robin placement."""
    rows = [
        f"[0] MPI startup(): {rank} {1000 + rank} {hosts[rank % len(hosts)]} {{{rank // len(hosts)}}}"
        for rank in range(len(hosts) * ranks_per_node)
    ]
    path.write_text("\n".join(["[0] MPI startup(): Rank Pid Node name Pin cpu", *rows]) + "\n")
    return path
