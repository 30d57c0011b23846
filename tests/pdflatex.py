"""Setting tables with pdflatex."""

import re
import shutil
import subprocess

import pytest

needs_latex = pytest.mark.skipif(
    not shutil.which("pdflatex")
    or subprocess.run(["kpsewhich", "booktabs.sty"], capture_output=True).returncode,
    reason="needs pdflatex and booktabs",
)


def widths(folder, files):
    """In points, from one run of pdflatex that also sets each table on a page."""
    boxes = "".join(
        rf"\sbox0{{\input{{{file}}}}}\typeout{{WIDTH \the\wd0}}\noindent\usebox0\newpage" + "\n"
        for file in files
    )
    (folder / "all.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\textwidth=470pt\oddsidemargin=0pt"
        rf"\begin{{document}}{boxes}\end{{document}}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    assert "Missing character" not in (folder / "all.log").read_text(errors="replace")
    found = map(float, re.findall(r"WIDTH ([\d.]+)pt", done.stdout))
    return dict(zip(files, found, strict=True))
