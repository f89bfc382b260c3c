"""C expressions as text, with the parentheses and casts that they need."""

from dataclasses import dataclass

# Binding strengths. Shifts and bit operations get parentheses that C does not need, and readers do.
CHOICE, LOGIC, _COMPARISON, _BITS, _SUM, _PRODUCT, UNARY, PRIMARY = range(8)
_STRENGTHS = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "%": _PRODUCT}


@dataclass(slots=True)
class Expression:
    text: str
    strength: int
    type: str = ""  # in C; empty if only the callee knows
    uncast: "Expression | None" = None  # the operand, if this is a cast

    def __str__(self) -> str:
        return self.text

    def at(self, strength: int) -> str:
        return self.text if self.strength >= strength else f"({self.text})"

    def to(self, type: str) -> "Expression":
        if self.type == type:
            return self
        only_sign_differs = self.type.removeprefix("u") == type.removeprefix("u")
        if self.uncast and only_sign_differs:
            return self.uncast.to(type)
        return Expression(f"({type}){self.at(UNARY)}", UNARY, type, self)


def infix(left: Expression, operator: str, right: Expression, type: str) -> Expression:
    if operator in _STRENGTHS:
        strength = _STRENGTHS[operator]
        return Expression(
            f"{left.at(strength)} {operator} {right.at(strength + 1)}", strength, type
        )
    if operator in ("&&", "||"):
        return Expression(f"{left.at(_COMPARISON)} {operator} {right.at(_COMPARISON)}", LOGIC, type)
    if operator in ("==", "!=", "<", "<=", ">", ">="):
        return Expression(f"{left.at(_SUM)} {operator} {right.at(_SUM)}", _COMPARISON, type)
    return Expression(f"{left.at(UNARY)} {operator} {right.at(UNARY)}", _BITS, type)


def prefix(operator: str, operand: Expression) -> Expression:
    strength = PRIMARY if operand.text.startswith(operator) else UNARY
    return Expression(operator + operand.at(strength), UNARY, operand.type)
