import csv
import io
import re
import shutil
import subprocess

import numpy as np
import pytest

from askac_core.figures.tables import Column, Table, csv_bytes, with_interval

NAMES = ["$x_1$", "<b>", "=1+1", "50%", "Çavuş", 'a,"b"', "[1]", "-0.5"]


def latex_text(columns, caption):
    worded = {name: Column(name, np.array(cells, object), str) for name, cells in columns.items()}
    return Table(worded).latex(caption)


def test_csv_keeps_names_and_no_formula_runs():
    _, *rows = csv.reader(io.StringIO(csv_bytes({"name": np.array(NAMES)}).decode("utf-8-sig")))
    assert [name for (name,) in rows] == [*NAMES[:2], "'=1+1", *NAMES[3:]]


def test_csv_numbers_read_back_exactly():
    columns = {"a": np.array([1 / 3, np.nan]), "b": np.float32([0.1, -2]), "c": [True, False]}
    assert csv_bytes(columns) == b"a,b,c\n0.3333333333333333,0.1,1\n,-2.0,0\n"


def test_latex_keeps_names():
    lines = latex_text({"ρ & co": NAMES, "n": range(8)}, caption="95% #1").splitlines()
    assert r"\caption{95\% \#1}" in lines
    assert r"\begin{tabular}{lr}" in lines
    assert [line.removesuffix(r" \\") for line in lines if line.endswith(r"\\")][:8] == [
        r"\ensuremath{\rho} \& co & n",
        r"\$x\_1\$ & 0",
        r"\ensuremath{<}b\ensuremath{>} & 1",
        "=1+1 & 2",
        r"50\% & 3",
        r"\c{C}avu\c{s} & 4",
        "a,''b'' & 5",
        "{}[1] & 6",
    ]


def test_one_seed_has_no_interval():
    assert with_interval(41.23, 40.8, 41.9) == "41.2 [40.8, 41.9]"
    assert with_interval(41.23, np.nan, np.nan) == "41.2"


def test_excel_reads_csv_rightly():
    """Excel takes a file with no byte-order mark for the system's code page."""
    for name in ("ρ = 0.5", "Привет", "plain"):
        file = csv_bytes({"run": [name]})
        text = file.decode("utf-8-sig" if file.startswith(b"\xef\xbb\xbf") else "cp1252")
        assert text.splitlines() == ["run", name]


def awkward_table():
    names = ["β = 1 | Δ′", "Привет, мир", "Łąka ð 中", *NAMES]
    names += [f"row{row}" for row in range(len(names), 70)]
    wide = {f"Measure {at}": [f"−{at}{row} [1.5, 2.5]" for row in range(70)] for at in range(1, 9)}
    return latex_text({"Name": names, **wide}, "ε → 0 in Ёлки")


def test_latex_is_ascii_and_names_its_packages():
    text = awkward_table()
    assert text.isascii()
    assert text.startswith(r"% Needs \usepackage{booktabs,longtable} and \usepackage[T2A,T1]{")


def has_latex():
    programs = all(map(shutil.which, ("pdflatex", "pdftotext")))
    return programs and subprocess.run(["kpsewhich", "t2aenc.def"], capture_output=True).stdout


@pytest.mark.skipif(not has_latex(), reason="needs pdfLaTeX with Cyrillic, and pdftotext")
def test_pdflatex_prints_every_row_and_column(tmp_path):
    table = awkward_table()
    packages = "".join(re.findall(r"\\usepackage\S+}", table.splitlines()[0]))
    document = rf"\documentclass{{article}}{packages}\begin{{document}}{table}\end{{document}}"
    (tmp_path / "t.tex").write_text(document)
    log = subprocess.check_output(["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path)
    printed = subprocess.check_output(["pdftotext", "-layout", "t.pdf", "-"], cwd=tmp_path).decode()
    assert b"Overfull" not in log
    assert all(word in printed for word in ("β", "row69", "−169", "−869"))
