"""How a numerical step fails. On extreme values any may, and that costs only the candidate that it was for."""

from numpy.linalg import LinAlgError

NUMERICAL_FAILURES = (LinAlgError, ArithmeticError)
