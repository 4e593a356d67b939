"""Whatever is offered is in the manual."""

import re

import pytest
from django.core.management import get_commands, load_command_class
from django.core.management.base import BaseCommand
from drf_spectacular.generators import SchemaGenerator

from leaderboard.core.flags import FlagCode
from tests.support.real import ROOT

OURS = {name: app for name, app in get_commands().items() if app in ("leaderboard", "scoring")}


def doc(name):
    return (ROOT / "docs" / f"{name}.md").read_text()


def test_every_setting():
    source = "".join(path.read_text() for path in (ROOT / "leaderboard/project").glob("*.py"))
    read = set(re.findall(r'(?:text|size|whole_number|percent|choice|_service_url)\(\s*"([A-Z_]+)"', source))
    assert len(read) > 20
    assert read - set(re.findall(r"`([A-Z_]+)`", doc("settings"))) == set()


@pytest.mark.parametrize("name", OURS)
def test_every_command_and_flag(name):
    def flags(command):
        return {flag for action in command.create_parser("", name)._actions for flag in action.option_strings}

    [section] = [part for part in doc("commands").split("\n## ") if re.match(rf"`{name}\b", part)]
    own = flags(load_command_class(OURS[name], name)) - flags(BaseCommand())
    assert {flag for flag in own if not re.search(rf"`{flag}\b", section)} == set()


def test_every_route():
    documented = re.sub(r"<\w+>", "{}", doc("api"))
    routes = [
        re.sub(r"{\w+}", "{}", path.removeprefix("/api/v1/"))
        for path in SchemaGenerator().get_schema(public=True)["paths"]
    ]
    assert [route for route in routes if not re.search(rf"[` ]{re.escape(route)}`", documented)] == []


def test_every_flag():
    assert [code for code in FlagCode if f"`{code}`" not in doc("scoring")] == []


def test_every_link_between_the_pages():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                assert anchor in [
                    re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings
                ], anchor
