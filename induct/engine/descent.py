"""Meets the bank from the target's side.

An operator's inverse turns a goal and one known operand into a goal for the other operand, which one
look-up in the bank settles. The goals that leave least to explain are then taken apart in their turn.
"""

import heapq
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from induct.engine.bank import Bank
from induct.engine.enumeration import BLOCK_CODES
from induct.engine.goals import Goal, look_up, remaining_bits
from induct.engine.selection import smallest
from induct.language.columns import WORK_PER_CALL, Columns
from induct.language.grammar import Production
from induct.language.operators import INVALID, WILD, Operator
from induct.language.terms import Term
from induct.language.types import Floats, Integers

# Given a goal and the work it may spend, yields terms that meet it, or what is left of it as new goals.
Solver = Callable[[Goal, float], Iterator[Term | Goal]]

_BITS_PER_SIZE = 3.0
_WORK_PER_CODE = 6
_WORK_PER_GOAL = 20_000
_DEEPEST = 12


@dataclass(frozen=True, slots=True)
class Brood:
    """The goals that one inverse makes from a block of goals and known operands."""

    production: Production
    position: int
    goals: Sequence[Goal]
    parents: Integers
    siblings: list[Integers]
    codes: Integers
    sizes: Integers

    def goal(self, i: int) -> Goal:
        head, parent = self.production.operands[self.position], self.goals[self.parents[i]]
        siblings = tuple(int(rows[i]) for rows in self.siblings)
        return Goal(
            head,
            self.codes[:, i].copy(),
            int(self.sizes[i]),
            parent,
            self.production,
            self.position,
            siblings,
        )

    def only(self, kept: Integers) -> "Brood":
        siblings = [rows[kept] for rows in self.siblings]
        parents, codes, sizes = self.parents[kept], self.codes[:, kept], self.sizes[kept]
        return Brood(self.production, self.position, self.goals, parents, siblings, codes, sizes)


