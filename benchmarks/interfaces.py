"""Each feature through each interface, on a small and a large input, beside a peer where there is one."""

import importlib.util
import json
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import peers
import workloads
from sklearn.linear_model import Lasso, LinearRegression
from sklearn.tree import DecisionTreeClassifier

import induct
from induct.repl.commands import respond
from induct.repl.session import Session
from induct.sklearn import InductClassifier, InductRegressor


def seconds(call, *arguments, **options):
    start = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - start


def command(*arguments):
    subprocess.run([sys.executable, "-m", "induct", *map(str, arguments)], check=True, capture_output=True)


def written(folder, name, task):
    """The task as a file."""
    if isinstance(task, str):
        path, text = folder / f"{name}.{'sl' if 'synth-fun' in task else 'txt'}", task
    elif isinstance(task, list):
        records = [{"inputs": list(x) if type(x) is tuple else [x], "output": y} for x, y in task]
        path, text = folder / f"{name}.json", json.dumps(records)
    else:
        rows = (
            ",".join([*map(repr, row), str(y)])
            for row, y in zip(task[0].tolist(), task[1].tolist(), strict=True)
        )
        header = ",".join([*(f"x{i + 1}" for i in range(task[0].shape[1])), "y"])
        path, text = folder / f"{name}.csv", "\n".join([header, *rows])
    path.write_text(text, "utf-8")
    return path


def searches(seed):
    """A name, the task, the options, and a peer's name and call."""
    for count in (5, 500):
        yield f"puzzle, {count} examples", workloads.puzzle(seed, count), {}, None
        yield f"sequence, {2 * count} terms", workloads.sequence(seed, 2 * count), {}, None
        yield f"strings, {count} examples", workloads.texts(seed, count), {}, None
        yield f"lists, {2 * count} examples", workloads.lists(seed, 2 * count), {}, None
        yield f"words, {2 * count} examples", workloads.words(seed, 2 * count), {"grammar": "bits"}, None
        yield (
            f"SyGuS, {2 * count} examples",
            workloads.sygus(seed, 2 * count),
            {},
            ("cvc5", lambda path, _: peers.cvc5(path, 10)),
        )
    operon = importlib.util.find_spec("pyoperon") and (
        "Operon, given",
        lambda _, task: peers.operon(*task, 10, 2),
    )
    tree = ("a tree of depth 3", lambda _, task: DecisionTreeClassifier(max_depth=3).fit(*task))
    for rows, columns in ((200, 3), (100_000, 20)):
        yield (
            f"clean law, {rows:,} x {columns}",
            workloads.law(seed, rows, columns),
            {},
            operon if rows < 1000 else None,
        )
        yield f"noisy law, {rows:,} x {columns}", workloads.law(seed, rows, columns, 0.05), {}, None
        yield f"classes, {rows:,} x {columns}", workloads.classes(seed, rows, columns), {"target": "y"}, tree


def report(seed=0):
    print("| Search | Verdict | API | Estimator | REPL | Command | Peer |\n|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        str(induct.solve("1*2=3, 2*2=4, 5*7=12")), str(induct.fit(*workloads.law(1, 20)))
        for label, task, options, peer in searches(seed):
            path, is_table = written(folder, "task", task), isinstance(task, tuple)
            search = induct.fit if is_table else induct.search if isinstance(task, list) else induct.solve
            start = time.perf_counter()
            result = search(*task) if is_table else search(task, **options)
            times = [time.perf_counter() - start]
            times.append(
                is_table and seconds((InductClassifier if options else InductRegressor)().fit, *task)
            )
            times.append(seconds(respond, Session({} if is_table else options), f"load {path}"))
            flags = [f"--{name}={value}" for name, value in options.items()]
            times.append(seconds(command, "fit" if is_table else "solve", path, *flags))
            beside = f"{peer[0]} {seconds(peer[1], path, task):.3f}" if peer else ""
            print(
                "|",
                " | ".join([label, result.verdict, *(f"{t:.2f}" if t else "" for t in times), beside]),
                "|",
                flush=True,
            )

        print("\n| Other work | Small | Large |\n|---|---|---|")
        rows = [dict(other_work(folder, seed, scale)) for scale in (1, 100)]
        for label in rows[0]:
            print("|", " | ".join([label, *(f"{row[label]:.3f}" for row in rows)]), "|", flush=True)


def other_work(folder, seed, scale):
    X, y = workloads.law(seed, 2000 * scale, 10, 0.05)
    result, table, saved = (
        induct.fit(X[:200, :3], y[:200]),
        written(folder, "rows", (X, y)),
        folder / "law.json",
    )
    yield "least squares on 2,000 or 200,000 rows", seconds(induct.least_squares, X, y)
    yield "the same by scikit-learn", seconds(LinearRegression().fit, X, y)
    yield "lasso on them", seconds(induct.least_squares, X, y, lasso=len(y) / 50)
    yield "the same by scikit-learn's Lasso", seconds(Lasso(0.01).fit, X, y)
    yield "errors by degree, 3 inputs", seconds(induct.error_by_degree, X[:, :3], y, range(4))
    yield "a law on columns", seconds(result.best, *X.T[:3])
    yield "save and load", seconds(lambda: (induct.save(result, saved), induct.load(saved)))
    yield "`induct predict`", seconds(command, "predict", saved, table)
    pairs = workloads.texts(seed, 100 * scale)
    (folder / "names.csv").write_text(
        "a,b\n" + "".join(f'{a},"{b * (i < 4)}"\n' for i, (a, b) in enumerate(pairs))
    )
    yield "`induct fill` on 100 or 10,000 rows", seconds(command, "fill", folder / "names.csv")
    examples = workloads.integers(seed, 2 * scale)
    yield "a suggestion after 2 or 200 examples", seconds(lambda: induct.VersionSpace(examples).suggest())
    yield "the capacity of boxes with 2 or 3 inputs", seconds(induct.capacity, "intervals", 2 + (scale > 1))
    x = np.linspace(-1, 1, 100 * scale)
    closeness = partial(induct.maximise, lambda f: -np.abs(f(x) - 3 * np.abs(x) + 1).mean(), enough=-0.05)
    yield "a reward on 100 or 10,000 points", seconds(closeness)


if __name__ == "__main__":
    report()
