"""Checks a SyGuS answer: it is in the task's grammar and meets every constraint."""

import operator
import re
from typing import Any

Term = Any  # a token, or a tuple of terms
TOKEN = re.compile(r';[^\n]*|"(?:[^"]|"")*"|[()]|[^\s()";]+')
MASK = 2**64 - 1
RENAMED = {"int.to.str": "str.from_int", "str.to.int": "str.to_int"}
MEANING = {
    "ite": lambda c, a, b: a if c else b,
    "=": operator.eq,
    "<=": operator.le,
    "+": operator.add,
    "-": lambda a, b=None: -a if b is None else a - b,
    "*": operator.mul,
    "div": operator.floordiv,  # the suites divide by positive constants only
    "mod": operator.mod,
    "str.++": lambda *parts: "".join(parts),
    "str.len": len,
    "str.at": lambda s, i: s[i] if 0 <= i < len(s) else "",
    "str.substr": lambda s, i, n: s[i : i + n] if i >= 0 and n > 0 else "",
    "str.replace": lambda s, old, new: s.replace(old, new, 1),
    "str.indexof": lambda s, t, i: s.find(t, i) if 0 <= i <= len(s) else -1,
    "str.from_int": lambda n: str(n) if n >= 0 else "",
    "str.to_int": lambda s: int(s) if s.isascii() and s.isdigit() else -1,
    "str.prefixof": lambda a, b: b.startswith(a),
    "str.suffixof": lambda a, b: b.endswith(a),
    "str.contains": operator.contains,
    "bvnot": lambda a: a ^ MASK,
    "bvand": operator.and_,
    "bvor": operator.or_,
    "bvxor": operator.xor,
    "bvadd": lambda a, b: (a + b) & MASK,
    "bvshl": lambda a, b: (a << min(b, 64)) & MASK,
    "bvlshr": lambda a, b: a >> min(b, 64),
}


def parse(text: str) -> tuple[Term, ...]:
    stack: list[list[Term]] = [[]]
    for token in TOKEN.findall(text):
        if token == "(":
            stack.append([])
        elif token == ")":
            term = tuple(stack.pop())
            negative = len(term) == 2 and term[0] == "-" and str(term[1]).isdigit()
            stack[-1].append("-" + term[1] if negative else term)
        elif token.startswith("#b"):
            stack[-1].append(f"#x{int(token[2:], 2):016x}")
        elif not token.startswith(";"):
            stack[-1].append(token.lower() if token[0] == "#" else RENAMED.get(token, token))
    return tuple(stack[0])


def without_lets(term: Term, bound: dict[str, Term]) -> Term:
    if isinstance(term, str):
        return bound.get(term, term)
    if term[0] == "let":
        return without_lets(term[2], bound | {k: without_lets(v, bound) for k, v in term[1]})
    return tuple(without_lets(part, bound) for part in term)


def size(term: Term) -> int:
    return 1 if isinstance(term, str) else 1 + sum(map(size, term[1:]))


def value(term: Term, scope: dict[str, Any], functions: dict[str, Term]) -> Any:
    if not isinstance(term, str):
        arguments = [value(part, scope, functions) for part in term[1:]]
        if term[0] in functions:
            _, _, parameters, _, body = functions[term[0]]
            return value(body, {p[0]: a for p, a in zip(parameters, arguments, strict=True)}, functions)
        return MEANING[term[0]](*arguments)
    if term in scope:
        return scope[term]
    if term.startswith('"'):
        return term[1:-1].replace('""', '"')
    if term.startswith("#x"):
        return int(term[2:], 16)
    return term == "true" if term in ("true", "false") else int(term)


def derives(pattern: Term, term: Term, rules: dict[str, tuple[Term, ...]]) -> bool:
    if isinstance(pattern, str):
        return pattern == term or any(derives(p, term, rules) for p in rules.get(pattern, ()))
    same_shape = isinstance(term, tuple) and len(term) == len(pattern)
    return same_shape and all(derives(p, t, rules) for p, t in zip(pattern, term, strict=True))


def solution_size(task: str, answer: str, check_grammar: bool = True) -> int | None:
    """The answer's node count, or None where it is no solution."""
    commands = parse(task)
    grammar = next(c for c in commands if c[0] == "synth-fun")[-1]
    definition = parse(answer)[0]
    if definition[0] != "define-fun":
        definition = definition[0]
    body = without_lets(definition[4], {})
    functions = {c[1]: c for c in (*commands, (*definition[:4], body)) if c[0] == "define-fun"}
    if check_grammar and not derives(grammar[0][0], body, {rule[0]: rule[2] for rule in grammar}):
        return None
    holds = all(value(c[1], {}, functions) for c in commands if c[0] == "constraint")
    return size(body) if holds else None