class Descent:
    def __init__(self, bank: Bank, columns: Columns, solvers: Sequence[Solver] = ()) -> None:
        self.bank, self.columns, self.budget, self.solvers = bank, columns, bank.budget, solvers
        self._work_per_pair: dict[Operator, float] = {}
        self._moves = {
            head: [
                (production, position, inverse)
                for production in bank.space.productions_of(head)
                for position, inverse in production.operator.inverses.items()
                if not (position and production.operator.commutes and len(set(production.operands)) == 1)
            ]
            for head in bank.shelves
        }

    def solve(self, root: Goal, work: float, largest: Callable[[], int], twins: int = 1) -> Iterator[Term]:
        """Programs that meet the goal and are no larger than `largest()`, for about that much work.

        Of the rows that meet a goal and differ only on probes, up to `twins` are tried.
        """
        yield from self._direct(root, largest() - root.size, 16 * twins if twins > 1 else 1)
        beam, seen = [root], {(root.head, root.codes.tobytes())}
        width = int(min(work / 40 / _WORK_PER_GOAL, 2000)) + 2
        stop = self.columns.work + work
        for depth in range(_DEEPEST):
            allowance = max(stop - self.columns.work, 0.3 * work * (depth == 1)) * (
                0.4 if depth == 0 else 0.3
            )
            if not beam or allowance < 2 * _WORK_PER_GOAL:
                return
            leftovers: list[Goal] = []
            yield from self._ask_solvers(beam, allowance / 2, largest, leftovers)
            hits: list[tuple[int, int, Goal, int]] = []
            promising: list[tuple[Floats, Brood]] = []
            threshold, limit = np.inf, largest()
            for brood in self._broods(beam, allowance, limit):
                hits += self._hits(brood, limit, len(hits), 6 * twins)
                scores = self._scores(brood)
                kept = np.flatnonzero(scores < threshold)
                if len(kept) > 3 * width:
                    kept = kept[np.argpartition(scores[kept], 3 * width)[: 3 * width]]
                    threshold = scores[kept].max()
                promising.append((scores[kept], brood.only(kept)))
            for size, _, goal, row in heapq.nsmallest(12 * twins, hits):
                if size <= largest():
                    yield from self._completions(goal, row, largest(), twins)
            beam = _best_unseen(promising, width, seen)
            if leftovers := [g for g in sorted(leftovers, key=self._score) if _is_new(g.head, g.codes, seen)][
                :width
            ]:
                for goal in leftovers:
                    yield from self._direct(goal, largest() - goal.size, twins)
                beam = sorted(beam + leftovers, key=self._score)
            self.columns.work += _WORK_PER_GOAL * len(beam) // 2

    def smallest(self, goal: Goal, work: float, largest: int) -> Term | None:
        found: list[Term] = []
        for term in self.solve(goal, work, lambda: min([largest, *(term.size - 1 for term in found)])):
            found.append(term)
        return min(found, key=lambda term: term.size, default=None)

    def _direct(self, goal: Goal, largest: int, most: int) -> Iterator[Term]:
        shelf, columns = self.bank.shelves[goal.head], goal.columns
        for row in shelf.matching(goal.codes[columns], columns, shelf.up_to(largest))[:most].tolist():
            yield goal.fill(self.bank.term(goal.head, row), self.bank)

    def _completions(self, goal: Goal, row: int, largest: int, twins: int) -> Iterator[Term]:
        if twins > 1 and len(goal.columns):
            # Twins much larger than the first have no weight, and finding them would take a long scan.
            nearby = int(self.bank.shelves[goal.head].sizes(np.array(row))) + 2
            yield from self._direct(goal, min(largest - goal.size, nearby), twins)
        else:
            yield goal.fill(self.bank.term(goal.head, row), self.bank)

    def _ask_solvers(
        self, beam: list[Goal], work: float, largest: Callable[[], int], leftovers: list[Goal]
    ) -> Iterator[Term]:
        stop = self.columns.work + work
        for rank, goal in enumerate(beam if self.solvers else ()):
            if self.columns.work > stop:
                return
            self.budget.check()
            for solver in self.solvers:
                for term in solver(goal, work if len(beam) == 1 else work / (rank + 3)):
                    if isinstance(term, Goal):
                        leftovers += [term] * (term.size < largest())
                    elif goal.size + term.size <= largest():
                        yield goal.fill(term, self.bank)

    def _broods(self, beam: list[Goal], work: float, largest: int) -> Iterator[Brood]:
        """Tiers of goals, each eight times as many as the last, share the work equally."""
        starts = [start for start in (0, 2, 16, 128, 1024) if start < len(beam)]
        for start, end in itertools.pairwise([*starts, len(beam)]):
            for head, moves in self._moves.items():
                if goals := [goal for goal in beam[start:end] if goal.head == head]:
                    for move in moves:
                        yield from self._invert(
                            goals, *move, work / len(starts) / len(moves) / (end - start), largest
                        )

    def _invert(
        self,
        goals: list[Goal],
        production: Production,
        position: int,
        inverse: Operator,
        work: float,
        largest: int,
    ) -> Iterator[Brood]:
        """`work` is for each goal."""
        shelves = [self.bank.shelves[name] for i, name in enumerate(production.operands) if i != position]
        targets, height = np.array([goal.codes for goal in goals]).T, self.bank.examples
        around = np.array([goal.size for goal in goals]) + production.operator.cost
        room = largest - int(around.min()) - 1
        guess = height * _WORK_PER_CODE if inverse.kernel or inverse.ratios else WORK_PER_CALL / 2
        per_pair = self._work_per_pair.get(inverse, guess)
        reach = max(8, int((work / per_pair) ** (1 / max(1, len(shelves)))))
        counts = [min(shelf.up_to(room - len(shelves) + 1), reach) for shelf in shelves]
        combinations = int(np.prod(counts))
        step = max(1, BLOCK_CODES // height // len(goals))
        for first in range(0, combinations if room >= 0 else 0, step):
            self.budget.check()
            chosen = np.arange(first, min(first + step, combinations))
            rows = np.unravel_index(chosen, counts) if counts else ()
            if len(shelves) == 1:
                known = [np.ascontiguousarray(shelves[0].rows[first : first + len(chosen), :height].T)]
            else:
                known = [shelf.rows[r, :height].T for shelf, r in zip(shelves, rows, strict=True)]
            self.budget.candidates += len(goals) * len(chosen)
            before = self.columns.work
            codes, parents, picks = self._narrow(inverse, targets, known)
            if len(goals) * len(chosen) > 400:
                self._work_per_pair[inverse] = (self.columns.work - before) / len(goals) / len(chosen)
            siblings = [r[picks] for r in rows]
            sizes = around[parents] + sum(
                shelf.sizes(r)[picks] for shelf, r in zip(shelves, rows, strict=True)
            )
            if len(parents):
                yield Brood(production, position, goals, parents, siblings, codes, sizes)

    def _narrow(
        self, inverse: Operator, targets: Integers, known: list[Integers]
    ) -> tuple[Integers, Integers, Integers]:
        """The inverse on each pair of a goal and a known operand, for the pairs where it is defined."""
        height, count = len(targets), known[0].shape[1] if known else 1
        pairs = np.arange(targets.shape[1] * count)
        parents, picks = divmod(pairs, count)

        def on_all(examples: Integers | slice) -> Integers:
            operands = [targets[examples, :, None], *(codes[examples, None, :] for codes in known)]
            return self._apply(inverse, operands).reshape(-1, len(pairs))

        # Most inverses fail for most pairs, and one example usually shows it.
        if height > 2 and len(pairs) > (1000 if inverse.kernel else 20):
            telling = np.argmax((targets != WILD).sum(axis=1) + (np.abs(targets[:, 0]) > 30))
            alive = np.flatnonzero(on_all(np.array([telling]))[0] != INVALID)
            if len(alive) < len(pairs) / 2:
                for examples in (slice(-2, None), slice(None)):
                    parents, picks = parents[alive], picks[alive]
                    if not len(alive):
                        return targets[:, :0], parents, picks
                    codes = self._apply(
                        inverse, [targets[examples, parents], *(k[examples, picks] for k in known)]
                    )
                    alive = np.flatnonzero((codes != INVALID).all(axis=0))
                return codes[:, alive], parents[alive], picks[alive]
        codes = on_all(slice(None))
        if codes.min() > INVALID:
            return codes, parents, picks
        alive = np.flatnonzero((codes != INVALID).all(axis=0))
        return codes[:, alive], parents[alive], picks[alive]

    def _apply(self, inverse: Operator, operands: list[Integers]) -> Integers:
        wild = operands[0] == WILD
        if wild.any():
            stand_in = operands[0].max()  # any real code will do, and keeps the fast path open
            codes = np.where(
                wild,
                WILD,
                self.columns.apply(inverse, [np.where(wild, stand_in, operands[0]), *operands[1:]]),
            )
        else:
            codes = self.columns.apply(inverse, operands)
        self.columns.work += _WORK_PER_CODE * codes.size + 2 * _WORK_PER_GOAL
        return codes

    def _hits(self, brood: Brood, largest: int, earlier: int, most: int) -> list[tuple[int, int, Goal, int]]:
        head = brood.production.operands[brood.position]
        rows = look_up(self.bank, head, brood.codes)
        self.columns.work += 5 * _WORK_PER_GOAL + 20 * len(rows)
        met = np.flatnonzero(rows >= 0)
        if not len(met):
            return []
        sizes = brood.sizes[met] + self.bank.shelves[head].sizes(rows[met])
        order = smallest(sizes, most)
        return [
            (int(sizes[k]), earlier + n, brood.goal(met[k]), int(rows[met[k]]))
            for n, k in enumerate(order)
            if sizes[k] <= largest
        ]

    def _scores(self, brood: Brood) -> Floats:
        book = self.columns.book(brood.production.operator.takes[brood.position])
        return _BITS_PER_SIZE * brood.sizes + remaining_bits(book, brood.codes)

    def _score(self, goal: Goal) -> float:
        book = self.columns.book(self.bank.space.types[goal.head])
        return _BITS_PER_SIZE * goal.size + float(remaining_bits(book, goal.codes[:, None])[0])


def _is_new(head: str, codes: Integers, seen: set[tuple[str, bytes]]) -> bool:
    count = len(seen)
    seen.add((head, codes.tobytes()))
    return len(seen) > count


def _best_unseen(
    promising: list[tuple[Floats, Brood]], width: int, seen: set[tuple[str, bytes]]
) -> list[Goal]:
    if not promising:
        return []
    scores = np.concatenate([scores for scores, _ in promising])
    owners = [(brood, i) for scores, brood in promising for i in range(len(scores))]
    beam = []
    for place in smallest(scores, 6 * width).tolist():
        brood, i = owners[place]
        if _is_new(brood.production.operands[brood.position], brood.codes[:, i], seen):
            beam.append(brood.goal(i))
            if len(beam) == width:
                break
    return beam
