"""What the tests and benchmarks of the network model share."""

import json

from .product import REPO, rankwise

PATTERNS = REPO / "tests/mpi/programs/patterns.c"


def model(*options, **settings):
    """Returns `rankwise model`'s JSON. Each keyword is an option, with _ for -."""
    words = [word for name, value in settings.items() for word in (f"--{name.replace('_', '-')}", value)]
    return json.loads(rankwise("model", *options, *words, "--format", "json").stdout)
