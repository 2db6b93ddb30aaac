"""A command's folder of results."""

import contextlib
import hashlib
import json
import os
import platform
import secrets
import shutil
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

    def __init__(self, destination: Path, command: str) -> None:
        # It is made only when the first file is written, so that a fit which is killed leaves nothing.
        self.staging = destination / f".unfinished-{secrets.token_hex(6)}"
        versions = {"bioclust": bioclust.__version__, "python": platform.python_version()}
        self.summary: dict[str, Any] = {
            "command": command,
            "versions": versions | {name: metadata.version(name) for name in _LIBRARIES},
            "inputs": [],
            "timings": {},
        }

    @property
    def folder(self) -> Path:
        self.staging.mkdir(exist_ok=True)
        return self.staging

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
    outputs = Outputs(destination, command)
    outputs.folder.rmdir()  # a folder that cannot be written to is refused before the work is done
    try:
        yield outputs
        staging = outputs.folder
        files = outputs.summary["files"] = sorted(path.name for path in staging.iterdir())
        text = json.dumps(_plain(outputs.summary), indent=2, ensure_ascii=False)
        (staging / "summary.json").write_text(text + "\n", encoding="utf-8")
        _retire(destination, outputs.summary)
        for name in (*files, "summary.json"):
            (staging / name).replace(destination / name)
        logger.info("Results are in %s%s", destination, os.sep)
    finally:
        shutil.rmtree(outputs.staging, ignore_errors=True)


def _retire(destination: Path, summary: dict[str, Any]) -> None:
    """Remove what an earlier run of this command left, or keep another command's summary and report aside."""
    try:
        earlier = json.loads((destination / "summary.json").read_bytes())
        command, files = str(earlier["command"]), set(earlier["files"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return
    if command == summary["command"]:
        (destination / "summary.json").unlink()
        stale = files - {*summary["files"], *(each["file"] for each in summary["inputs"])}
        for path in destination.iterdir():
            if path.name in stale:
                path.unlink()
    elif command.isalpha():
        for path in (destination / "summary.json", destination / "report.html"):
            if path.exists():
                path.replace(path.with_stem(f"{path.stem}.{command}"))
