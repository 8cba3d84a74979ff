"""Arithmetic circuits: tracing, forward-mode differentiation and compilation to instructions."""

import cmath
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...core.errors import TooLarge
from ...core.types import Array
from ...core.validation import as_integer

if TYPE_CHECKING:
    import sympy as sp

MAX_OPERATIONS = 100_000
MAX_EXPONENT = 1000
RECIPROCAL = -1  # as an instruction's second factor, marks a division

type Operand = Node | complex


class Program(NamedTuple):
    """Each row (r, a, b, c) of `code` sets register r to a·b + c, or to 1/a.

    The first registers hold `constants`, and the next ones the inputs.
    """

    code: Array
    constants: Array
    outputs: Array
    register_count: int

    def interpret(self, *inputs: Sequence[Any]) -> list[Any]:
        """Run the instructions in Python, on numbers, nodes or other values with + and *."""
        values = [*self.constants.tolist(), *(value for block in inputs for value in block)]
        values += [None] * (self.register_count - len(values))
        for target, a, b, c in self.code.tolist():
            values[target] = 1 / values[a] if b == RECIPROCAL else values[a] * values[b] + values[c]
        return [values[register] for register in self.outputs.tolist()]


class Node:
    """A value in a circuit. Ordinary arithmetic on nodes and numbers extends the circuit."""

    __array_ufunc__ = None  # NumPy scalars then defer to the reflected operators

    def __init__(
        self, circuit: Circuit, kind: str, operands: tuple[Node, ...], value: complex | None
    ) -> None:
        self.circuit, self.kind, self.operands, self.value = circuit, kind, operands, value
        self.index = len(circuit.nodes)

    def __add__(self, other: Operand) -> Node:
        return self.circuit.add(self, self.circuit.as_node(other))

    def __mul__(self, other: Operand) -> Node:
        return self.circuit.multiply(self, self.circuit.as_node(other))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Node:
        return self * -1

    def __sub__(self, other: Operand) -> Node:
        return self + other * -1

    def __rsub__(self, other: Operand) -> Node:
        return -self + other

    def __truediv__(self, other: Operand) -> Node:
        return self * self.circuit.invert(self.circuit.as_node(other))

    def __rtruediv__(self, other: Operand) -> Node:
        return self.circuit.invert(self) * other

    def __pow__(self, exponent: int) -> Node:
        exponent = as_integer(exponent, "An exponent", -MAX_EXPONENT, MAX_EXPONENT)
        if exponent < 0:
            return 1 / self**-exponent
        if exponent == 0:
            return self.circuit.as_node(1)
        half = self ** (exponent // 2)
        return half * half * (self if exponent % 2 else 1)


class Circuit:
    """Nodes in order of creation, with common subexpressions stored once."""

    def __init__(self) -> None:
        self.nodes: dict[tuple[str | complex | None, ...], Node] = {}
        self.inputs: list[Node] = []

    def _intern_node(self, kind: str, *operands: Node, value: complex | None = None) -> Node:
        key = kind, value, *sorted(operand.index for operand in operands)
        if key not in self.nodes:
            if len(self.nodes) >= MAX_OPERATIONS:
                raise TooLarge(
                    f"The system and its Jacobian take more than {MAX_OPERATIONS:,} operations."
                )
            self.nodes[key] = Node(self, kind, operands, value)
        return self.nodes[key]

    def add_inputs(self, count: int) -> list[Node]:
        """Append `count` input nodes and return them."""
        inputs = [self._intern_node(f"input {len(self.inputs) + i}") for i in range(count)]
        self.inputs += inputs
        return inputs

    def as_node(self, value: Operand) -> Node:
        """Return `value` if it is a node, and otherwise the constant node for it."""
        if isinstance(value, Node):
            return value
        if not cmath.isfinite(number := complex(value)):
            raise ValueError(f"The constants in a formula must be finite doubles, got {number}.")
        return self._intern_node("number", value=number)

    def add(self, a: Node, b: Node) -> Node:
        """Return the node for a + b, with constants folded."""
        if a.value is not None and b.value is not None:
            return self.as_node(a.value + b.value)
        return b if a.value == 0 else a if b.value == 0 else self._intern_node("+", a, b)

    def multiply(self, a: Node, b: Node) -> Node:
        """Return the node for a·b, with constants folded."""
        if a.value is not None and b.value is not None:
            return self.as_node(a.value * b.value)
        if a.value == 0 or b.value == 1:
            return a
        return b if b.value == 0 or a.value == 1 else self._intern_node("*", a, b)

    def invert(self, a: Node) -> Node:
        """Return the node for 1/a, with constants folded."""
        if a.value == 0:
            raise ValueError("A formula divides by zero.")
        return self._intern_node("1/", a) if a.value is None else self.as_node(1 / a.value)

    def _list_dependencies(self, outputs: Sequence[Node]) -> list[Node]:
        """Return the nodes that `outputs` depend on, in topological order."""
        visited, stack = set(outputs), list(outputs)
        while stack:
            unvisited = set(stack.pop().operands) - visited
            visited |= unvisited
            stack += unvisited
        return sorted(visited, key=lambda node: node.index)

    def differentiate(
        self, outputs: Sequence[Node], velocity: Mapping[Node, Operand]
    ) -> list[Node]:
        """Return the directional derivatives of `outputs` along `velocity`, a map from inputs."""
        zero, derivatives = (
            self.as_node(0),
            {node: self.as_node(value) for node, value in velocity.items()},
        )
        for node in self._list_dependencies(outputs):
            if not any(operand in derivatives for operand in node.operands):
                continue
            a, b = node.operands[0], node.operands[-1]
            da, db = derivatives.get(a, zero), derivatives.get(b, zero)
            if node.kind == "1/":
                derivatives[node] = -(node * node) * da
            else:
                derivatives[node] = da + db if node.kind == "+" else da * b + a * db
        return [derivatives.get(node, zero) for node in outputs]

    def _select_instructions(self, outputs: Sequence[Node]) -> dict[Node, tuple[Node, ...]]:
        """Return each operation's operands, fusing a product into the sum that is its only use."""
        zero, one, dependencies = self.as_node(0), self.as_node(1), self._list_dependencies(outputs)
        use_counts = Counter(
            [*outputs, *(operand for node in dependencies for operand in node.operands)]
        )
        instructions: dict[Node, tuple[Node, ...]] = {}
        for node in dependencies:
            if node.kind == "+":
                a, b = sorted(
                    node.operands,
                    key=lambda operand: operand.kind != "*" or use_counts[operand] > 1,
                )
                is_fused = a.kind == "*" and use_counts[a] == 1
                instructions[node] = (*instructions.pop(a)[:2], b) if is_fused else (a, one, b)
            elif node.operands:
                instructions[node] = (*node.operands, zero) if node.kind == "*" else node.operands
        return instructions

    def compile_program(
        self, outputs: Sequence[Node], inputs: Sequence[Node] | None = None
    ) -> Program:
        """Compile `outputs` as functions of `inputs`, by default all of the circuit's.

        Registers are reused after the last use of their value, so that they stay in the cache.
        """
        inputs = self.inputs if inputs is None else inputs
        instructions = self._select_instructions(outputs)
        use_counts = Counter(
            [*outputs, *(operand for operands in instructions.values() for operand in operands)]
        )
        constants = [node for node in use_counts if node.value is not None]
        register = {node: index for index, node in enumerate([*constants, *inputs])}
        register_count, free_registers, code = len(register), list[int](), []
        for node, operands in instructions.items():
            register[node] = free_registers.pop() if free_registers else register_count
            register_count = max(register_count, register[node] + 1)
            sources = [register[operand] for operand in operands]
            code.append([register[node], *sources, RECIPROCAL, RECIPROCAL][:4])
            for operand in operands:
                use_counts[operand] -= 1
                if not use_counts[operand] and operand in instructions:
                    free_registers.append(register[operand])
        return Program(
            np.array(code, np.int64).reshape(-1, 4),
            np.array([node.value for node in constants], complex),
            np.array([register[node] for node in outputs], np.int64),
            register_count,
        )


def evaluate_expression(expression: sp.Expr, values: Mapping[str, Any]) -> Any:
    """Evaluate a rational `expression` at `values`, which maps names to nodes or numbers."""
    if expression.is_Symbol:
        return values[expression.name]
    if expression.is_number:
        return complex(expression)
    if expression.is_Pow and expression.exp.is_Integer:
        return evaluate_expression(expression.base, values) ** int(expression.exp)
    if not (expression.is_Add or expression.is_Mul):
        raise ValueError(f"{expression} is not a polynomial or a quotient of polynomials.")
    result, *others = (evaluate_expression(argument, values) for argument in expression.args)
    for other in others:
        result = result + other if expression.is_Add else result * other
    return result
