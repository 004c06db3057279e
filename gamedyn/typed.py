"""The value of one option, as people type it at a prompt or in a field."""

import re
from typing import Any

from gamedyn.spelling import parse_value


def parse_typed(text: str) -> Any:
    """As `parse_value`, but a whole number may group its digits, as gamedyn prints it: 10,000."""
    grouped = re.fullmatch(r"\d{1,3}(,\d{3})+", text.strip())
    return parse_value(text.replace(",", "") if grouped else text)
