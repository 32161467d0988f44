"""Baselines and checks, and the job that the gate's tests and benchmark run."""

import json

from .product import REPO, rankwise

GATED = REPO / "tests/mpi/programs/gated.c"
TORUS = ("--network", "torus:4", "--ranks-per-node", 2)


def line_of(text, source=GATED):
    """The number of the only line that holds the text."""
    (number,) = [i for i, line in enumerate(source.read_text().splitlines(), 1) if text in line]
    return number


def check(baseline, *arguments, status=0):
    """Returns the checks by name."""
    result = rankwise("check", *arguments, "--baseline", baseline, "--format", "json", status=status)
    return {entry["name"]: entry for entry in json.loads(result.stdout)["checks"]}


def having(result, checks):
    return {name for name, entry in checks.items() if entry["result"] == result}
