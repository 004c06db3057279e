"""The labels of a logarithmic axis."""

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def power_text(value: float) -> str:
    """A power of ten, or a multiple of one, without mathtext, whose parser is slow to start."""
    digits, power = f"{value:e}".split("e")
    if -2 <= int(power) <= 2:
        return f"{value:g}"
    factor = "" if float(digits) == 1 else f"{float(digits):g}\N{MULTIPLICATION SIGN}"
    return f"{factor}10{str(int(power)).translate(SUPERSCRIPTS)}"
