"""What several commands write beside their main result: the fused tables, and the report."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import bioclust
from bioclust.cli.outputs import Outputs
from bioclust.messages import BioclustWarning, logger

if TYPE_CHECKING:
    import pandas as pd

    from bioclust.report._page import Page


def write_fused(fused: pd.DataFrame, outputs: Outputs) -> None:
    """Write the table of `bioclust.get.fused`, with its Monte Carlo errors in a file of their own."""
    bioclust.io.write_table(fused.drop(columns="mc_error"), outputs.folder / "fused.tsv")
    errors = fused[["datasets", "id", "probability", "mc_error"]]
    bioclust.io.write_table(errors, outputs.folder / "fused_errors.tsv")


def write_report(
    outputs: Outputs, folder: Path, page: Callable[[], Page], *, report: bool, figure_format: str
) -> None:
    """Add the report to a folder whose results are in place, so that nothing in drawing can lose them."""
    try:
        _remove_earlier(folder, outputs.summary["command"])
        if report:
            from bioclust.report._methods import add_provenance
            from bioclust.report._page import render

            add_provenance(built := page(), outputs.summary)
            render(built, folder / "report.html", folder / "figures", figure_format)
            logger.info("The report is %s", folder / "report.html")
    except Exception as error:
        message = f"The results are complete, but their report could not be written: {error!r}"
        warnings.warn(message, BioclustWarning, stacklevel=1)


def _remove_earlier(folder: Path, command: str) -> None:
    """Remove this command's last report, and the figures that it names: they are of another result."""
    report = folder / "report.html"
    if not report.is_file():
        return
    with report.open(encoding="utf-8", errors="replace") as file:
        found = re.search(rf'<meta name="bioclust-{command}" content="([\w. ]*)">', file.read(4096))
    if found:
        for name in found[1].split():
            (folder / "figures" / name).unlink(missing_ok=True)
        report.unlink()
