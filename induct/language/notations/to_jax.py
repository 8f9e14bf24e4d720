"""Writes a formula as a function for JAX, which can differentiate and compile it."""

from induct.language.notations.tensors import tensor_function
from induct.language.program import Program


def export(program: Program) -> str:
    special = {name: f"jax.scipy.special.{name}" for name in ("erf", "gamma")}
    function = tensor_function(program, "JAX", "jnp", "jnp.asarray({}, float)", special)
    return "import jax\n" * ("jax." in function) + f"import jax.numpy as jnp\n\n\n{function}"
