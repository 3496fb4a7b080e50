"""A part of a plan as a request on this table."""

import re
from typing import Any

from assistant.planner.columns import levels_of, yes_values
from assistant.planner.conditions import Conditions, among, number, plain
from assistant.planner.grammar import Node, symbols_of
from assistant.planner.mentions import Marked, Mention
from assistant.planner.request import GroupTest, Request, Unclear
from assistant.planner.words import reply, word_file
from tools.arguments import Filter, Group
from tools.toolbox.what_if.arguments import Change

Parts = dict[str, Any]
QUANTILES = {"quartiles": 4, "quintiles": 5, "deciles": 10}


class Binder:
    """Has a method for each clause of the grammar, which gives the request's parts."""

    def __init__(self, question: Marked, conditions: Conditions, plan: Node) -> None:
        self.question, self.conditions = question, conditions
        self.name, self.filter = conditions.name, conditions.filter
        self.skipped = [mention for mention in question.mentions if mention not in symbols_of(plan)]
        self.compared: Filter = ()  # the values that a split is narrowed to

    def request(self, part: Node) -> Request:
        """With no head of its own, a follow-up gets the head "same"."""
        parts: Parts = {"head": "same", "chart": _chart(self.question.text)}
        self.compared = ()
        for clause, *children in part[1:]:
            if clause not in ("same", "swap", "drop"):
                for name, value in getattr(self, f"_{clause}")(*children).items():
                    before = parts.get(name)
                    parts[name] = (
                        before | value
                        if isinstance(before, dict)
                        else before + value
                        if isinstance(before, tuple)
                        else value
                    )
        return Request(**parts | {"where": (*parts.get("where", ()), *self.compared)})

    def _head(self, head: str, *rest: Any) -> Parts:
        if head == "change":
            return self._head(*rest) | {"explained": True}
        if head in ("share", "profile"):
            return {"head": head} | dict(zip(("group", "against"), map(self.filter, rest[::2]), strict=False))
        if head in ("value", "model"):
            return {"head": head, "topic": "".join(rest)}
        if head == "percentile":
            return self._head("mean", *rest[1:]) | {"head": head, "settings": {"percent": number(rest[0]).number}}
        who = [self._who(*node[1:]) for node in rest if isinstance(node, tuple) and node[0] == "who"]
        if head == "log":
            return {"head": head, "clients": sum(who, ()), "settings": self._log(rest)}
        if head == "docs":
            return {"head": head, "settings": {"query": self.question.text}}
        return {"head": head, "clients": who[0]} if who else {"head": head, "columns": tuple(map(self.name, rest))}

    def _who(self, first: Any, *rest: Any) -> tuple[str, ...]:
        if first != "them":
            return tuple(mention.text for mention in (first, *rest))
        if not rest or rest[0] == "last":
            return self.conditions.context.clients(-1 if rest else None)
        place = number(rest[0])
        is_count = place.unit != "ordinal" and re.search(r"\b(top|first|those|these) \w+", self.question.text.lower())
        return (
            self.conditions.context.clients(None)[: int(place.number)]
            if is_count
            else self.conditions.context.clients(int(place.number))
        )

    def _log(self, words: tuple[Any, ...]) -> Parts:
        found: Parts = {"replay": True} if "replay" in words else {}
        if "previous" in words:
            found["answer_id"] = self.conditions.context.last_answer
        for text in (word.text for word in words if isinstance(word, Mention)):
            found[
                "answer_id"
                if re.fullmatch(r"A[0-9a-f]{11}", text)
                else "text"
                if re.fullmatch(r"E\w{8}\.\d+", text)
                else "user"
            ] = text
        return found

    def _set(self, _: str, *words: Any) -> Parts:
        target = words[words[0] == "not"]
        column = self.conditions.column(target)
        match words:
            case (Mention(kind="V"),):
                change = Change(column=column.name, value=self.conditions.sense(target).values[0])
            case (_,) if len(yes_values(column)) == 1:
                change = Change(column=column.name, value=yes_values(column)[0])
            case ("not", Mention(kind="F")):
                no = next((value for value in column.values if str(value).casefold() in ("no", "none")), False)
                change = Change(column=column.name, value=no)
            case (_, str(level)) if column.kind == "category":
                change = Change(column=column.name, value=levels_of(column).get(level, level))
            case (_, "+" | "-" as sign, Mention(unit="percent", number=percent)):
                change = Change(column=column.name, op="multiply", value=round(1 + float(f"{sign}{percent}") / 100, 12))
            case (_, "+" | "-" as sign, size):
                change = Change(
                    column=column.name, op="add", value=plain(float(f"{sign}1") * self.conditions.amount(size, column))
                )
            case (_, "*", size):
                change = Change(
                    column=column.name,
                    op="multiply",
                    value=number(size).number / (100 if number(size).unit == "percent" else 1),
                )
            case (_, "=", size):
                change = Change(column=column.name, value=self.conditions.amount(size, column))
            case _:
                raise Unclear(reply("which_change", title=column.title))
        return {"changes": (change,)}

    def _by(self, _: str, *splits: Any) -> Parts:
        return {"by": tuple(dict.fromkeys(map(self._split, splits)))}

    def _split(self, split: Any) -> Group:
        match split:
            case ("over_time", "day" | "cohort" as step):
                return Group(column=step)
            case ("over_time", step):
                return Group(every=step)
            case ("groups", _, only, _):
                return Group(where=self.filter(only))
            case ("groups", _, *tests, _):
                return Group(groups=tuple(map(self.filter, tests[::2])))
            case ("banded", how, _, operand, *size, _):
                return self._banded(how, operand, size)
            case Mention(kind="V"):
                return self._between_values(split)
        return Group(column=self.name(split))

    def _banded(self, how: Any, operand: Any, size: list[Any]) -> Group:
        column = self.conditions.column(operand)
        if column.kind == "date":
            return Group(column=column.name, every=how if how in ("month", "quarter") else "year")
        if column.kind != "number" or how in ("month", "quarter", "year"):
            return Group(column=column.name)
        if how in ("each", "width"):
            return Group(column=column.name, every=self.conditions.amount(size[0], column) if size else 1)
        return Group(column=column.name, quantiles=QUANTILES.get(how) or int(number(size[0]).number))

    def _between_values(self, first: Mention) -> Group:
        """The values of the same column that the question also names; with none, all the others together."""
        own = self.conditions.sense(first)
        others = [s for m in self.skipped if m.kind == "V" for s in m.senses if s.column == own.column]
        named = among(own.column, tuple(dict.fromkeys(value for sense in (own, *others) for value in sense.values)))
        count = len(self.conditions.column(first).values)
        if count > 2 and not others:
            return Group(where=(named,))
        self.compared += (named,) if others and len(named.values) < count else ()
        return Group(column=own.column)

    def _where(self, _: str, test: Node) -> Parts:
        return {"where": self.filter(test)}

    def _during(self, *words: Any) -> Parts:
        return {"periods": tuple(period.text or f"{period.number:g}" for period in words[1::2])}

    def _having(self, _: str, *words: Any) -> Parts:
        size = number(words[-1])
        value = size.number / 100 if size.unit == "percent" else size.number
        return {"having": (GroupTest(of_size=words[0] == "count", op=words[-2], value=value),)}

    def _amount(self, name: str, size: Any = "2") -> Parts:
        if name == "before":
            months = re.search(r"\d+", size.text) if isinstance(size, Mention) else None
            return {"settings": {"months_before": int(months[0] if months else getattr(size, "number", 0) or 3)}}
        size = number(size)
        if name == "top" and size.unit == "percent":
            return {"top_percent": size.number}
        if name in ("top", "nth"):
            return {name: int(size.number)}
        if name == "at":
            return {"settings": {"at": size.number} | ({"unit": size.unit} if size.unit in ("months", "years") else {})}
        value = size.number / 100 if size.unit == "percent" else plain(size.number)
        return {"settings": {word_file("heads")["amounts"][name]: value}}

    def _order(self, order: str) -> Parts:
        return {"order": order}

    def _sort(self, _: str, operand: Any, direction: str) -> Parts:
        return {"sort": self.name(operand), "order": "highest" if direction == "desc" else "lowest"}

    def _given(self, _: str, *columns: Any) -> Parts:
        return {"given": tuple(map(self.name, columns))}

    def _show(self, _: str, *columns: Any) -> Parts:
        return {"show": tuple(dict.fromkeys(map(self.name, columns)))}

    def _of(self, _: str, operand: Any) -> Parts:
        return {"of": self.name(operand)}

    def _per(self, _: str, column: Any) -> Parts:
        return {"per": self.name(column)}

    def _switch(self, word: str) -> Parts:
        return {"running": True} if word == "running" else {}


def _chart(text: str) -> str | None:
    return next(
        (kind for kind, names in word_file("heads")["charts"].items() if re.search(names, text, re.IGNORECASE)), None
    )
