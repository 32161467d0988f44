"""The manual's commands run, its options exist, and its links lead somewhere."""

import os
import re
import shutil

from support import RANKWISE, REPO, TestCase, each_mpi, rankwise
from support.cluster import hosts, on_cluster

PAGES = [REPO / "README.md", *sorted((REPO / "share/doc").glob("*.md"))]


class Docs(TestCase):
    @each_mpi(only=["openmpi"])
    def test_the_walk_throughs_run(self, mpi):
        """`mpirun` here has an allocation of 4 nodes, and deals ranks round-robin by default."""
        for page in (REPO / "README.md", REPO / "share/doc/getting-started.md"):
            folder = self.scratch / page.stem
            folder.mkdir()
            ring = mpi.compile(REPO / "share/examples/ring.c")
            (folder / "solver").write_text(f"#!/bin/sh\nexec {ring} 0 5\n")
            (folder / "solver").chmod(0o755)
            (folder / "mpirun").symlink_to(shutil.which(mpi.mpirun[0]))
            (folder / "hosts").write_text(hosts(4, 4).replace(":", " slots=").replace(",", "\n") + "\n")
            env = {
                "PATH": f"{folder}:{RANKWISE.parent}:{os.environ['PATH']}",
                "OMPI_MCA_orte_default_hostfile": folder / "hosts",
                "OMPI_MCA_rmaps_base_mapping_policy": "node",
                "OMPI_MCA_hwloc_base_binding_policy": "none",
            }
            script = "".join(re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S))
            output = on_cluster(["bash", "-ec", script], env=env, cwd=folder).stdout
            self.assertIn("round-robin", output)
            self.assertTrue((folder / "trace").is_dir())

    def test_every_option_that_is_shown_exists(self):
        helps, checked = {}, 0
        for page in PAGES:
            for command, rest in re.findall(r"(?:^ *(?:\$ )?|`)rankwise ([a-z]+) ([^`\n#]*)", page.read_text(), re.M):
                options = re.findall(r"(?<!\S)--[a-z][a-z-]+", re.split(r" -- | mpirun ", rest)[0])
                for option in options:
                    helps.setdefault(command, rankwise(command, "--help").stdout)
                    self.assertRegex(helps[command], rf"{option}\s", f"{page.name}: {command}")
                    checked += 1
        self.assertGreater(checked, 10)

    def test_links_lead_to_files(self):
        links = [
            (page, target)
            for page in PAGES
            for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text())
        ]
        self.assertGreater(len(links), 5)
        self.assertEqual([link for link in links if not (link[0].parent / link[1]).exists()], [])
