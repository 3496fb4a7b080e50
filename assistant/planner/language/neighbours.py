"""Retags the words whose job shows only beside others, by the rules in `prompts/planner/neighbours.yaml`."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from assistant.planner.language.tags import Sense, Tag, Tags, beside
from assistant.planner.language.terms import (
    is_column,
    is_label,
    is_number,
    is_score,
    is_value,
    is_yes_no,
    likeliest,
    value_spelled,
)
from assistant.planner.language.words import word_file

Rule = dict[str, str]


def is_category(sense: Sense) -> bool:
    column = sense.column
    return is_column(sense) and column.kind == "category" and column.role == "input" and not is_yes_no(column)


SORTS: dict[str, Callable[[Sense], bool]] = {
    "value": is_value,
    "column": is_column,
    "numeric": is_number,
    "label": is_label,
    "score": is_score,
    "category": is_category,
    "yesno": lambda sense: is_yes_no(sense.column),
    "partial": lambda sense: sense.score < 0.95,
    "optional": lambda sense: value_spelled(sense.column, "no", "none") is not None,
    "deed": lambda sense: sense.column.kind == "flag" and not is_label(sense) and sense.column.title.endswith("ed"),
    "unmeant": lambda sense: sense.column.meaning is None,
}
FORMS: dict[str, Callable[[Tag], bool]] = {
    "oneword": lambda tag: len(tag.words) == 1,
    "weak": lambda tag: bool(tag.weak),
    "verblike": lambda tag: tag.weak == "verb",
}


def retagged(tags: Tags, stage: str) -> Tags:
    def changed(tag: Tag) -> Tag:
        rules = _rules_for(stage, tag.kind)
        return next((_changed(tag, rule) for rule in rules if _applies(rule, tags, tag)), tag)

    return list(map(changed, tags))


@cache
def _rules_for(stage: str, kind: str) -> list[Rule]:
    """Trying every rule on every tag would take most of the time of planning."""

    def may_hold(part: str) -> bool:
        return kind == "term" if part in SORTS else part in (kind, *FORMS) or part[0] in "!:="

    rules: list[Rule] = word_file("neighbours")[stage]
    return [rule for rule in rules if any(all(map(may_hold, parts)) for parts in _options(rule["tag"]))]


def _changed(tag: Tag, rule: Rule) -> Tag:
    kind, _, value = rule["becomes"].partition(" ")
    number = "many" if tag.says("plural") else "one"
    return replace(tag, kind=kind, value=value or (number if kind == "clients" else ""), senses=(), numbers=(), weak="")


def _applies(rule: Rule, tags: Tags, tag: Tag) -> bool:
    if not _fits(tag, rule["tag"]):
        return False
    seen = [other for other in tags if other is tag or not _fits(other, rule.get("past", ""))]
    after = beside(seen, tag, 1)
    near = {"before": beside(seen, tag, -1), "after": after, "then": beside(seen, after, 1) if after in seen else after}
    anywhere = {
        name: any(_fits(other, rule.get(name, "")) for other in tags if other is not tag)
        for name in ("with", "without")
    }
    placed = all(_fits(other, rule[place]) for place, other in near.items() if place in rule)
    return placed and anywhere["with"] == ("with" in rule) and not anywhere["without"]


def _fits(tag: Tag, test: str) -> bool:
    return any(all(_holds(tag, part.lstrip("!")) != (part[0] == "!") for part in parts) for parts in _options(test))


@cache
def _options(test: str) -> list[list[str]]:
    return [option.split("+") for option in test.split("|") if option]


def _holds(tag: Tag, condition: str) -> bool:
    if condition in SORTS:
        return likeliest(tag, SORTS[condition])
    if condition in FORMS:
        return FORMS[condition](tag)
    return tag.says(condition[1:]) if condition[0] == ":" else condition in (tag.kind, f"={tag.value}")
