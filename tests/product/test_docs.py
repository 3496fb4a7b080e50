"""The manual's commands, examples and links work."""

import json
import os
import re
import runpy
import shlex
import shutil
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tomlkit

from assistant.cli.main import main
from churn_engine.settings import Settings
from tests.product.doors import PROGRAM, browsing, mcp_result, run
from tests.small_bank import small_table

PROJECT = Path(__file__).parents[2]
PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]
PASSWORD = "correct horse battery"
COUNT = ("query_clients", {"measures": [{"stat": "count"}]})


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


def commands(page):
    """Each command's words, and the variables that its line sets."""
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        if "churn-assistant" in (words := shlex.split(line, comments=True)):
            at = words.index("churn-assistant")
            yield words[at + 1 :], dict(word.split("=", 1) for word in words[:at] if "=" in word)


def pages_with_commands():
    for page in PAGES:
        if names := {name for words, _ in commands(page) for name in words[:1]}:
            yield pytest.param(page, id=page.name, marks=[pytest.mark.heavy] if names & {"serve", "spark"} else [])


@pytest.fixture
def desk(built, model, tmp_path, monkeypatch):
    """A folder with the files and workspaces that the manual speaks of. A model that it names is the scripted one."""
    monkeypatch.chdir(tmp_path)
    for folder in ("exports/2026-01", "shared/tables", "data/extract"):
        Path(folder).mkdir(parents=True)
    clients = small_table().assign(Gender=["Female", "Male"] * 300)
    for name in ("clients.csv", "exports/clients.csv"):
        clients.to_csv(name, index=False)
    clients.head(500).to_csv("exports/2026-01/clients.csv", index=False)
    clients.to_parquet("shared/tables/clients.parquet")
    for name, tables in {"ws": "[tables.clients]\nfile = 'clients.csv'", "workspace": ""}.items():
        shutil.move(built("manual", "build", "clients.csv").folder, name)
        with Path(name, "workspace.toml").open("a") as settings:
            settings.write(f"\n[assistant]\nbase_url = '{model.url}'\n{tables}\n")


def at_hand(words, model):
    """With this test's own servers and folders in place of the reader's."""
    ours = {"--base-url": model.url, "--issuer": model.origin, "--master": "local[1]", "--book": "Ada Byron"}
    return [ours.get(before, re.sub("^/", "", word)) for before, word in zip(["", *words], words, strict=False)]


def check_serving(words, variables, user):
    with browsing([*PROGRAM, *words], env=os.environ | variables) as client:
        assert user is None or client.sign_in(user, PASSWORD).status_code == 303
        assert "600 clients" in client.ask("How many clients are there?")[-1]


@pytest.mark.parametrize("page", list(pages_with_commands()))
def test_the_commands_run(page, desk, built, cli, model, needs):
    user = None
    if "--workspace demo" in page.read_text(encoding="utf-8"):
        shutil.move(built("demo", "demo", "--clients", 800, "--months", 20).folder, "demo")
    for written, variables in commands(page):
        model.play(COUNT, "{T1}")
        match words := at_hand(written, model):
            case ["serve", *_]:
                check_serving(words, variables, user)
            case ["users", "add", name, *options]:
                run([*PROGRAM, *words], input=f"{PASSWORD}\n" * 2)
                user = user if {"--oidc", "--book"} & {*options} else name
            case ["spark", *_]:
                needs(find_spec("pyspark") and shutil.which("java"), "the spark extra and Java")
                assert "600 clients" in run([*PROGRAM, *words])
            case _ if "--password-variable" in words or "srv/churn" in words:
                # These name the reader's own server. tests/campaigns runs them on PostgreSQL.
                main.get_command(None, words[0]).make_context(words[0], words[1:])
            case [*command, ">", file]:
                Path(file).write_text(cli(*command).stdout)
            case ["ask", *_]:
                assert "Understood as" in cli(*words).stdout, words
            case _:
                cli(*words)
        assert len(model.requests) == (2 if "--model" in words else 0), words


@pytest.mark.heavy
def test_the_mcp_clients_settings_start_the_server(small_workspace):
    (settings,) = blocks(PROJECT / "docs/language-models.md", "json")
    (server,) = json.loads(settings)["mcpServers"].values()
    words = [small_workspace.folder if word.startswith("/path/to") else word for word in server["args"]]
    program = shutil.which(server["command"], path=Path(PROGRAM[0]).parent)
    assert mcp_result([program, *words], *COUNT)["evidence"][0]["rows"] == [[600]]


def test_the_settings_that_the_pages_show_are_valid():
    examples = [example for page in PAGES for example in blocks(page, "toml")]
    assert examples
    for example in examples:
        Settings.model_validate(tomlkit.parse(example).unwrap())


def test_the_notebook_example_runs(desk):
    example, _library, _new_tool = blocks(PROJECT / "docs/architecture.md", "python")
    names = {}
    exec(example, names)
    assert (len(names["scores"]), len(names["new_scores"]), len(names["reasons"])) == (600, 100, 3)
    assert 0.5 < names["roc_auc"] < 1


def test_the_library_example_runs():
    _notebook, example, _new_tool = blocks(PROJECT / "docs/architecture.md", "python")
    clients = small_table()
    inputs = {"age": clients["Age"], "logins": clients["Balance"], "plan": clients["Region"].astype("category")}
    names = {"X": pd.DataFrame(inputs), "y": clients["Age"] > 60, "folds": np.arange(600) % 5}
    exec(example, names)
    assert names["out_of_fold"][names["y"]].mean() > 0.8
    assert names["pockets"]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, PROJECT / "CHANGELOG.md"], ids=lambda page: str(page.relative_to(PROJECT)))
def test_links_and_scripts_exist(page):
    text = page.read_text(encoding="utf-8")
    links = [page.parent / link for link in re.findall(r"\]\((?!https?:)([^)#]+)", text)]
    scripts = [PROJECT / path for path in re.findall(r"python3? ((?:benchmarks|examples|docs)/\S+\.py)", text)]
    assert [path for path in (*links, *scripts) if not path.exists()] == []
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", text):
        assert anchor in anchors(page.parent / (file or page.name)), f"{file}#{anchor}"


def test_the_reference_is_current():
    generator = runpy.run_path(PROJECT / "docs/make_reference.py")
    assert generator["PAGE"].read_text(encoding="utf-8") == generator["reference"](), "run docs/make_reference.py"
