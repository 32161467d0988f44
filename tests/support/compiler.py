"""Builds test programs once for each content and command."""

import hashlib
import os
from pathlib import Path

from .process import run
from .product import BUILD


def build(compiler, sources, flags=(), name=None, env=None):
    """Returns the path of the built file, which is named after the first source by default."""
    sources = [Path(source) for source in sources]
    headers = sorted({header for source in sources for header in source.parent.glob("*.h")})
    command = [str(word) for word in (*compiler, *sources, *flags)]
    digest = hashlib.sha256(repr((command, env)).encode())
    for path in sources + headers:
        digest.update(path.read_bytes())
    folder = BUILD / "tests" / digest.hexdigest()[:16]
    target = folder / (name or sources[0].stem)
    if not target.exists():
        folder.mkdir(parents=True, exist_ok=True)
        partial = folder / f"partial-{os.getpid()}"
        run([*command, "-o", partial], env=env, cwd=folder)
        partial.rename(target)
    return target
