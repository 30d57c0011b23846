"""`logitlab run`: Snakemake, on our Snakefile."""

import os
import sys
from itertools import takewhile
from pathlib import Path

from logitlab.config.reading import read_config
from logitlab.paths import cache_folder, snakefile

_USUAL_PLACES = ("Snakefile", "snakefile", "workflow/Snakefile", "workflow/snakefile")


def main(flags: list[str]) -> None:
    # Snakemake would open these first, and say less about what is wrong with them.
    for place, flag in enumerate(flags):
        if flag in ("--configfile", "--configfiles"):
            for name in takewhile(lambda word: not word.startswith("-"), flags[place + 1 :]):
                read_config(Path(name))
    _mention_other_snakefile(flags)
    if not cache_folder("snakemake"):  # Snakemake would not even start
        os.environ["XDG_CACHE_HOME"] = cache = str(Path(".snakemake/cache").resolve())
        os.environ.setdefault("MPLCONFIGDIR", f"{cache}/matplotlib")
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(snakefile()), *flags]
    os.execv(sys.executable, command)


def _mention_other_snakefile(flags: list[str]) -> None:
    theirs = next((path for path in map(Path, _USUAL_PLACES) if path.is_file()), None)
    is_chosen = any(flag.partition("=")[0] in ("-s", "--snakefile") for flag in flags)
    if theirs and not is_chosen and not theirs.samefile(snakefile()):
        note = (
            f"Note: this runs logitlab's own workflow, not ./{theirs}. For that, use `snakemake`."
        )
        print(note, file=sys.stderr, flush=True)
