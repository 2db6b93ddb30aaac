"""What several commands write beside their main result."""

from typing import TYPE_CHECKING

import bioclust
from bioclust.cli.outputs import Outputs

if TYPE_CHECKING:
    import pandas as pd


def write_fused(fused: "pd.DataFrame", outputs: Outputs) -> None:
    """Write the table of `bioclust.get.fused`, with its Monte Carlo errors in a file of their own."""
    bioclust.io.write_table(fused.drop(columns="mc_error"), outputs.folder / "fused.tsv")
    errors = fused[["datasets", "id", "probability", "mc_error"]]
    bioclust.io.write_table(errors, outputs.folder / "fused_errors.tsv")
