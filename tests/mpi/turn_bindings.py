"""Copies a plan, with the CPUs of its first node's two ranks exchanged.

No one list of CPUs then serves every node, which is what real nodes with several packages need.
"""

import json
import sys

plan = json.load(sys.stdin)
first, second = (entry for entry in plan["mapping"] if entry["node"] == 0)
for key in ("cpus", "logical_cores", "logical_threads", "slot"):
    first[key], second[key] = second[key], first[key]
json.dump(plan, sys.stdout)
