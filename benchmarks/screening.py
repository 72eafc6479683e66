"""The screened command on raw police exports, with no flags."""

from benchmarks.command import PATTERNMINE
from benchmarks.timing import header, row, time_command

FILES = ["chicago.csv.gz", "los_angeles.csv.gz", "west_yorkshire", "st_louis"]


def run(options):
    commands = ("rules", "trends", "outliers")
    header("Input", *(f"{command}, s" for command in commands), "rules, MB")
    for name in FILES:
        timings = [
            time_command(PATTERNMINE, command, options.data / "incidents" / name, repeats=3) for command in commands
        ]
        row(name, *timings, round(timings[0].megabytes))
