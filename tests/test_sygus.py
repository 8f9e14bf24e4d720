import pytest

import induct

HEAD = """(set-logic LIA) ; a comment
(define-fun twice ((a Int)) Int (let ((b a)) (+ a b)))
(synth-fun g ((x Int) (y Int)) Int ((S Int) (B Bool))
  ((S Int (x y 1 (twice S) (- S S) (div S 3) (ite B S S))) (B Bool ((<= S S)))))
"""


def number(n):
    return f"(- {-n})" if n < 0 else str(n)


def task(rule, head=HEAD):
    points = [(7 * i % 23 - 9, 5 * i % 17 - 6) for i in range(30)]
    lines = (f"(constraint (= (g {number(x)} {number(y)}) {number(rule(x, y))}))" for x, y in points)
    return head + "\n".join(lines) + "\n(check-synth)"


def test_the_answer_is_in_the_tasks_own_grammar():
    best = induct.solve(task(lambda x, y: 2 * (x // 3) - y)).best
    assert best.smtlib() == "(define-fun g ((x Int) (y Int)) Int (- (twice (div x 3)) y))"
    assert best.parse(str(best)) == best


def test_conditionals_are_small():
    best = induct.solve(task(lambda x, y: abs(x - y))).best
    assert (best.size, best(100, 300)) == (10, 200)


@pytest.mark.parametrize(
    "head",
    [
        "(synth-fun g ((x Int) (y Int)) Int ((Start Int ((Variable Int) (Constant Int) (+ Start Start)))))",
        "(synth-fun g ((x Int) (y Int)) Int)",
    ],
)
def test_any_constant_where_the_grammar_says_so(head):
    assert induct.solve(task(lambda x, y: x + y - 977, head)).best(1000, 0) == 23


@pytest.mark.parametrize(
    ("tail", "message"),
    [
        ("(declare-var a Int)\n(constraint (>= (g a a) a))", "line 6: .* is not an example"),
        ("(constraint (= (g 1) 2))", "line 5: .* sorts"),
        ("(constraint (= (g 1 1) 2))\n(constraint (= (g 1 1) 3))", "line 5 and line 6 contradict"),
        ("(constraint (= (g 1 1) 2)", "line 5: .* never closed"),
        ("(" * 500, "nested"),
        ("", "no constraint"),
    ],
)
def test_bad_tasks_are_named(tail, message):
    with pytest.raises(induct.InputError, match=message):
        induct.solve(HEAD + tail)


def test_strings_in_version_1_keep_its_spelling():
    best = induct.solve("""(synth-fun f ((s String)) String
        ((Start String (s "-" (str.++ Start Start) (int.to.str N))) (N Int (-1 (str.len Start)))))
        (declare-var s String)
        (constraint (= (f "ab") "ab-2")) (constraint (= (f "\\u{e9}") "\\u{e9}-1"))""").best
    assert (best("xyz"), "int.to.str" in best.smtlib()) == ("xyz-3", True)


def test_a_conditional_hidden_in_a_macro():
    points = [37 * i % 256 for i in range(100)]
    head = """(define-fun im ((c (_ BitVec 8)) (a (_ BitVec 8)) (b (_ BitVec 8))) (_ BitVec 8) (ite (= c #x01) a b))
        (synth-fun f ((x (_ BitVec 8))) (_ BitVec 8) ((S (_ BitVec 8)))
        ((S (_ BitVec 8) (x #x01 (bvnot S) (bvand S S) (bvadd S S) (im S S S)))))"""
    claims = "".join(f"(constraint (= (f #x{x:02x}) #x{(3 * x if x & 1 else ~x) % 256:02x}))" for x in points)
    best, scope = induct.solve(head + claims).best, {}
    exec(best.python(), scope)
    assert (best.size, best(201), scope["f"](201), scope["f"](2)) == (11, 91, 91, 253)
