"""Findings as HTML. The templates escape every value."""

import json
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from itertools import groupby
from typing import Any
from urllib.parse import urlencode

import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup

from assistant.rendering import after_prose, headings, layers, readable
from assistant.web.charts import figure
from assistant.web.once import FormTokens
from churn_engine.evaluation import drift, fairness
from churn_engine.tiers.rule import TIERS
from churn_engine.wording import BULLET, ReportTable, capitalised, counted, formatted, listed
from churn_engine.workspace.manifest import Manifest
from tools.audit.replay import IDENTICAL
from tools.brief.contacts import outcome_words
from tools.evidence import Evidence, Finding
from tools.scores.reasons import DISCUSSABLE, PRIVATE

PAGE_WORDS = {
    pattern: words
    for name in ("page_words.toml", "server_words.toml")
    for pattern, words in tomllib.loads(files("prompts").joinpath(name).read_text(encoding="utf-8")).items()
}
TIER_TONES = dict(zip(TIERS, ("good", "warn", "bad"), strict=True))
REASON_TONES = {DISCUSSABLE: "good", PRIVATE: "bad"}
# Any other status, such as "could not be tested", is grey and dashed.
STATUS_TONES = {
    **dict.fromkeys(["answered", IDENTICAL, "approved"], "good"),
    **dict.fromkeys([fairness.NO_GAP, fairness.NO_LINK, drift.STABLE, drift.IN_RANGE], "good"),
    **dict.fromkeys(["clarify", "submitted", drift.WATCH, fairness.WEAK_LINK, drift.OUT_OF_RANGE], "warn"),
    **dict.fromkeys(["declined", "returned", fairness.GAP, fairness.STANDS_IN, drift.SHIFTED], "bad"),
    "altered": "bad",
    **dict.fromkeys(["recorded", "discarded", "erased"], "neutral"),
}
LONG_TEXT = 40
LONE_FIGURE_CELLS = 3


@dataclass(frozen=True)
class PageCell:
    text: str
    style: str = ""
    href: str = ""
    tone: str = ""


@dataclass(frozen=True)
class PageTable:
    headings: list[PageCell]
    rows: list[list[PageCell]]
    notes: list[str]


def link(path: str, **query: Any) -> str:
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given, doseq=True)}" if given else path


def download_query(evidence: Evidence) -> dict[str, str]:
    table = evidence.evidence_id.rpartition(".")[2]
    return {"tool": evidence.tool, "arguments": json.dumps(evidence.arguments), "table": table, "run": evidence.run}


def for_page(message: str) -> str:
    """A message of the engine's, with the page's own controls in place of commands, settings and paths."""
    for pattern, words in PAGE_WORDS.items():
        message = re.sub(pattern, words, message)
    return message


def table(found: ReportTable, manifest: Manifest, across: bool = False) -> PageTable:
    """A single wide row runs down the page, unless `across` is set."""
    finding = Finding.model_construct(**dict(found))
    text = readable(finding, manifest)
    titles = headings(finding, manifest)
    if len(text.columns) != len(titles) and not across:
        pairs = zip(titles, finding.stable_keys, finding.formatted_rows()[0], strict=True)
        return PageTable(
            [], [[PageCell(title, "label"), _cell(name, value, "")] for title, name, value in pairs], text.notes
        )
    styles = [
        "number" if key not in finding.labels and any(type(row[at]) in (int, float) for row in finding.rows) else ""
        for at, key in enumerate(finding.stable_keys)
    ]
    return PageTable(
        list(map(PageCell, titles, styles)),
        [list(map(_cell, finding.stable_keys, row, styles)) for row in finding.formatted_rows()],
        text.notes,
    )


def _cell(column: str, text: str, style: str) -> PageCell:
    if column == "client_id":
        return PageCell(text, href=link("/client", id=text))
    if column == "answer_id":
        return PageCell(text, href=f"/log/{text}")
    if column == "note_id":
        return PageCell(text, href=f"/notes/{text}")
    if column == "at":
        return PageCell(moment(text))
    if text and column in ("status", "replay"):
        is_difference = column == "replay" and text not in STATUS_TONES
        return (
            PageCell(text, "long", tone="bad") if is_difference else PageCell(text, tone=STATUS_TONES.get(text, "none"))
        )
    if column == "with the client":
        return PageCell(text, tone=REASON_TONES.get(text.lower(), "neutral"))
    if column == "risk_tier":
        return PageCell(text, tone=TIER_TONES.get(text.lower(), "none"))
    return PageCell(text, "long" if len(text) > LONG_TEXT else style)


def only(finding: Finding, *names: str) -> Finding:
    kept = [at for at, name in enumerate(finding.stable_keys) if name in names]
    columns, keys, *rows = ([row[at] for at in kept] for row in (finding.columns, finding.stable_keys, *finding.rows))
    formats = [finding.formats[at] for at in kept if finding.formats]
    return finding.model_copy(update={"columns": columns, "column_keys": keys, "rows": rows, "formats": formats})


def is_tabled(finding: Finding) -> bool:
    """Whether an answer shows this table unfolded. A lone figure is already in the answer's words."""
    return not finding.detail and len(finding.rows) * len(finding.columns) > LONE_FIGURE_CELLS


def record(finding: Finding) -> dict[str, str]:
    """The first row's values as shown, by column."""
    return dict(zip(finding.stable_keys, finding.formatted_rows()[0], strict=True))


def blocks(text: str) -> list[tuple[bool, list[str]]]:
    """A summary's runs of lines, each with whether it is a list."""
    runs = groupby(filter(None, text.splitlines()), key=lambda line: line.startswith(BULLET))
    return [(is_list, [line.removeprefix(BULLET) for line in lines]) for is_list, lines in runs]


def markdown(text: str) -> Markup:
    """A model card. It holds the bank's column names, so HTML, links and images stay text."""
    return Markup(MarkdownIt("js-default").disable(["image", "link", "autolink"]).render(text))


def moment(at: str) -> str:
    return f"{at[:10]} {at[11:16]} UTC"


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("assistant.web"),
    autoescape=True,
    extensions=[FormTokens],
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals.update(link=link, download_query=download_query, TIER_TONES=TIER_TONES, STATUS_TONES=STATUS_TONES)
_FILTERS: list[Callable[..., Any]] = [after_prose, blocks, capitalised, counted, figure, for_page, formatted, layers]
_FILTERS += [listed, markdown, moment, only, outcome_words, record, table, zip]
_templates.filters.update({function.__name__: function for function in _FILTERS})
_templates.tests["tabled"] = is_tabled


def rendered(template: str, **values: Any) -> str:
    return _templates.get_template(f"{template}.html").render(values)
