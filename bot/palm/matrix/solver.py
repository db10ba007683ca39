"""Which parts of rows the constraints allow.

z3 is only ever asked yes or no, so the rows do not depend on its version. It is asked seldom: parameters that share no
constraint are solved apart, and every row that it finds is kept as a witness for later questions.
"""

from collections import defaultdict
from collections.abc import Sequence

import z3  # type: ignore[import-untyped]

from palm.domain.errors import InputError
from palm.matrix.formula import All, Formula, Not, OneOf, parameters_of
from palm.matrix.model import Cells

RESOURCE_LIMIT = 20_000_000
"""In z3's own steps, for one question."""


class Solver:
    def __init__(self, sizes: Sequence[int], formulas: Sequence[Formula]) -> None:
        self.sizes = sizes
        self.formulas = formulas
        self.touching: list[list[Formula]] = [[] for _ in sizes]
        linked: list[tuple[frozenset[int], list[Formula]]] = []
        for formula in formulas:
            members = parameters_of(formula)
            for parameter in members:
                self.touching[parameter].append(formula)
            joined = [entry for entry in linked if entry[0] & members]
            linked = [entry for entry in linked if not entry[0] & members]
            rules = [rule for _, others in joined for rule in others]
            linked.append((members.union(*(others for others, _ in joined)), [*rules, formula]))
        context = z3.Context() if formulas else None
        self._parts = [_Part(context, {key: sizes[key] for key in sorted(members)}, rules) for members, rules in linked]
        self._part_of = {parameter: part for part in self._parts for parameter in part.sizes}

    def has_rows(self) -> bool:
        return all(part.allows({}) for part in self._parts)

    def allows(self, cells: Cells) -> bool:
        """Whether some valid row holds these cells, given that there is any valid row."""
        by_part: dict[_Part, dict[int, int]] = defaultdict(dict)
        for parameter, value in cells.items():
            if part := self._part_of.get(parameter):
                by_part[part][parameter] = value
        return all(part.allows(own) for part, own in by_part.items())

    def allows_adding(self, cells: Cells, parameter: int, value: int) -> bool:
        """For `cells` that are allowed."""
        part = self._part_of.get(parameter)
        return part is None or part.allows({key: cells[key] for key in part.sizes if key in cells} | {parameter: value})

    def complete(self, cells: Cells, like: Sequence[int]) -> list[int]:
        """A valid row that holds `cells`, which are allowed, and keeps as much of `like` as it can."""
        row = dict(cells)
        for parameter, value in enumerate(like):
            if parameter not in row and self.allows_adding(row, parameter, value):
                row[parameter] = value
        for parameter, size in enumerate(self.sizes):
            if parameter not in row:
                row[parameter] = next(value for value in range(size) if self.allows_adding(row, parameter, value))
        return [row[parameter] for parameter in range(len(self.sizes))]


def conflict(sizes: Sequence[int], formulas: Sequence[Formula], cells: Cells) -> list[int]:
    """The positions of formulas that together rule out `cells`, none of which can be spared."""
    part = _Part(z3.Context(), dict(enumerate(sizes)), [])
    switches = [z3.Bool(f"rule {index}", part.context) for index in range(len(formulas))]
    for switch, formula in zip(switches, formulas, strict=True):
        part.solver.add(z3.Implies(switch, part.translate(formula)))
    fixed = [part.literals[cell] for cell in cells.items()]
    needed = list(range(len(formulas)))
    # Halves first, so that thousands of innocent constraints cost few questions.
    chunk = len(needed)
    while chunk > 0:
        for start in reversed(range(0, len(needed), chunk)):
            rest = needed[:start] + needed[start + chunk :]
            if not part.check([*fixed, *(switches[index] for index in rest)]):
                needed = rest
        chunk //= 2
    return needed


class _Part:
    def __init__(self, context: z3.Context, sizes: dict[int, int], formulas: Sequence[Formula]) -> None:
        self.context = context
        self.sizes = sizes
        self.solver = z3.SolverFor("QF_FD", ctx=context)
        self.solver.set("rlimit", RESOURCE_LIMIT)
        cells = [(parameter, value) for parameter, size in sizes.items() for value in range(size)]
        self.literals = {cell: z3.Bool(f"{cell}", context) for cell in cells}
        for parameter, size in sizes.items():
            self.solver.add(z3.PbEq([(self.literals[parameter, value], 1) for value in range(size)], 1))
        self.solver.add(*map(self.translate, formulas))
        self._formulas = formulas
        self._witnesses: list[dict[int, int]] = []
        self._holding = dict.fromkeys(cells, 0)
        self._refuted: set[frozenset[tuple[int, int]]] = set()

    def allows(self, cells: dict[int, int]) -> bool:
        witnesses = (1 << len(self._witnesses)) - 1
        for cell in cells.items():
            witnesses &= self._holding[cell]
        if witnesses:
            return True
        asked = frozenset(cells.items())
        if any(core <= asked for core in self._refuted):
            return False
        witness = self._adapted_witness(cells) or self._solved(cells)
        if witness:
            for cell in witness.items():
                self._holding[cell] |= 1 << len(self._witnesses)
            self._witnesses.append(witness)
        return witness is not None

    def _adapted_witness(self, cells: dict[int, int]) -> dict[int, int] | None:
        """Most constraints are loose, so the last row found usually stays valid with the cells written over it."""
        if not self._witnesses:
            return None
        witness = self._witnesses[-1] | cells
        row = [witness.get(parameter, 0) for parameter in range(max(witness, default=0) + 1)]
        return witness if all(formula.holds(row) for formula in self._formulas) else None

    def _solved(self, cells: dict[int, int]) -> dict[int, int] | None:
        assumed = {self.literals[cell].get_id(): cell for cell in cells.items()}
        if not self.check([self.literals[cell] for cell in assumed.values()]):
            self._refuted.add(frozenset(assumed[literal.get_id()] for literal in self.solver.unsat_core()))
            return None
        model = self.solver.model()
        free = ((cell, literal) for cell, literal in self.literals.items() if cell[0] not in cells)
        return cells | dict(cell for cell, literal in free if z3.is_true(model.eval(literal)))

    def check(self, assumptions: Sequence[z3.BoolRef]) -> bool:
        answer = self.solver.check(*assumptions)
        if answer == z3.unknown:
            raise InputError("The matrix's constraints are too hard to solve.", "Simplify them, or split the model.")
        return bool(answer == z3.sat)

    def translate(self, formula: Formula) -> z3.BoolRef:
        if isinstance(formula, OneOf):
            return z3.Or(*(self.literals[formula.parameter, value] for value in sorted(formula.values)), self.context)
        if isinstance(formula, Not):
            return z3.Not(self.translate(formula.inner))
        return (z3.And if isinstance(formula, All) else z3.Or)(*map(self.translate, formula.parts), self.context)
