"""Figures in words, for tables and pictures alike."""


def percent(share: float | None) -> str:
    """Never 100% or 0% by rounding."""
    if share is None:
        return "-"
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.001), 0.999):.1%}"
