"""``python -m bioclust``."""

from bioclust.cli.main import program

if __name__ == "__main__":
    program()
