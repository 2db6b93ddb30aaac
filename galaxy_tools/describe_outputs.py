"""Tell Galaxy each table's column names, which depend on the data, and print any verdict for the history."""

import csv
import json
from pathlib import Path

described = {}
for path in Path("results").glob("*.tsv"):
    with path.open(encoding="utf-8", newline="") as file:
        described[path.stem] = {"metadata": {"column_names": next(csv.reader(file, delimiter="\t"))}}
Path("galaxy.json").write_text(json.dumps(described))

summary = json.loads(Path("results/summary.json").read_text(encoding="utf-8"))
if "verdict" in summary:
    print(summary["verdict"])
