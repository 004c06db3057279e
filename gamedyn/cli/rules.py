"""`gamedyn rules`."""

import inspect
import textwrap
from itertools import groupby
from shutil import get_terminal_size
from typing import TYPE_CHECKING

from gamedyn.cli.output import JsonFlag, print_json, print_table, say
from gamedyn.spelling import canonical

if TYPE_CHECKING:
    from gamedyn.rules.catalogue import Entry

SEARCHED = ("name", "family", "feedback")


def rules(name: str | None = None, /, *, json: JsonFlag = False) -> None:
    """List the learning rules, or describe one.

    Args:
        name: The rule to describe, or a word such as bandit to look for in names, families and feedback.
    """
    from gamedyn.rules.catalogue import catalogue, entry
    from gamedyn.rules.registry import find_rule, rule_names

    word = "" if name in (None, "list") else canonical(str(name))
    listed = [each for each in catalogue() if any(word in canonical(each[key]) for key in SEARCHED)]
    if word in rule_names() or not listed:
        rule = find_rule(str(name))
        return print_json(entry(rule)) if json else _describe(entry(rule), inspect.getdoc(rule) or "")
    if json:
        return print_json(listed)
    for family, members in groupby(listed, key=lambda each: each["family"]):
        say(f"\n{family}", "bold underline")
        for member in members:
            _list(member)
    return say("\n`gamedyn rules NAME` gives a rule's formula and parameters.", "dim")


def _list(rule: "Entry") -> None:
    parameters = ", ".join(parameter["name"] for parameter in rule["parameters"])
    say(f"  {rule['name']}({parameters})" if parameters else f"  {rule['name']}", "bold")
    facts = f"{rule['guarantee']}. Feedback: {rule['feedback']}. {rule['source']}."
    say(textwrap.indent(textwrap.fill(facts, max(40, get_terminal_size().columns - 7)), " " * 6))


def _describe(rule: "Entry", description: str) -> None:
    say(f"{rule['name']} (gd.rules.{rule['python']})", "bold")
    say(f"\n{description}\n")
    facts = {label: rule[label] for label in ("family", "feedback", "plays", "guarantee", "source")}
    for label, fact in (facts | {"examples": "; ".join(rule["examples"])}).items():
        if fact:
            say(f"{label.capitalize() + ':':<11}{fact}")
    if rule["parameters"]:
        say()
        columns = ("name", "default", "accepts", "meaning")
        rows = ([parameter[column] for column in columns] for parameter in rule["parameters"])
        print_table([column.capitalize() for column in columns], rows)
