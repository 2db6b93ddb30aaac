"""A command's folder of results."""

import contextlib
import hashlib
import json
import os
import platform
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

import bioclust
from bioclust.messages import logger

_LIBRARIES = ("numpy", "scipy", "numba", "pandas", "anndata", "mudata")


class Outputs:
    """Collects a command's files in `folder`, and what goes into its ``summary.json``."""

    def __init__(self, folder: Path, command: str) -> None:
        self.folder = folder
        versions = {"bioclust": bioclust.__version__, "python": platform.python_version()}
        self.summary: dict[str, Any] = {
            "command": command,
            "versions": versions | {name: metadata.version(name) for name in _LIBRARIES},
            "inputs": [],
            "timings": {},
        }

    def record_inputs(self, paths: Iterable[str | Path]) -> None:
        """Note the name and checksum of each input file."""
        for path in map(Path, paths):
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            self.summary["inputs"].append({"file": path.name, "sha256": digest})

    @contextlib.contextmanager
    def timed(self, step: str) -> Iterator[None]:
        """Note the seconds that a step takes."""
        start = time.perf_counter()
        yield
        self.summary["timings"][step] = round(time.perf_counter() - start, 3)


def _plain(value: Any) -> Any:
    """Arrays, tables and NaN as JSON has them."""
    if hasattr(value, "columns"):
        value = value.to_dict("records")
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if hasattr(value, "items"):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return None if isinstance(value, float) and not abs(value) < float("inf") else value


@contextlib.contextmanager
def results_folder(destination: Path, command: str) -> Iterator[Outputs]:
    """Stage a command's files, and move them into ``destination`` only once all are complete.

    ``summary.json`` goes first and comes back last, so a folder that has one holds one whole run.
    """
    destination.mkdir(parents=True, exist_ok=True)
    staging = Path(tempfile.mkdtemp(prefix=".unfinished-", dir=destination))
    try:
        outputs = Outputs(staging, command)
        yield outputs
        files = sorted(path.relative_to(staging) for path in staging.rglob("*") if path.is_file())
        text = json.dumps(_plain(outputs.summary), indent=2, ensure_ascii=False)
        (staging / "summary.json").write_text(text + "\n", encoding="utf-8")
        (destination / "summary.json").unlink(missing_ok=True)
        for name in (*files, Path("summary.json")):
            (destination / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).replace(destination / name)
        logger.info("Results are in %s%s", destination, os.sep)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
