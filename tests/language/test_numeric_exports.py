"""C, Fortran, Julia, JAX and PyTorch compute what the program does. Each is run where it is installed."""

import shutil
import subprocess

import numpy as np
import pytest

import induct

ROWS = [(0.4, 1.5, "a"), (2.5, 0.25, "b*/\n"), (1.0, 3.0, "b*/\n")]
FORMULAS = [
    "2.5*exp(-0.3*(`int` - 1700000000/1000000000))/(1 + `T (°C)`²) - π*sqrt(2)*`int`^(3/2)",
    'max(`int` - 1, 0) + min(`int`, `T (°C)`)*step(`int` - 1) + 3*(kind == "b*/\\n")',
    "erf(`int`)*gamma(`T (°C)` - 1.7) + log10(`int`)*abs(tanh(`int` - 2))/asin(`int`/4) + (`int` == 1)",
    "1e-30*`int`/`T (°C)`^7*123456789012345678901 + 1/3",
]


@pytest.fixture(scope="module")
def programs():
    table = dict(zip(["int", "T (°C)", "kind"], map(list, zip(*ROWS * 2, strict=True)), strict=True))
    best = induct.fit(table, range(6), seconds=1e-9).best
    return [best.parse(text) for text in FORMULAS]


def calls(program, suffix=""):
    flagged = [(a, b, float(kind != "a"))[: 2 + ("kind" in str(program))] for a, b, kind in ROWS]
    return [f"f({', '.join(f'{value}{suffix}' for value in row)})" for row in flagged]


def output_of(folder, name, source, *command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    (folder / name).write_text(source)
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert not done.returncode, done.stderr + source
    return (
        subprocess.check_output(folder / "a.out", text=True) if (folder / "a.out").exists() else done.stdout
    )


def in_c(program, folder):
    prints = "".join(f'printf("%.17g ", {call});' for call in calls(program))
    source = f"{program.export('c')}#include <stdio.h>\nint main(void) {{ {prints} }}"
    return output_of(folder, "f.c", source, "cc", "-std=c99", "-pedantic-errors", "f.c", "-lm").split()


def in_fortran(program, folder):
    prints = "".join(f"print *, {call}\n" for call in calls(program, "d0"))
    source = f"program p\n{prints}contains\n{program.export('fortran')}end program\n"
    return output_of(folder, "f.f90", source, "gfortran", "-std=f2008", "f.f90").split()


def in_julia(program, folder):
    source = program.export("julia")
    if "SpecialFunctions" in source:
        pytest.skip("it needs a package")
    return output_of(
        folder, "f.jl", source + "".join(f"println({call})\n" for call in calls(program)), "julia", "f.jl"
    ).split()


def in_python(module):
    def values(program, _):
        library, scope = pytest.importorskip(module), {}
        if module == "jax":
            library.config.update("jax_enable_x64", True)
        exec(program.export(module), scope)
        return [eval(call, scope) for call in calls(program)]

    return values


@pytest.mark.parametrize("number", range(len(FORMULAS)))
@pytest.mark.parametrize(
    "run",
    [in_c, in_fortran, in_julia, in_python("jax"), in_python("torch")],
    ids=["c", "fortran", "julia", "jax", "torch"],
)
def test_it_agrees_with_the_program(programs, number, run, tmp_path):
    expected = [programs[number](*row) for row in ROWS]
    assert list(map(float, run(programs[number], tmp_path))) == pytest.approx(expected, rel=1e-12)


def test_the_code_for_jax_is_also_numpys(programs):
    scope = {"jnp": np}
    exec(programs[1].export("jax").replace("import jax.numpy as jnp", ""), scope)
    assert [eval(call, scope) for call in calls(programs[1])] == [programs[1](*row) for row in ROWS]


@pytest.mark.parametrize("notation", ["c", "fortran", "julia", "jax", "torch"])
def test_what_floats_cannot_compute_is_refused(notation):
    best = induct.search([(1, 1), (2, 4), (7, 49)], "puzzles").best
    assert "x" in best.export(notation)
    with pytest.raises(induct.InputError, match="the operator gcd cannot be written in"):
        best.parse("gcd(x, 3)").export(notation)
