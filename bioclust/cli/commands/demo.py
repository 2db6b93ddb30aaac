"""Run every step on built-in simulated data, with no network."""

import argparse
import shlex

import bioclust
from bioclust.cli.arguments import add_options, add_output
from bioclust.messages import logger
from bioclust.options.run import JOBS, SEED


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_output(parser, default="demo-results")
    add_options(parser, "running", (SEED, JOBS))


def run(arguments: argparse.Namespace) -> None:
    from bioclust.cli.main import build_parser

    folder, seed = arguments.output.absolute(), SEED.checked(arguments.seed) or 0
    files = bioclust.datasets.write_examples(folder / "data", rng=seed)
    jobs = [] if arguments.jobs is None else ["--jobs", arguments.jobs]
    go = ["--obo", files["obo"], "--annotations", files["annotations"]]
    steps = {
        "cocluster": [files["heat"], files["cold"], files["salt"], "--seed", seed],
        "mdi": [files["expression"], files["binding"], files["protein"], "--seed", seed],
        "fuse": [folder / "mdi" / "result.h5mu", "--datasets", "binding,expression", "--threshold", 0.8],
        "validate": [folder / "mdi" / "clusters.tsv", *go, "--seed", seed],
    }
    for command, given in steps.items():
        words = [command, *map(str, (*given, *jobs, "-o", folder / command))]
        logger.info("\n$ bioclust %s", shlex.join(words))
        step = build_parser().parse_args(words)
        step.run(step)
    logger.info("\nOpen %s in a browser.", folder / "mdi" / "report.html")
