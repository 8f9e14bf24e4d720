import itertools
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_iris

import induct
from induct.classes.boundaries import Boxed
from induct.language.terms import Variable, value_or_none
from induct.sklearn import InductClassifier


def cars(count=300, flipped=0.0, seed=0):
    chance = np.random.default_rng(seed)
    table = pd.DataFrame({"price": chance.integers(5, 60, count), "power": chance.integers(50, 300, count)})
    inside = table.price.between(18, 38) & table.power.between(100, 200)
    return table.assign(family=np.where(inside ^ (chance.random(count) < flipped), "yes", "no"))


def test_a_box_is_found_between_s_and_g():
    result = induct.fit(cars(), target="family")
    assert (result.verdict, result.best.size, result.classified.accuracy) == ("exact", 12, 1)
    boxes = result.classified.boundaries
    assert (boxes.label, boxes(28, 150), boxes(55, 280)) == ("yes", "yes", "no")
    grid = np.meshgrid(np.arange(0, 70, 0.5), np.arange(40, 310))
    verdicts, predicted = boxes(*grid), result.best(*grid)
    assert set(predicted[verdicts == "yes"]) == {"yes"}
    assert set(predicted[verdicts == "no"]) == {"no"}
    assert (verdicts == "doubt").any()


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=2, max_size=9, unique=True))
def test_the_general_boxes_are_those_of_a_naive_search(points):
    boxed = Boxed([Variable("x", 0), Variable("y", 1)], np.array(points, float), np.arange(len(points)) < 1)
    grid = list(itertools.product(np.arange(-0.5, 6, 0.5), repeat=2))
    consistent = set()
    for a, b, c, d in itertools.product(*[range(-1, 7)] * 4):
        if [a < x < b and c < y < d for x, y in points] == [True] + [False] * (len(points) - 1):
            consistent.add((a, b, c, d))
    steps = np.diag([-1, 1, -1, 1])
    widest = [box for box in consistent if not any(tuple(box + step) in consistent for step in steps)]
    expected = {tuple(a < x < b and c < y < d for x, y in grid) for a, b, c, d in widest}
    general, is_all = boxed.general()
    assert is_all
    assert sorted(tuple(bool(value_or_none(term, point)) for point in grid) for term in general) == sorted(
        expected
    )


def test_noisy_labels_give_the_short_rule_and_its_errors():
    noisy, clean = cars(600, 0.05), cars(600)
    result = induct.fit(noisy, target="family")
    assert (result.verdict, result.best.size, result.classified.boundaries) == ("approximate", 12, None)
    flipped = set(np.flatnonzero(noisy.family != clean.family) + 1)
    assert len(flipped ^ set(result.classified.mistakes)) <= 3


@pytest.mark.parametrize("rows", [30, 300])
def test_random_labels_have_no_rule(rows):
    chance = np.random.default_rng(rows)
    result = induct.classify(chance.normal(size=(rows, 3)), chance.integers(0, 2, rows))
    assert (result.verdict, result.best.size) == ("none", 1)


def test_a_chessboard_needs_two_boxes():
    X = np.random.default_rng(0).uniform(0, 10, (300, 2))
    assert induct.classify(X, (X[:, 0] > 4) ^ (X[:, 1] > 6), loss="zero_one").classified.accuracy > 0.98


@pytest.mark.parametrize("loss", [None, "0-1", "cross-entropy"])
def test_several_classes_in_every_notation(loss):
    iris = load_iris(as_frame=True)
    result = induct.classify(iris.data, iris.target_names[iris.target], loss=loss)
    best, X = result.best, iris.data.to_numpy()
    predicted = best(*X.T)
    assert str(best).startswith("argmax") == (loss == "cross-entropy")
    assert np.mean(predicted == iris.target_names[iris.target]) == result.classified.accuracy > 0.94
    assert predicted.dtype.kind == "U"
    scope = {}
    exec(best.python(), scope)
    assert (
        [scope["f"](*row) for row in X]
        == [best(*row) for row in X]
        == list(best.parse(str(best))(*X.T))
        == list(predicted)
    )
    chances = result.probabilities(*X.T)
    assert chances.sum(axis=1) == pytest.approx(1)
    assert list(iris.target_names[chances.argmax(axis=1)]) == list(predicted)
    assert best.latex()


