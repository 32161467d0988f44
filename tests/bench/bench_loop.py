"""What following the advice gains: 16 ranks, round-robin on 4 nodes of the test cluster."""

import json
import re
import statistics

from support import BUILD, RANKWISE, REPO, rankwise
from support.cluster import hosts, on_cluster

from .tools import MPI, require, workspace

ROUNDS = 3
JOBS = {
    "LAMMPS, 64x8x8 box": (
        ["lmp", "-in", REPO / "tests/support/inputs/long_box.lammps", "-log", "none"],
        r"Loop time of (\S+)",
    ),
    "Shuffled ring": ([BUILD / "examples/ring", 7], r"ring: (\S+)"),
}


def main():
    require("lmp")
    print(f"\nSeconds by the program's own clock, measured; medians of {ROUNDS} runs in turns")
    print(f"{'':20} {'Round-robin':>12} {'Block':>8} {'Advised':>8} {'Gain':>6}")
    start = [MPI.mpirun[0], "-H", hosts(4, 4), "-n", 16]
    for name, (program, pattern) in JOBS.items():
        with workspace() as folder:
            lines = [[*start, "--map-by", policy, *program] for policy in ("node", "slot")]
            on_cluster([RANKWISE, "run", "-o", "trace", *lines[0]], cwd=folder)
            advice = json.loads(rankwise("remap", "trace", "--format", "json", cwd=folder).stdout)
            lines.append(advice["launch"]["command"])
            times = [
                [float(re.search(pattern, on_cluster(line, cwd=folder).stdout)[1]) for line in lines]
                for _ in range(ROUNDS)
            ]
        before, block, after = map(statistics.median, zip(*times))
        print(f"{name:20} {before:12.2f} {block:8.2f} {after:8.2f} {before / after:5.1f}x", flush=True)


if __name__ == "__main__":
    main()
