"""Jobs on the test cluster, whose nodes have their own host names and rate-limited links."""

import functools

from .needs import need
from .process import run
from .product import REPO

CLUSTER = REPO / "share/examples/cluster"


@functools.cache
def _is_allowed():
    return run([CLUSTER, "-n", "1", "true"], status=None).returncode == 0


def hosts(nodes, slots):
    """Returns the value of Open MPI's -H."""
    return ",".join(f"node{node}:{slots}" for node in range(nodes))


def on_cluster(command, nodes=4, rate="200mbit", **options):
    """Runs a command on node0 of a new cluster. The options are those of `process.run`."""
    need(_is_allowed(), "network namespaces", debian=False)
    return run([CLUSTER, "-n", nodes, "-r", rate, *command], **options)