def test_a_missing_input_gives_no_class():
    best = induct.fit(cars(), target="family").best
    assert pd.isna(best(np.array([np.nan, 20]), np.array([150, 150]))).tolist() == [True, False]
    with pytest.raises(ValueError, match="undefined"):
        best(np.nan, 150)


def test_categories_are_inputs_too():
    table = cars(200).assign(colour=np.random.default_rng(1).choice(["red", "blue", "None"], 200))
    result = induct.fit(table.assign(family=(table.colour == "red") & (table.price < 40)), target="family")
    assert result.verdict == "exact"
    assert (result.best(20, 0, "red"), result.best(20, 0, "green"), result.best(50, 0, "red")) == (
        True,
        False,
        False,
    )


def test_a_loss_of_ones_own_shifts_the_boundary():
    chance = np.random.default_rng(0)
    x = chance.normal(size=800)
    y = np.where(x + chance.normal(0, 0.6, 800) > 0, "ill", "well")
    careful = induct.classify(x, y, loss=lambda said, truth: (said != truth) * (10 if truth == "ill" else 1))
    assert (careful.best(-0.3), induct.classify(x, y).best(-0.3)) == ("ill", "well")


def test_a_file_as_people_type_it_gives_the_same_rule(run, tmp_path):
    table = cars(120).assign(price=lambda t: t.price + 0.5)
    table.to_csv(tmp_path / "clean.csv", index=False)
    typed = table.assign(
        family=[[name, name, name.upper(), f" {name.title()} "][i % 4] for i, name in enumerate(table.family)]
    )
    (tmp_path / "typed.csv").write_text("Cars\n\n" + typed.to_csv(index=False, sep=";", decimal=",") + ";;\n")
    clean = json.loads(run("fit", tmp_path / "clean.csv", "--target", "Family", "--json")[1])
    assert json.loads(run("classify", tmp_path / "typed.csv", "--json")[1])["program"] == clean["program"]
    assert (clean["labels"], clean["accuracy"]) == (["no", "yes"], 1)


def test_a_table_of_texts_alone(run, tmp_path):
    rows = itertools.product(["sun", "rain", "cloud"], ["calm", "windy"], ["hot", "mild", "cool"])
    lines = [
        f"{sky},{wind},{heat},{'play' if sky != 'rain' and wind == 'calm' else 'none'}"
        for sky, wind, heat in rows
    ]
    (tmp_path / "days.csv").write_text("\n".join(["sky,wind,heat,plan", *lines * 2]))
    assert "100.0% of 36 rows" in run("fit", tmp_path / "days.csv", "--target", "plan")[1]


@pytest.mark.parametrize(
    ("options", "message"), [({"loss": "huber"}, "numbers"), ({"form": "a*price"}, "classes")]
)
def test_options_for_numbers_are_refused(options, message):
    with pytest.raises(induct.InputError, match=message):
        induct.fit(cars(20), target="family", **options)


def test_the_estimator_pickles_and_keeps_its_labels():
    table = cars()
    model = pickle.loads(
        pickle.dumps(InductClassifier().fit(table[["price", "power"]], (table.family == "yes") * 7.0))
    )
    assert model.predict(pd.DataFrame({"price": [28, 55], "power": [150, 150]})).tolist() == [7, 0]


def test_a_class_named_average_is_no_row_of_totals():
    result = induct.classify({"mark": [1, 5, 2, 6, 1, 5], "grade": ["poor", "average"] * 3})
    assert (result.classified.rows, result.notes) == (6, [])


def test_truth_values_in_a_file_are_inputs_when_predicting_too(run, tmp_path):
    (tmp_path / "t.csv").write_text("wet,go\n" + "TRUE,no\nfalse,yes\n" * 9)
    run("classify", tmp_path / "t.csv", "--save", tmp_path / "r.json")
    assert run("predict", tmp_path / "r.json", tmp_path / "t.csv")[1].splitlines()[1:3] == [
        "TRUE,no,no",
        "false,yes,yes",
    ]


def test_a_class_for_each_row_is_no_rule():
    points = np.random.default_rng(0).normal(size=(12, 2))
    assert induct.classify(points, [f"id{i}" for i in range(12)]).verdict == "none"


def test_a_wide_table_has_a_rule_but_no_boundaries():
    X = np.random.default_rng(0).normal(size=(40, 400))
    result = induct.classify(X, X[:, 3] > 0, loss="zero_one")
    assert ("x4" in str(result), result.classified.boundaries) == (True, None)
