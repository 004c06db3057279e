"""The manual's examples run, and its links lead somewhere."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

from gamedyn.cli import app
from gamedyn.rules import registry

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: (\S+))?\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, command, tmp_path, monkeypatch):
    """Python blocks share a namespace, `gamedyn` lines run, and a block labelled with a name is that file."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(registry, "_rules", registry.all_rules())
    namespace = {"__name__": "manual"}
    for language, file, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if file:
            (tmp_path / file).write_text(text, encoding="utf-8")
        elif language == "python":
            exec(compile(text, page.name, "exec"), namespace)
        elif language == "sh":
            for line in re.findall(r"^(?:.*&& )?gamedyn (.*)", text, re.MULTILINE):
                outcome = command(*shlex.split(line.partition(" > ")[0], comments=True))
                assert outcome.status == 0, f"{line}: {outcome.err}"
        elif language == "py":  # it needs a cluster
            compile(text, page.name, "exec")
        elif language == "console":  # these install, serve or take minutes, so they are only parsed
            for line in re.findall(r"^(?:\$ )?gamedyn (.*)", text, re.MULTILINE):
                app.parse_args(shlex.split(line, comments=True), exit_on_error=False)


@pytest.mark.parametrize("page", [*PAGES, ROOT / "figures/README.md"], ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_headings(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)\)", page.read_text(encoding="utf-8")):
        text = (page.parent / (file or page.name)).read_text(encoding="utf-8").lower()
        headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings], file


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_reference_is_up_to_date():
    written = runpy.run_path(str(ROOT / "docs/make_reference.py"))["reference"]()
    assert written == (ROOT / "docs/reference.md").read_text(encoding="utf-8"), "run docs/make_reference.py"
