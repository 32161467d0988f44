"""A Spack recipe. Copy it to packages/rankwise/ in your repository, beside a `make dist` tarball."""

import os

from spack.package import AutotoolsPackage, depends_on, license, variant, version


class Rankwise(AutotoolsPackage):
    """Records where MPI ranks ran and what they sent, and finds a cheaper placement."""

    url = f"file://{os.path.dirname(os.path.abspath(__file__))}/rankwise-0.1.0.tar.gz"
    manual_download = True

    license("BSD-3-Clause")

    # Add the tarball's sha256 here, or install with --no-checksum.
    version("0.1.0")

    variant("otf2", default=True, description="Export traces as OTF2")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("elfutils")
    depends_on("jansson@2.13:")
    depends_on("metis@5:")
    depends_on("otf2", when="+otf2")
    # The recorder loads these three by name, so they must be on the job's library path.
    depends_on("hwloc@2", type=("build", "link", "run"))
    depends_on("libunwind", type=("build", "link", "run"))
    depends_on("zlib-api", type=("build", "link", "run"))

    def configure_args(self) -> list[str]:
        return self.with_or_without("otf2")
