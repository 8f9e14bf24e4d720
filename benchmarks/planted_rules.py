"""Random hidden rules: the examples needed with suggested and random inputs, and how often a sure answer is right."""

import argparse
import itertools
import random

import numpy as np

import induct

FAMILIES = {
    "arithmetic": (["x", "y", "1", "2", "3"], ["+", "-", "*"], list(itertools.product(range(10), repeat=2))),
    "boolean": (
        ["p", "q", "r", "s"],
        ["&", "|", "^", "& ~"],
        list(itertools.product((False, True), repeat=4)),
    ),
}


def random_rule(chance, leaves, signs, operations):
    if not operations:
        return chance.choice(leaves)
    left = chance.randrange(operations)
    one, other = (random_rule(chance, leaves, signs, count) for count in (left, operations - 1 - left))
    return f"({one} {chance.choice(signs)} {other})"


def examples_needed(grammar, rule, points, chance, suggests, sure):
    """Until it gives every point its right output with 90% weight. `sure` collects whether such answers are right."""
    space = induct.VersionSpace([], grammar, inputs=rule.inputs, threads=1)
    left = chance.sample(points, len(points))
    for count in range(1, len(points) + 1):
        suggestion = suggests and space.suggest(left)
        left.remove(point := suggestion.input if suggestion else left[0])
        space.add(point, rule(*point))
        answers = [(space.predict(*other).value, rule(*other)) for other in left[-20:]]
        sure += [answer == right for answer, right in answers if answer is not None]
        if all(answer == right for answer, right in answers):
            return count
    return len(points)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", type=int, default=200, help="in each family")
    rules = parser.parse_args().rules
    for grammar, (leaves, signs, points) in FAMILIES.items():
        chance, counts, sure = random.Random(0), [], []
        like = next(iter(induct.VersionSpace([], grammar, inputs=list(filter(str.isalpha, leaves)))))
        for seed in range(rules):
            rule = like.parse(random_rule(chance, leaves, signs, chance.randint(1, 4)))
            counts.append(
                [
                    examples_needed(grammar, rule, points, random.Random(seed), way, sure)
                    for way in (True, False)
                ]
            )
        suggested, at_random = np.array(counts).T
        error = np.std(suggested - at_random, ddof=1) / np.sqrt(rules)
        print(
            f"{grammar}: {suggested.mean():.2f} examples suggested, {at_random.mean():.2f} at random (± {error:.2f});",
            f"{np.mean(sure):.1%} of {len(sure):,} answers with 90% weight are right",
            flush=True,
        )
