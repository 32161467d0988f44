"""Open MPI's own count of point-to-point traffic, as an independent judge of the recorder's.

It misses persistent sends, and counts the messages inside MPI_Intercomm_create and
MPI_Comm_create_group as the program's.
"""

from pathlib import Path


def options(folder):
    """Returns the mpirun options that leave a profile for each rank in `folder`."""
    Path(folder).mkdir(exist_ok=True)
    settings = {
        "pml": "ob1,monitoring",
        "pml_monitoring_enable": 2,
        "pml_monitoring_enable_output": 3,
        "pml_monitoring_filename": Path(folder) / "monitoring",
        # The default all-to-all algorithms would be counted as the program's own sends.
        "coll_tuned_use_dynamic_rules": 1,
        "coll_tuned_alltoall_algorithm": 2,
        "coll_tuned_alltoallv_algorithm": 2,
    }
    return [word for name, value in settings.items() for word in ("--mca", name, str(value))]


def matrix(folder):
    """Returns {(source, destination): (bytes, messages)}."""
    cells = {}
    for profile in Path(folder).glob("monitoring.*.prof"):
        for line in profile.read_text().splitlines():
            if line.startswith("E\t"):
                source, destination, size, count = (
                    int(column.split()[0]) for column in line.split("\t")[1:5]
                )
                cells[source, destination] = (size, count)
    return cells
