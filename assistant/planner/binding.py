"""A part of a plan as a request on this table."""

import re
from itertools import dropwhile, takewhile
from typing import Any

from assistant.planner.columns import in_own_unit, levels_of, no_value, time_unit, yes_values
from assistant.planner.conditions import Conditions, among, either, number, plain
from assistant.planner.grammar import Node, symbols_of
from assistant.planner.mentions import Marked, Mention
from assistant.planner.reader import vocabulary
from assistant.planner.request import Request, Unclear
from assistant.planner.words import heads, reply, word_file, word_set
from churn_engine.errors import UserError
from tools.arguments import Condition, Filter, Group
from tools.toolbox.what_if.arguments import Change

Parts = dict[str, Any]
QUANTILES = {"quartiles": 4, "quintiles": 5, "deciles": 10}
LOG_ARGUMENTS = {"answer_id": r"A[0-9a-f]{11}", "text": r"E[0-9a-f]{8}\.\d+", "user": ".+"}


class Binder:
    def __init__(self, question: Marked, conditions: Conditions, plan: Node) -> None:
        self.question, self.conditions, self.context = question, conditions, conditions.context
        self.name, self.filter = conditions.name, conditions.filter
        self.symbols = symbols_of(plan)
        self.skipped = [mention for mention in question.mentions if mention not in self.symbols]
        self.compared: Filter = ()  # the values that a split is narrowed to

    def request(self, part: Node) -> Request:
        """With no head of its own, a follow-up gets the head "same"."""
        charts = (kind for kind, said in word_file("heads")["charts"].items() if re.search(said, self.question.text))
        parts: Parts = {"head": "same", "chart": next(charts, None), "changes": (), "where": (), "settings": {}}
        for clause in map(self._clause, part[1:]):
            parts["settings"] |= clause.pop("settings", {})
            parts |= {name: parts.get(name, ()) + own if type(own) is tuple else own for name, own in clause.items()}
        if len({change.column for change in parts["changes"]}) < len(parts["changes"]):
            raise Unclear(reply("unable"))
        names = heads().get(parts["head"], {}).get("renames", {})
        parts["settings"] = {names.get(name, name): value for name, value in parts["settings"].items()}
        request = Request(**parts | {"where": parts["where"] + self.compared})
        if self._is_of_current(request):
            return request.changed(where=(*request.where, *self.filter(("negated", "not", ("holds", "left")))))
        return request

    def _is_of_current(self, request: Request) -> bool:
        """Whether the question says "active customers" or the like, and its one part has lost that."""
        used = (span for span in self.question.spans if span.mention and span.mention not in self.skipped)
        text, label = " ".join(span.words for span in self.question.spans), self.conditions.catalog.label
        found = re.search(word_file("words")["current"], text)
        if not found or label is None or any(found[1] in span.words for span in used):
            return False
        return request.head in word_set("of_current") and {"left", ";"}.isdisjoint(self.symbols)

    def _clause(self, clause: Node) -> Parts:
        match clause:
            case ("head", *words):
                return self._head(*words)
            case ("where", _, test):
                return {"where": self.filter(test)}
            case ("by", _, *splits):
                return {"by": tuple(dict.fromkeys(map(self._split, splits)))}
            case ("during", *words):
                return {"periods": tuple(map(_period, words[1::2]))}
            case ("set", _, *words):
                return {"changes": (self._change(*words),)}
            case ("having", *words, op, size):
                limit = "overall" if size == "mean" else _fraction(number(size))
                return {"having": (("size" if "count" in words else "figure", op, limit),)}
            case ("amount", name, *size):
                return _amount(name, number(size[0] if size else "0"))
            case ("sort", _, operand, direction):
                words = self.question.span_of(operand).words.split() if isinstance(operand, Mention) else []
                is_down = direction == "desc" and word_set("falling").isdisjoint(words)  # "fell most" is the least
                return {"sort": self.name(operand), "order": "highest" if is_down else "lowest"}
            case ("given" | "show" as name, _, *columns):
                return {name: tuple(dict.fromkeys(name for column in columns for name in self._names(column)))}
            case ("of" | "per" as name, _, column):
                return {name: self.name(column)}
            case ("order", order):
                return {"order": order}
        return {"running": True} if clause == ("switch", "running") else {}

    def _names(self, operand: Any) -> list[str]:
        """Where several columns can be given, all that a word may mean are."""
        return [sense.column for sense in operand.senses] if isinstance(operand, Mention) else [self.name(operand)]

    def _head(self, head: str, *rest: Any) -> Parts:
        who = sum((self._who(*node[1:]) for node in rest if isinstance(node, tuple) and node[0] == "who"), ())
        match head:
            case "change":
                return (self._head(*rest) if rest else {}) | {"explained": True}
            case "percentile":
                return self._head("mean", *rest[1:]) | {"head": head, "settings": {"percent": number(rest[0]).number}}
            case "profile" if rest[3:]:
                return {"head": head, "by": (Group(groups=tuple(map(self.filter, rest[::2]))),)}
            case "share" | "profile":
                return {"head": head} | dict(zip(("group", "against"), map(self.filter, rest[::2]), strict=False))
            case "value" | "model":
                return {"head": head, "topic": "".join(rest)}
            case "log":
                return {"head": head, "clients": who, "settings": self._log(rest)}
            case "sum" if not re.search(r"(?i)total|sum", self.question.text) and rest and not self._adds_up(rest[0]):
                return self._head("mean", *rest)
            case "topics":
                return {"head": head, "clients": who, "settings": self._subject()}
            case "docs":
                return {"head": head, "settings": {"query": self.question.text}}
        return {"head": head, "clients": who} if who else {"head": head, "columns": tuple(map(self.name, rest))}

    def _who(self, *words: Any) -> tuple[str, ...]:
        match words:
            case ("them", "last"):
                return self.context.clients(-1)
            case ("them", Mention(unit="", number=count)) if re.search(r"(?i)top|first|th[eo]se", self.question.text):
                return self.context.clients(None)[: int(count)]
            case ("them", *place):
                return self.context.clients(int(number(place[0]).number) if place else None)
        return tuple(mention.text for mention in words)

    def _adds_up(self, operand: Any) -> bool:
        return word_set("unsummed").isdisjoint(self.conditions.column(operand).title.split())

    def _subject(self) -> Parts:
        """The words after "about" or "mention", as far as they are the user's own."""
        spans = [span for span in self.question.spans if span.words not in ("the", "our", "their")]
        following = [*dropwhile(lambda span: not span.words.startswith(("about", "mention")), spans)][1:]
        own = takewhile(lambda span: span.words.isalpha() and span.mention not in self.symbols, following)
        words = [*takewhile(lambda word: word not in vocabulary().everyday, map(self.question.typed, own))]
        return {"about": " ".join(words)} if words else {}

    def _log(self, words: tuple[Any, ...]) -> Parts:
        found: Parts = {"replay": True} if "replay" in words else {}
        for text in (word.text for word in words if isinstance(word, Mention)):
            found[next(name for name, form in LOG_ARGUMENTS.items() if re.fullmatch(form, text))] = text
        return found | ({"answer_id": self.context.last_answer} if "previous" in words else {})

    def _change(self, *words: Any) -> Change:
        column = self.conditions.column(words[words[0] == "not"])
        if column.name in ("churn_probability", "risk_tier", "churn_predicted"):
            raise UserError(reply("act"))
        op: Any = "set"
        match words:
            case (Mention(kind="V") as named,):
                value = self.conditions.sense(named).values[0]
            case (_,) if len(yes_values(column)) == 1:
                value = yes_values(column)[0]
            case ("not", Mention(kind="F")):
                value = no_value(column)
            case (_, str(level)) if column.kind == "category":
                value = levels_of(column).get(level, level)
            case (_, "+" | "-" as sign, Mention(unit="percent", number=percent)):
                op, value = "multiply", round(1 + (-abs(percent) if sign == "-" else percent) / 100, 12)
            case (_, "+" | "-" as sign, Mention(unit="ordinal", number=part)) if part > 2:  # "by a fifth"
                op, value = "multiply", 1 + (-1 if sign == "-" else 1) / part
            case (_, "+", Mention(unit="ordinal", number=2)):  # "a second product"
                value = 2
            case (_, "*", size):
                op, value = "multiply", _fraction(number(size))
            case (_, sign, size):
                amount = self.conditions.amount(size, column)
                op, value = "set" if sign == "=" else "add", -abs(amount) if sign == "-" else amount
            case _:
                raise Unclear(reply("which_change", title=column.title))
        return Change(column=column.name, op=op, value=value)

    def _split(self, split: Any) -> Group:
        match split:
            case ("over_time", step):
                return Group(column=step) if step in ("day", "cohort") else Group(every=step)
            case ("groups", _, *tests, _):
                groups = tuple(map(self.filter, tests[::2]))
                return self._between(groups) if groups[1:] else Group(where=groups[0])
            case ("banded", how, _, operand, *size, _):
                return self._banded(how, operand, size)
            case Mention(kind="V"):
                return self._between_values(split)
            case "left" if self.conditions.column(split).values[2:]:
                return Group(where=self.filter(("holds", split)))
        columns = [self.conditions.catalog[name] for name in self._names(split) if isinstance(split, Mention)]
        if len(columns) > 2 and all(map(yes_values, columns)):  # "by service" sets those with each side by side
            return Group(groups=tuple((among(column.name, yes_values(column)),) for column in columns))
        return Group(column=self.name(split))

    def _banded(self, how: Any, operand: Any, size: list[Any]) -> Group:
        column = self.conditions.column(operand)
        if column.kind == "date":
            return Group(column=column.name, every=how if how in ("month", "quarter") else "year")
        if column.kind != "number":
            return Group(column=column.name)
        if how in ("month", "quarter", "year"):
            return Group(column=column.name, every=in_own_unit(1, f"{how}s", column) if time_unit(column) else None)
        if how in ("each", "width"):
            return Group(column=column.name, every=self.conditions.amount(size[0], column) if size else 1)
        return Group(column=column.name, quantiles=QUANTILES.get(how) or int(number(size[0]).number))

    def _between_values(self, first: Mention) -> Group:
        """The values of the same column that the question also names; with none, all the others together."""
        own = self.conditions.sense(first)
        senses = (own, *(sense for m in self.skipped for sense in m.senses if sense.column == own.column))
        groups = tuple((among(own.column, (value,)),) for sense in senses for value in sense.values)
        if len(self.conditions.column(first).values) == 2:
            return Group(column=own.column)
        return self._between(groups) if groups[len(own.values) :] else Group(where=(among(own.column, own.values),))

    def _between(self, groups: tuple[Filter, ...]) -> Group:
        """Groups that are single values of one column are a split by it."""
        match either([*groups]):
            case (Condition(op="in") as named,) if len(named.values) == len(groups):
                self.compared += (named,)
                return Group(column=named.column)
        return Group(groups=groups)


def _period(when: Mention) -> str:
    if not when.text and when.number < 1900:
        raise Unclear(reply("unable"))
    return when.text or f"{when.number:g}"


def _fraction(size: Mention) -> float:
    return size.number / 100 if size.unit == "percent" else plain(size.number)


def _amount(name: str, size: Mention) -> Parts:
    if size.text:  # "the last 3 months before leaving" and "past 12 months" are lengths here
        size = Mention("NUMBER", number=int(re.sub(r"\D", "", size.text) or 0), unit=size.text.split()[-1])
    match name, size.unit:
        case "top", "percent":
            return {"top_percent": size.number}
        case "top" | "nth", _:
            return {name: int(size.number)}
        case "before", _:
            return {"settings": {"months_before": int(size.number or 3)}}
        case "at", "months" | "years":
            return {"settings": {"at": size.number, "unit": size.unit}}
    return {"settings": {word_file("heads")["amounts"][name]: _fraction(size)}}
