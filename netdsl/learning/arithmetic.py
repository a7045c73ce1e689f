"""Numbers for the sums that steps without epochs show."""


def number(value: float) -> str:
    return f"{value + 0.0:.6g}".replace("-", "−")


def operand(value: float) -> str:
    """In brackets wherever a sign or a power beside it could be misread."""
    text = number(value)
    return f"({text})" if "−" in text or "e" in text else text
