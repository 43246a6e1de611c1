"""Starts the workbench. It takes the flags of `askac serve`."""

import sys

from askac_core.cli import main

if __name__ == "__main__":
    main(["serve", *sys.argv[1:]])
