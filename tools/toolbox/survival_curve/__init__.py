"""The tool that says when clients leave."""

from typing import Literal

from pydantic import Field

from churn_engine.analysis import survival as engine
from churn_engine.errors import Unsupported, UserError
from tools.access.sql import Sql, sql
from tools.analyses.selecting import required_label, rows_of
from tools.arguments import Arguments, Group, PeriodText, Where
from tools.evidence import Finding
from tools.query.filters import some_clients
from tools.query.groups import Split, split_for
from tools.query.periods import LENGTHS, Period, parse_period
from tools.tool import tool
from tools.toolbox.survival_curve.answer import SurvivalAnswer
from tools.toolbox.survival_curve.lives import MONTHS_IN, Lives, lives
from tools.view import View

MOST_GROUPS = 100
GROUP_BANDS = 4


class SurvivalCurve(Arguments):
    where: Where = ()
    group: Group | None = None
    cohort: Literal["month", "quarter", "year"] | None = Field(None, description="Group by when clients joined")
    joined: PeriodText = None
    at: float | None = Field(None, gt=0, description="The tenure at which to give the share who are still here")
    unit: Literal["months", "years"] | None = Field(None, description="Of `at`; by default the tenure's own")


@tool("When do clients leave?", "Show retention by opening-year cohort")
def survival_curve(view: View, arguments: SurvivalCurve) -> list[Finding]:
    """When in their tenure clients leave: the retention curve, by group or cohort, and the lifetime to expect."""
    required_label(view.catalog)
    found = lives(view, arguments.where, [arguments.group] if arguments.group else [])
    if (arguments.cohort or arguments.joined) and not found.is_dated:
        raise Unsupported("This data does not say when clients joined. Cohorts need an opening date or monthly rows.")
    people, who = found.people, some_clients(arguments.where, found.people.catalog)
    if arguments.joined:
        (latest,) = people.catalog.fetch(sql("SELECT max(_joined)::INTEGER FROM {}", people.table))
        period = parse_period(arguments.joined, view.manifest.as_of or Period(latest, latest).end)
        people = people.only(Sql(f"_joined BETWEEN {period.first} AND {period.last}"))
        who += f" who joined {period.during}"
    split = _split(arguments, found)
    spell = {"_entry": Sql("_entry"), "_exit": Sql("_exit"), "_gone": Sql("_gone")}
    rows = rows_of(view, people, (), **spell, _group=split.key if split else Sql("0"))
    result = engine.survival_curve(rows, "_exit", "_gone", entry="_entry", group="_group" if split else None)
    if len(result.groups) > MOST_GROUPS:
        raise UserError(f"That makes {len(result.groups):,} groups. Choose a split with at most {MOST_GROUPS}.")
    answer = SurvivalAnswer(view, found, result, who, _at(arguments, found.unit))
    return answer.by_group(split) if split else answer.whole()


def _split(arguments: SurvivalCurve, found: Lives) -> Split | None:
    if arguments.cohort is None:
        return split_for(arguments.group, found.people.catalog, GROUP_BANDS) if arguments.group else None
    if arguments.group:
        raise UserError("Give a group or a cohort, not both. A condition can narrow either.")
    length = LENGTHS[arguments.cohort]
    # Those who joined before the data starts were never seen whole, so they make one group.
    earlier = -1 if found.starts is None else found.starts // length - 1

    def code(at: int) -> str:
        return f"before {code(earlier + 1)}" if at == earlier else Period.around(int(at) * length, length).code

    key = Sql(f"CASE WHEN _joined IS NOT NULL THEN greatest(_joined::INTEGER // {length}, {earlier}) END")

    def words(cohort: str) -> str:
        return f"those who joined {cohort if cohort.startswith('before') else f'in {cohort}'}"

    return Split(f"{arguments.cohort} joined", key, code, words, is_ordered=True)


def _at(arguments: SurvivalCurve, unit: str | None) -> float | None:
    if arguments.at is None or arguments.unit is None or unit is None:
        return arguments.at
    return round(arguments.at * MONTHS_IN[arguments.unit] / MONTHS_IN[unit], 6)
