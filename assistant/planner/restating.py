"""A request as a whole question, and as parts that can be removed or changed."""

from collections.abc import Iterator
from contextlib import suppress

from assistant.planner.conditions import among, negated
from assistant.planner.followups import CLAUSES
from assistant.planner.request import Part, Request, Requests, Unclear
from assistant.planner.words import heads, reply, word_file
from churn_engine.wording import listed
from tools.access.catalog import Catalog
from tools.arguments import AnyOf, Condition, Group
from tools.query.filters import filter_words
from tools.query.time_series import record_columns
from tools.view import View

MAX_OPTIONS = 6
PERIODS = ("last month", "last quarter", "this year", "last year", "all")
AKIN = ({"mean", "median", "sum"}, {"churn", "retention", "count"})
Edits = dict[str, Request]


def sayable(view: View) -> Catalog:
    """A request may also name what only the transactions hold."""
    return view.catalog.of(view.catalog.table, record_columns(view))


def restated(requests: Requests, catalog: Catalog) -> str:
    return "; ".join(" ".join(words for _, _, words in _pieces(request, catalog)) for request in requests)


def parts_of(requests: Requests, catalog: Catalog) -> tuple[tuple[Part, ...], dict[str, Requests]]:
    """The parts to show, and what each of their questions means."""
    parts, meanings = [], {}
    for place, request in enumerate(requests):
        for name, at, words in _pieces(request, catalog):
            questions = {}
            for caption, other in _edits(request, name, at, catalog).items():
                changed = (*requests[:place], other, *requests[place + 1 :])
                questions[caption] = restated(changed, catalog)
                meanings[questions[caption]] = changed
            parts.append(Part(words=words.removeprefix("and "), edits=questions))
    return tuple(parts), meanings


def _title(name: str, catalog: Catalog) -> str:
    return catalog[name].title if name in catalog else name.replace("_", " ")


def _pieces(request: Request, catalog: Catalog) -> Iterator[tuple[str, int, str]]:
    """Each part's name, its place among those of that name, and its words."""
    yield "head", 0, _head(request, catalog)
    for at, split in enumerate(request.by):
        yield "by", at, f"{'and by' if at else 'by'} {_split(split, catalog)}"
    for at, test in enumerate(request.where):
        words = filter_words((test,), catalog)
        yield "where", at, f"{'and' if at else 'where'} {f'({words})' if isinstance(test, AnyOf) else words}"
    for name, form in word_file("heads")["said"].items():
        if value := getattr(request, name):
            yield name, 0, form.format(_value(name, value, request, catalog)).replace("in since", "since")


def _value(name: str, value: object, request: Request, catalog: Catalog) -> object:
    match name, value:
        case "periods", _:
            return " against ".join(
                text.replace("..", " to ").replace("all", "all history") for text in request.periods
            )
        case "having", _:
            return listed(
                f"a {what} {op} {limit if limit == 'overall' else f'{limit:g}'}" for what, op, limit in request.having
            )
        case "order", _ if request.sort:
            return f"{value} {_title(request.sort, catalog)}"
        case _, tuple():
            return listed(_title(column, catalog) for column in value)
    return _title(value, catalog) if isinstance(value, str) else value


def _head(request: Request, catalog: Catalog) -> str:
    says = heads().get(request.head, {}).get("says", request.head.replace("_", " ").capitalize())
    words = [word_file("heads")["values"][request.topic][1] if request.head == "value" else f"{says} {request.topic}"]
    words += [listed(_title(name, catalog) for name in request.columns)] if request.columns else []
    words += [f"of {_title(request.of, catalog)}"] if request.of else []
    for lead, where in (("held by" if request.of else "of", request.group), ("against", request.against)):
        words += [f"{lead} clients whose {filter_words(where, catalog)}"] if where else []
    words += [f"for client {listed(request.clients)}"] if request.clients else []
    words += [reply(change.op, title=_title(change.column, catalog), value=change.value) for change in request.changes]
    words += [f"({name.replace('_', ' ')}: {value})" for name, value in request.settings.items() if name != "query"]
    text = " ".join(" ".join(words).split())
    return f"{heads()['change']['says']} {text[0].lower()}{text[1:]}" if request.explained else text


def _split(split: Group, catalog: Catalog) -> str:
    if split.where or split.groups:
        return f"whether {' or '.join(filter_words(where, catalog) for where in split.groups or [split.where])}"
    title = _title(split.column or "", catalog)
    if isinstance(split.every, str):
        return f"{split.every} of {title}".removesuffix(" of ")
    if split.every:
        return f"each single {title}" if split.every == 1 else f"{title} in bands of {split.every:,.12g}"
    return f"{title} in {split.quantiles} equal groups" if split.quantiles else title


def _edits(request: Request, name: str, at: int, catalog: Catalog) -> Edits:
    if name == "head":
        others = sorted(head for family in AKIN if request.head in family for head in family - {request.head})
        return {heads()[head]["says"]: request.changed(head=head) for head in others}
    if name == "order":
        return {"Reverse the order": request.changed(order="lowest" if request.order == "highest" else "highest")}
    if name not in ("by", "where"):
        periods = [text for text in PERIODS if name == "periods" and (text,) != request.periods]
        return {"Remove": request.without(name)} | {text: request.changed(periods=(text,)) for text in periods}
    own = getattr(request, name)
    options = {"Remove": (), **(_other_splits(own, catalog) if name == "by" else _other_tests(own[at], catalog))}
    edits = {caption: request.changed(**{name: (*own[:at], *new, *own[at + 1 :])}) for caption, new in options.items()}
    return edits | ({"Remove": request.without(*CLAUSES["by"])} if name == "by" and not own[1:] else {})


def _other_splits(taken: tuple[Group, ...], catalog: Catalog) -> dict[str, tuple[object, ...]]:
    few = (column for column in catalog if column.role in ("input", "sensitive") and 1 < len(column.values) <= 12)
    others = [column for column in few if Group(column=column.name) not in taken][:MAX_OPTIONS]
    return {f"by {column.title}": (Group(column=column.name),) for column in others}


def _other_tests(test: Condition | AnyOf, catalog: Catalog) -> dict[str, tuple[object, ...]]:
    others = []
    with suppress(Unclear):
        others.append(negated((test,)))
    if isinstance(test, Condition) and test.column in catalog and catalog[test.column].kind == "category":
        others += [(among(test.column, (value,)),) for value in catalog[test.column].values[:MAX_OPTIONS]]
    return {filter_words(where, catalog): where for where in others if where != (test,)}
