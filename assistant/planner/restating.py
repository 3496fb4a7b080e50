"""A request as a whole question, and as parts that can be removed or changed."""

from collections.abc import Iterator
from contextlib import suppress

from assistant.planner.conditions import among, negated
from assistant.planner.followups import CLAUSES, STATISTICS
from assistant.planner.request import Part, Request, Requests, Unclear
from assistant.planner.words import word_file
from churn_engine.wording import listed
from tools.arguments import AnyOf, Condition, Group
from tools.catalog import Catalog
from tools.filters import filter_words

MAX_OPTIONS = 6
PERIODS = ("last month", "last quarter", "this year", "last year", "all")
Edits = dict[str, Request]


def restated(requests: Requests, catalog: Catalog) -> str:
    return "; ".join(" ".join(words for words, _ in _pieces(request, catalog, editable=False)) for request in requests)


def parts_of(requests: Requests, catalog: Catalog) -> tuple[tuple[Part, ...], dict[str, Requests]]:
    """The parts to show, and what each of their questions means."""
    parts, meanings = [], {}
    for at, request in enumerate(requests):
        for words, edits in _pieces(request, catalog, editable=True):
            changed = {caption: (*requests[:at], other, *requests[at + 1 :]) for caption, other in edits.items()}
            questions = {caption: restated(others, catalog) for caption, others in changed.items()}
            meanings |= {questions[caption]: others for caption, others in changed.items()}
            parts.append(Part(words=words.removeprefix("and "), edits=questions))
    return tuple(parts), meanings


def _title(name: str, catalog: Catalog) -> str:
    return catalog[name].title if name in catalog else name.replace("_", " ")


def _pieces(request: Request, catalog: Catalog, *, editable: bool) -> Iterator[tuple[str, Edits]]:
    yield _head(request, catalog), _other_heads(request) if editable else {}
    for at, group in enumerate(request.by):
        yield (
            f"{'and ' if at else ''}by {_split(group, catalog)}",
            _other_splits(request, at, catalog) if editable else {},
        )
    for at, test in enumerate(request.where):
        words = filter_words((test,), catalog)
        words = f"({words})" if isinstance(test, AnyOf) and len(request.where) > 1 else words
        yield f"{'and' if at else 'where'} {words}", _other_tests(request, at, catalog) if editable else {}
    if request.periods:
        others = {text: request.changed(periods=(text,)) for text in PERIODS if editable and (text,) != request.periods}
        words = " against ".join(text.replace("..", " to ").replace("all", "all history") for text in request.periods)
        yield words if words.startswith("since") else f"in {words}", {"Remove": request.without("periods")} | others
    for name, words in _others(request, catalog):
        flipped = request.changed(order="lowest" if request.order == "highest" else "highest")
        yield words, {"Reverse": flipped} if name == "order" else {"Remove": request.without(name)}


def _head(request: Request, catalog: Catalog) -> str:
    names = word_file("heads")
    words = [
        names["values"][request.topic]
        if request.head == "value"
        else names["heads"].get(request.head, ["", request.head.replace("_", " ").capitalize()])[1]
    ]
    words += [f"({request.topic.replace('_', ' ')})"] if request.head == "model" and request.topic else []
    words += [listed(_title(name, catalog) for name in request.columns)] if request.columns else []
    words += [f"of {_title(request.of, catalog)}"] if request.of else []
    lead = "held by " if request.of else "of " if request.head == "share" else ""
    words += [f"{lead}clients whose {filter_words(request.group, catalog)}"] if request.group else []
    words += [f"from those whose {filter_words(request.against, catalog)}"] if request.against else []
    words += [f"for client {listed(request.clients)}"] if request.clients else []
    verbs = {"set": "set to", "add": "changed by", "multiply": "multiplied by"}
    words += (
        [f"with {listed(f'{_title(c.column, catalog)} {verbs[c.op]} {c.value}' for c in request.changes)}"]
        if request.changes
        else []
    )
    words += [f"({name.replace('_', ' ')}: {value})" for name, value in request.settings.items()]
    text = " ".join(words)
    return f"Explain the change in {text[0].lower()}{text[1:]}" if request.explained else text


def _split(group: Group, catalog: Catalog) -> str:
    if group.where or group.groups:
        return f"whether {' or '.join(filter_words(where, catalog) for where in group.groups or [group.where])}"
    if group.column is None:
        return str(group.every)
    title = _title(group.column, catalog)
    if isinstance(group.every, str):
        return f"{group.every} of {title}"
    if group.every:
        return f"each single {title}" if group.every == 1 else f"{title} in bands of {group.every:,.12g}"
    return f"{title} in {group.quantiles} equal groups" if group.quantiles else title


def _others(request: Request, catalog: Catalog) -> Iterator[tuple[str, str]]:
    tests = (f"{'a size' if test.of_size else 'a figure'} {test.op} {test.value:g}" for test in request.having)
    said = {
        "given": f"allowing for {listed(_title(name, catalog) for name in request.given or ['-'])}",
        "having": f"only groups with {listed([*tests] or ['-'])}",
        "order": f"with the {request.order}{f' {_title(request.sort, catalog)}' if request.sort else ''} first",
        "top": f"top {request.top}",
        "top_percent": f"top {request.top_percent or 0:g}%",
        "nth": f"number {request.nth} only",
        "per": f"in each {_title(request.per or '', catalog)}",
        "show": f"showing {listed(_title(name, catalog) for name in request.show or ['-'])}",
        "running": "as a running total",
        "chart": f"as a {request.chart} chart",
    }
    return ((name, words) for name, words in said.items() if getattr(request, name))


def _other_heads(request: Request) -> Edits:
    family = (
        ("mean", "median", "sum")
        if request.head in STATISTICS
        else ("churn", "count")
        if request.head in ("churn", "retention", "count")
        else ()
    )
    return {
        word_file("heads")["heads"][head][1]: request.changed(head=head, settings={})
        for head in family
        if head != request.head
    }


def _other_splits(request: Request, at: int, catalog: Catalog) -> Edits:
    before, after = request.by[:at], request.by[at + 1 :]
    taken = {group.column for group in request.by}
    columns = [
        c
        for c in catalog
        if c.role in ("input", "sensitive", "manager") and 1 < len(c.values) <= 12 and c.name not in taken
    ]
    removed = (
        request.changed(by=(*before, *after))
        if before or after
        else request.without(*CLAUSES["by"], "given", "running")
    )
    return {"Remove": removed} | {
        f"by {c.title}": request.changed(by=(*before, Group(column=c.name), *after)) for c in columns[:MAX_OPTIONS]
    }


def _other_tests(request: Request, at: int, catalog: Catalog) -> Edits:
    test, others = request.where[at], []
    with suppress(Unclear):
        others.append(negated((test,)))
    if (
        isinstance(test, Condition)
        and test.op in ("=", "in")
        and test.column in catalog
        and catalog[test.column].kind == "category"
    ):
        others += [
            (among(test.column, (value,)),)
            for value in catalog[test.column].values[:MAX_OPTIONS]
            if (value,) != test.values
        ]
    before, after = request.where[:at], request.where[at + 1 :]
    edits = {filter_words(where, catalog): request.changed(where=(*before, *where, *after)) for where in others}
    return {"Remove": request.changed(where=(*before, *after))} | edits
