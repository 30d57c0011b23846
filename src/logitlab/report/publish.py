"""Copy a run's answers, rounded, and some figures to a folder that is committed."""

import csv
import shutil
import sys
from pathlib import Path

from logitlab.catalogue.tables import answer_keys


def publish(run: Path, destination: Path, *figures: Path) -> None:
    for part in ("tables", "figures"):
        shutil.rmtree(destination / part, ignore_errors=True)
        (destination / part).mkdir(parents=True)
    for figure in figures:
        shutil.copyfile(figure, destination / "figures" / figure.name)
    for name in ("provenance.json", *(f"tables/{table}.md" for table in answer_keys())):
        shutil.copyfile(run / name, destination / name)
    for table, key in answer_keys().items():
        with (run / f"tables/{table}.csv").open(encoding="utf-8-sig", newline="") as file:
            columns, *rows = csv.reader(file)
        is_key = [column in key for column in columns]
        with (destination / f"tables/{table}.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(columns)
            writer.writerows(map(_rounded, row, is_key, strict=True) for row in rows)


def _rounded(cell: str, is_key: bool) -> str:
    """Seven digits: enough for `logitlab compare`, and too few to show a machine's last bits."""
    try:
        return cell if is_key or "." not in cell else f"{float(cell):.7g}"
    except ValueError:
        return cell


if __name__ == "__main__":
    publish(*map(Path, sys.argv[1:]))
