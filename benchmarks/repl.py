"""How long a warm REPL takes to answer a whole small puzzle, and each line of one that is typed in turn."""

import statistics
import time

from induct.repl.commands import respond
from induct.repl.session import Session

PUZZLES = [
    "6*8=62, 7*1=15, 5*2=17, 3*10=43, 3*5=?",
    "2+3=10, 7+2=63, 6+5=66, 8+4=96, 9+7=?",
    "1+4=5, 2+5=12, 3+6=21, 8+11=?",
    "5#3=28, 9#1=810, 8#6=214, 7#3=?",
    "2*3=13, 4*1=17, 5*5=50, 1*6=?",
    "9@4=65, 7@2=45, 6@5=11, 8@3=?",
]


def milliseconds(session, line):
    start = time.perf_counter()
    respond(session, line)
    return 1000 * (time.perf_counter() - start)


def report(seed=0):
    respond(Session({}), "1*2=3, 2*2=5, 5*7=36, 4*4=?")
    whole = [milliseconds(Session({"seed": seed}), puzzle) for puzzle in PUZZLES]
    sessions = ((Session({"seed": seed}), puzzle) for puzzle in PUZZLES)
    lines = [milliseconds(session, line) for session, puzzle in sessions for line in puzzle.split(", ")]
    for label, times in (("a whole puzzle", whole), ("a line", lines)):
        quick = sum(taken < 100 for taken in times)
        print(f"{label}: median {statistics.median(times):.0f} ms, at most {max(times):.0f};", end=" ")
        print(f"{quick} of {len(times)} under 100")


if __name__ == "__main__":
    report()
