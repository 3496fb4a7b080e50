"""The manual's commands, examples and links work."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import click
import pytest

from assistant.cli.main import main
from tests.small_bank import small_table

PROJECT = Path(__file__).parents[2]
PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]
# These wait for a person or need another server. Their own tests run them, so here they are only parsed.
ONLY_PARSED = {"serve", "mcp", "spark", "--model", "add"}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


def commands(page, program):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    split = (shlex.split(line, comments=True) for line in lines)
    return [words[words.index(program) + 1 :] for words in split if program in words]


def parse(words):
    command = main
    while isinstance(command, click.Group):
        command, words = command.commands[words[0]], words[1:]
    command.make_parser(click.Context(command)).parse_args(words)


@pytest.fixture
def desk(small_workspace, small_file, tmp_path, monkeypatch):
    """A folder with the files and workspaces that the manual speaks of."""
    monkeypatch.chdir(tmp_path)
    Path("exports/2026-01").mkdir(parents=True)
    for name in ("clients.csv", "exports/clients.csv"):
        shutil.copy(small_file, name)
    small_table().head(500).to_csv("exports/2026-01/clients.csv", index=False)
    for name in ("ws", "workspace"):
        shutil.copytree(small_workspace.folder, name)
    with Path("ws/workspace.toml").open("a") as settings:
        settings.write("\n[tables.clients]\nfile = 'clients.csv'\n")


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page, "churn-assistant")], ids=lambda p: p.name)
def test_the_commands_run(page, desk, cli):
    for words in commands(page, "churn-assistant"):
        if ONLY_PARSED & {*words}:
            parse(words)
        elif ">" in words:
            Path(words[-1]).write_text(cli(*words[:-2]).stdout)
        else:
            printed = cli(*words).stdout
            assert words[0] != "ask" or "Understood as" in printed, words


def test_the_notebook_example_runs(desk):
    (example,) = blocks(PROJECT / "docs/architecture.md", "python")
    names = {}
    exec(example, names)
    assert (len(names["scores"]), len(names["new_scores"]), len(names["reasons"])) == (600, 100, 3)
    assert 0.5 < names["roc_auc"] < 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_scripts_exist(page):
    text = page.read_text(encoding="utf-8")
    links = [page.parent / link for link in re.findall(r"\]\((?!https?:)([^)#]+)", text)]
    scripts = [PROJECT / path for path in re.findall(r"python3? ((?:benchmarks|examples|docs)/\S+\.py)", text)]
    assert [path for path in (*links, *scripts) if not path.exists()] == []


def test_the_reference_is_current():
    generator = runpy.run_path(PROJECT / "docs/make_reference.py")
    assert generator["PAGE"].read_text(encoding="utf-8") == generator["reference"](), "run docs/make_reference.py"
