"""The `keel` program, as in `keel devices` or `python -m keel check`."""

import os
import sys
from pathlib import Path


def main() -> None:
    """Becomes the program that was built with this package."""
    package = Path(__file__).parent
    # The second place is for a build tree.
    for program in (package / "bin/keel", package.parent.parent / "bin/keel"):
        if program.exists():
            os.execv(program, ["keel", *sys.argv[1:]])
    sys.exit(f"keel: the program is missing from {package / 'bin'}")


if __name__ == "__main__":
    main()
