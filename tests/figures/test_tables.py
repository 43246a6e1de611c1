import csv
import io

import numpy as np

from askac_core.figures.tables import csv_text, latex_text, with_interval

NAMES = ["$x_1$", "<b>", "=1+1", "50%", "Çavuş", 'a,"b"', "[1]", "-0.5"]


def test_csv_keeps_names_and_no_formula_runs():
    _, *rows = csv.reader(io.StringIO(csv_text({"name": np.array(NAMES)})))
    assert [name for (name,) in rows] == [*NAMES[:2], "'=1+1", *NAMES[3:]]


def test_csv_numbers_read_back_exactly():
    columns = {"a": np.array([1 / 3, np.nan]), "b": np.float32([0.1, -2]), "c": [True, False]}
    assert csv_text(columns) == "a,b,c\n0.3333333333333333,0.1,1\n,-2.0,0\n"


def test_latex_keeps_names():
    lines = latex_text({"ρ & co": NAMES, "n": range(8)}, caption="95% #1").splitlines()
    assert r"\caption{95\% \#1}" in lines
    assert r"\begin{tabular}{lr}" in lines
    assert [line.removesuffix(r" \\") for line in lines if line.endswith(r"\\")][:8] == [
        r"$\rho$ \& co & n",
        r"\$x\_1\$ & 0",
        r"\textless{}b\textgreater{} & 1",
        "=1+1 & 2",
        r"50\% & 3",
        "Çavuş & 4",
        'a,"b" & 5',
        "{}[1] & 6",
    ]


def test_one_seed_has_no_interval():
    assert with_interval(41.23, 40.8, 41.9) == "41.2 [40.8, 41.9]"
    assert with_interval(41.23, np.nan, np.nan) == "41.2"
