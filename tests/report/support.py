"""Made-up ratings whose count table is the grant proposals' (kappa 0.4), and a way to report."""

import json
import shlex

from tests.support import run_command

PAIRS = [("yes", "yes")] * 20 + [("yes", "no")] * 5 + [("no", "yes")] * 10 + [("no", "no")] * 15
WIDE = [["id", "Rater 1", "Rater 2"], *([n, a, b] for n, (a, b) in enumerate(PAIRS, 1))]
LONG = [
    ["item", "rater", "label"],
    *([f"p{n}", who, pair[at]] for at, who in enumerate("AB") for n, pair in enumerate(PAIRS)),
]
TABLE = [["", "yes", "no"], ["yes", 20, 5], ["no", 10, 15]]


def as_text(rows, separator=",", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows)


def saved(folder, content, name="ratings.csv"):
    content = as_text(content) if isinstance(content, list) else content
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def analyses(*arguments, exit_code=0):
    result = run_command("report", *arguments, "--json")
    assert result.exit_code == exit_code, result.stderr
    return json.loads(result.stdout)["analyses"]


def estimate(analysis, name="cohen"):
    return analysis["coefficients"][name]["estimate"]


def refusal(*arguments):
    result = run_command("report", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    return result.stderr


def command_in(proposal):
    """The arguments of the one command that a proposal prints."""
    [line] = [line for line in proposal.splitlines() if line.startswith("  kappa-xl")]
    return shlex.split(line)[1:]


def accepted(*arguments):
    """The analyses of the command that is printed where these arguments leave a doubt."""
    return analyses(*command_in(refusal(*arguments))[1:])


def main_figures(found):
    return [next(iter(analysis["coefficients"].values()))["estimate"] for analysis in found]
