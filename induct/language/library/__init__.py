"""The built-in operators, by the names that grammars use for them."""

from induct.language.library import arithmetic, digits, logic
from induct.language.operators import Operator

BUILT_IN: dict[str, Operator] = {
    operator.name: operator for module in (arithmetic, digits, logic) for operator in module.OPERATORS
}
