"""The manual keeps up with the command line, and its links lead somewhere."""

import functools
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
import typer
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin

from autograder import cli

REPOSITORY = Path(__file__).parents[1]
PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
MARKDOWN = MarkdownIt().enable("table").use(anchors_plugin, max_level=6)  # It makes anchors as GitHub does.
OPTION = r"--[a-z][a-z-]*"


def options_by_command(group, prefix=""):
    found = {}
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            found |= options_by_command(command, f"{prefix}{name} ")
        else:
            found[prefix + name] = {word for one in command.params for word in one.opts if word.startswith("--")}
    return found


@pytest.fixture(scope="module")
def commands():
    app = typer.Typer(add_completion=False)
    cli.add_commands(app)
    return options_by_command(typer.main.get_command(app))


@pytest.fixture(scope="module")
def sections():
    """The reference of commands, cut at its headings. The first section has the options that commands share."""
    return (REPOSITORY / "docs/commands.md").read_text("utf-8").split("\n## ")[1:]


def synopses(section):
    """Return the name and the options of each command that the section spells out."""
    lines = re.findall(r"^autograder ([a-z][a-z -]*?)((?: [-A-Z\[].*)?(?:\n .*)*)$", section, re.MULTILINE)
    return [(name, set(re.findall(OPTION, rest))) for name, rest in lines]


def explained(section):
    """Return the commands and options that the section's tables have a row for."""
    first_cells = " ".join(re.findall(r"^\| (.*?) \|", section, re.MULTILINE))
    return {*re.findall(r"`(.*?)`", first_cells), *re.findall(OPTION, first_cells)}


def test_these_are_all_the_commands_that_the_program_has(commands, course):
    listed = re.findall(r"^  (\S+)", course.run("--help").stdout.partition("Commands:")[2], re.MULTILINE)
    assert set(listed) == {name.split()[0] for name in commands}


def test_the_reference_spells_out_every_command_with_its_options_and_no_others(commands, sections):
    spelt_out = {}
    for name, options in (synopsis for section in sections for synopsis in synopses(section)):
        spelt_out.setdefault(name, set()).update(options)
    assert spelt_out == commands


def test_the_reference_explains_every_command_and_option(sections):
    for section in sections:
        named = {word for name, options in synopses(section) for word in (name, *options)}
        assert named - explained(section) - explained(sections[0]) == set()


def test_the_reference_has_every_option_of_handin(sections):
    source = (REPOSITORY / "autograder/kit/student/handin.py").read_text("utf-8")
    options = set(re.findall(rf'add_argument\(\s*"({OPTION})"', source))
    assert options and options <= set(re.findall(rf"`python handin\.py ({OPTION})`", "".join(sections)))


@functools.cache
def rendered(page):
    return MARKDOWN.render(page.read_text("utf-8"))


def leads_somewhere(page, link):
    target = page.parent / unquote(link.path) if link.path else page
    return target.exists() and (not link.fragment or f' id="{unquote(link.fragment)}"' in rendered(target.resolve()))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_leads_somewhere(page):
    links = map(urlsplit, re.findall(r'<(?:a|img) [^>]*?(?:href|src)="([^"]*)"', rendered(page)))
    assert [link.geturl() for link in links if not link.scheme and not leads_somewhere(page, link)] == []
