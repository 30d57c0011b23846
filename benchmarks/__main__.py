"""python -m benchmarks [WORD...]: time the work whose name holds one of the words, or all of it."""

import math
import statistics
import sys
import warnings
from pathlib import Path
from subprocess import CalledProcessError

from matplotlib.figure import Figure

from benchmarks.fits import against_peers
from benchmarks.frames import FRAMES
from benchmarks.others import OTHERS
from benchmarks.paths import PATHS
from benchmarks.problems import PROBLEMS

FOLDER = Path("results/benchmark")
TIMED_APART = FRAMES | PATHS | OTHERS


def measure(name):
    print(name, flush=True)
    try:
        return (
            TIMED_APART[name](name)
            if name in TIMED_APART
            else against_peers(name, PROBLEMS[name]())
        )
    except (FileNotFoundError, ModuleNotFoundError, CalledProcessError) as error:
        print(f"    left out: {error}")
        return None


def row(result):
    def short(value):
        return "" if math.isnan(value) else f"{value:.3g}"

    ratio = "" if math.isnan(result.ratio) else f"{result.ratio:.1f}x"
    ours = short(result.ours), short(result.ours_to_gap), result.verdict
    return "| " + " | ".join([result.work, *ours, result.peer, short(result.theirs), ratio]) + " |"


def table(results):
    lines = ["| Work | Ours, s | Ours to 1e-8, s | Verdict | Fastest peer | Its time, s | Ratio |"]
    lines += ["|---|--:|--:|---|---|--:|--:|", *map(row, results)]
    if dense := [r.ratio for r in results if r.work.startswith("dense") and r.ratio > 0]:
        lines += [
            "",
            f"Geometric mean over dense logistic: {statistics.geometric_mean(dense):.1f}x.",
        ]
    return "\n".join(lines) + "\n"


def plot(results):
    compared = [x for x in results if x.ratio > 0 and not x.peer.startswith("our own")][::-1]
    figure = Figure(figsize=(8, 1 + 0.28 * len(compared)), layout="constrained")
    axes = figure.subplots()
    ratios = [result.ratio for result in compared]
    bars = axes.barh(
        [result.work for result in compared], [r - 1 for r in ratios], left=1, color="#0072B2"
    )
    axes.bar_label(bars, [f"{ratio:.1f}x" for ratio in ratios], padding=3, fontsize=8)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(
        xscale="log",
        xlim=(0.4, 1.5 * max(ratios, default=1)),
        xlabel="Fastest peer's time over ours",
    )
    axes.set_xticks([1, 2, 5, 10, 20], ["1x", "2x", "5x", "10x", "20x"])
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(FOLDER / "speed.png", dpi=150)


def main(words):
    results = []
    warnings.simplefilter("ignore")
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name in [*PROBLEMS, *TIMED_APART]:
        if (not words or any(word in name for word in words)) and (result := measure(name)):
            print(row(result), flush=True)
            results.append(result)
    (FOLDER / "speed.md").write_text(table(results))
    plot(results)
    print(table(results))


main(sys.argv[1:])
