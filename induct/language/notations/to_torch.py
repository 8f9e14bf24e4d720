"""Writes a formula as a function for PyTorch, which can differentiate it."""

from induct.language.notations.tensors import tensor_function
from induct.language.program import Program

# PyTorch has only the logarithm of its size.
_GAMMA = "(lambda z: torch.lgamma(z).exp() * torch.where(z < 0, torch.sin(torch.pi * z).sign(), 1))"


def export(program: Program) -> str:
    as_floats = "torch.as_tensor({}, dtype=torch.float64)"
    return "import torch\n\n\n" + tensor_function(
        program, "PyTorch", "torch", as_floats, {"erf": "torch.erf", "gamma": _GAMMA}
    )
