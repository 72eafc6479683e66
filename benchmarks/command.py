"""The whole command, from CSV to a file of rules, against a pandas and PyFIM script; and the first runs."""

import sys
from pathlib import Path

from benchmarks import workloads
from benchmarks.timing import header, row, time_command

PATTERNMINE = Path(sys.executable).with_name("patternmine")


def run(options):
    header(
        "Rows", "Rules", "Script, s", "Script, MB", "--all, s", "--all, MB", "Time ratio", "Memory share", "Screened, s"
    )
    ours_file, theirs_file = options.scratch / "ours.csv", options.scratch / "theirs.csv"
    for rows in (20_000, 1_000_000):
        path = workloads.categories_csv(options, rows)
        theirs = time_command(sys.executable, Path(__file__).with_name("pandas_pyfim.py"), path, theirs_file)
        command = [PATTERNMINE, "rules", path, "--min-sup", "0.05", "--min-conf", "0.6", "-o", ours_file]
        screened = time_command(*command)
        ours = time_command(*command, "--all", "--max-consequent", "1")
        (lines,) = {len(file.read_text().splitlines()) for file in (ours_file, theirs_file)}
        ratios = f"{theirs.seconds / ours.seconds:.2f}x", f"{ours.megabytes / theirs.megabytes:.0%}"
        row(rows, lines - 1, theirs, round(theirs.megabytes), ours, round(ours.megabytes), *ratios, screened)
    print()
    header("With an empty kernel cache", "Seconds")
    chess = options.data / "baskets/chess.dat.gz"
    for number, arguments in enumerate((["rules", "--min-sup", "0.05"], ["itemsets", chess, "--min-sup", "0.5"])):
        first = time_command(
            PATTERNMINE, *arguments, repeats=1, NUMBA_CACHE_DIR=str(options.scratch / f"cache{number}")
        )
        row(" ".join(getattr(word, "name", word) for word in arguments), first)
