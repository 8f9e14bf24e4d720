"""Times every feature, and prints the tables of docs/figures.md. Nothing else should run meanwhile."""

import argparse
import importlib

PARTS = ("interfaces", "repl", "limits", "cores", "inner_loops")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"of {', '.join(PARTS)}")
    parser.add_argument("--seed", type=int, default=0, help="for other inputs of the same kinds")
    arguments = parser.parse_args()
    for part in arguments.parts:
        print(f"\n## {part}\n")
        importlib.import_module(part).report(arguments.seed)
