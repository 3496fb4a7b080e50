"""A question for a tool other than the query, and what the builders of those tools' arguments share."""

from dataclasses import dataclass, field
from typing import Any

from assistant.planner.clauses.amounts import TIME_UNITS, as_limit, is_whole, with_limit
from assistant.planner.clauses.binding import with_bound_amounts
from assistant.planner.clauses.conditions import is_outcome, where_of, with_tests
from assistant.planner.clauses.groups import with_groups
from assistant.planner.clauses.reading import check_all_used, prepared
from assistant.planner.context import Context
from assistant.planner.intents import Intent
from assistant.planner.language.tags import Tag, Tags, Unclear, beside, cut_after, first, of_kind
from assistant.planner.language.terms import best_columns, is_number, likeliest
from assistant.planner.queries.followups import dropped_columns, inheritance_note, inherited, refers_back
from tools.arguments import MAX_ROWS, Filter

Fields = dict[str, Any]


@dataclass(frozen=True)
class Asked:
    """`earlier` holds the arguments of the call that a follow-up repeats."""

    text: str
    tags: Tags
    intent: Intent
    context: Context
    someone: bool
    earlier: Fields
    notes: list[str] = field(default_factory=list)

    def prepared(self, *, lenient: bool = True) -> Tags:
        return prepared(self.tags, self.intent, self.context, lenient=lenient)

    def tested(self, tags: Tags) -> Tags:
        return with_tests(with_groups(with_bound_amounts(with_limit(tags), self.context)), self.context)

    def is_topic(self, test: Tag) -> bool:
        """ "Churn" and "likely to leave" are what a model's tools are about, and pick no clients."""
        return (
            is_outcome(test, self.context.view.catalog)
            and (bool(test.value) or bool(test.notes))
            and not test.says("flagged")
        )

    def where(self, tags: Tags, *, inherits: bool = False) -> Filter:
        """The filter in tested tags, with what a follow-up keeps of the one before."""
        tags, dropped = dropped_columns([tag for tag in tags if not self.is_topic(tag)], self.context)
        for rank in of_kind(tags, "rank"):
            ranked = beside(tags, rank, 1, ("limit", "test"))
            if ranked.kind == "clients" and (self.intent.name == "what_if" or (rank.senses and ranked.value == "one")):
                raise Unclear(f'Ask me first who is "{rank.text}", and then ask this about the answer.')
        described = [tag for tag in tags if tag.kind != "degree" or _describes(tags, tag)]
        denied = [tag for tag in of_kind(tags, "not") if beside(tags, tag, 1, ("verb",)).kind in ("term", "amount")]
        check_all_used(described, self.context, "except", "nobody", "missing", "sign")
        check_all_used(denied, self.context, "not")
        if self.intent.name != "portfolio_trend" and "show" not in self.intent.arguments:
            past = [tag for tag in tags if tag.kind != "period" or (tag.value == "past" and _narrows(tags, tag))]
            check_all_used(of_kind(past, "period", "test", "term"), self.context, "period")
        if self.intent.name in ("what_if", "priority_list"):
            check_all_used(of_kind(tags, "group"), self.context, "group")
        check_all_used([tag for tag in of_kind(tags, "amount") if tag.numbers[0] > MAX_ROWS], self.context, "amount")
        follows = (inherits or self.earlier or refers_back(tags)) and not first(tags, "fresh")
        kept = inherited(tags, self.context, dropped) if follows and self.context.last else ()
        self.notes.extend(note for tag in of_kind(tags, "test") for note in tag.notes)
        self.notes.extend(inheritance_note(kept, self.context))
        return (*kept, *where_of(tags))


def mentioned(tags: Tags, *, inputs: bool = False) -> list[str]:
    """The columns that the terms name, themselves or through one of their values."""
    names = []
    for tag in of_kind(tags, "term", "group", "more", "compare", "degree"):
        best = [sense.column for sense in tag.senses if sense.column.name in best_columns(tag)]
        if inputs:
            best = [
                column
                for column in best
                if column.role not in ("score", "label") and (column.meaning == "region" or not tag.weak)
            ]
        names += [column.name for column in best]
    return list(dict.fromkeys(names))


def given(**fields: Any) -> Fields:
    """Only the fields that the question gives, so that the others keep their earlier values."""
    return {name: value for name, value in fields.items() if value}


def limit_in(tags: Tags) -> int | None:
    tag = first(tags, "limit") or next(filter(is_whole, tags), None)
    return int(as_limit(tag).numbers[0]) if tag else None


def days_in(tags: Tags) -> float | None:
    """How far back the question looks."""
    return next((tag.numbers[0] for tag in of_kind(tags, "period") if tag.numbers and tag.value == "past"), None)


def months_in(tags: Tags) -> int | None:
    days = days_in(tags)
    return max(1, round(days / TIME_UNITS["months"])) if days else None


def _narrows(tags: Tags, period: Tag) -> bool:
    """Whether a past period belongs to the question, and not to what the asker says around it."""
    clause = next(clause for clause in cut_after(tags, "stop", "comma") if period in clause)
    return bool(first(clause, "cue", "test", "clients")) and not first(clause, "me")


def _describes(tags: Tags, degree: Tag) -> bool:
    """Whether a vague word picks clients, as in "rich clients" or "with high balances", unlike "why is risk high"."""
    after = beside(tags, degree, 1)
    having = beside(tags, degree, -1, ("verb",)).kind in ("with", "who") and likeliest(after, is_number)
    return having or after.kind == "clients"
