"""``python -m bioclust``."""

import sys

from bioclust.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
