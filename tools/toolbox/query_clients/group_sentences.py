"""The sentences that lead figures by group: the highest and the lowest, or what the sort or the test asks for."""

from collections.abc import Sequence

import numpy as np

from churn_engine.analysis.association import chance_of_gaps
from churn_engine.wording import SMALL_GROUP, bulleted, counted, formatted, listed, ordinal, sentences
from tools.query.cells import Cell, adds_up, cell_conditions, shares
from tools.query.filters import among_words, clients_words, some_clients
from tools.query.groups import group_name, natural_order
from tools.query.literal import ORDERINGS
from tools.query.measures import is_churn_rate, measure_format, measure_words, value_text
from tools.query.question import Question
from tools.toolbox.query_clients.arguments import Having, QueryClients, Sort
from tools.toolbox.query_clients.ordering import sorted_measure
from tools.toolbox.query_clients.remarks import chance_words, when
from tools.toolbox.query_clients.table import COUNT, annualised

NAMED = 5
FEW_FIGURES = 4
TAIL = 0.05  # of the average band's clients


def group_summary(question: Question, arguments: QueryClients, cells: list[Cell], kept: list[Cell], groups: int) -> str:
    """`cells` are those of the `groups` that pass the tests, in order, and `kept` those that the limit leaves."""
    sort = arguments.sort or Sort()
    at = sorted_measure(arguments.sort, question)
    words = GroupWords(question, at or 0, cells if len(cells) == groups else [])
    if not groups:
        return "No client matches."
    only_sizes = words.measure != COUNT and all(test.measure == COUNT for test in arguments.having)
    if arguments.having and (not cells or not (arguments.limit or sort.percent or only_sizes)):
        return _passing(words, arguments.having, cells, groups)
    if not (valued := words.valued(cells)) or not kept:
        return "No group has such a figure." if kept else f"There are only {counted(len(cells), 'group')}."
    among = f" Only groups whose {_tests_words(words, arguments.having)} are counted." if arguments.having else ""
    if question.measures[words.at].running:
        return _running_total(words, valued)
    if at is not None and (sort.per or sort.skip or len(kept) < len(cells)):
        return _ranking(words, sort, valued, words.valued(kept)) + among
    group, *others = question.groups
    if groups == 1 and group.where and not others and valued[0].keys[0]:
        nobody = some_clients((*question.where, *group.where), question.catalog)
        return f"There are no {nobody} to compare. The {words.subject} is {words.value(valued[0])}."
    crossed = _leavers_and_stayers(words, valued) or ("" if arguments.sort or among else _commonest(words, valued))
    return (crossed or _ends(words, valued, arguments.sort)) + among


def further_figures(question: Question, arguments: QueryClients, cells: list[Cell]) -> list[str]:
    """A sentence for each of the first other figures asked for. Many figures of one column are left to the table."""
    if question.timeline or not question.splits or arguments.sort or arguments.having or arguments.limit:
        return []
    columns, lines = [measure.column for measure in question.measures], []
    for at, measure in list(enumerate(question.measures))[1:]:
        is_news = len(columns) <= FEW_FIGURES or columns.index(measure.column) == at
        words = GroupWords(question, at)
        if (measure.running or (is_news and measure.column)) and len(valued := words.valued(cells)) > 1:
            lines.append(_running_total(words, valued) if measure.running else _ends(words, valued, None))
    return lines[:FEW_FIGURES]


class GroupWords:
    """Names groups with their figure for the measure `at`. A count also gives its share of the `whole`."""

    def __init__(self, question: Question, at: int = 0, whole: Sequence[Cell] = ()) -> None:
        self.question, self.at, self.measure = question, at, question.measures[at]
        self.form = measure_format(self.measure, question.catalog)
        parts = shares(question, list(whole), at) if self.measure == COUNT and whole and not question.timeline else ()
        self._shares = dict(zip((cell.keys for cell in whole), parts, strict=False))

    @property
    def subject(self) -> str:
        """As in "churn rate of inactive clients in 2025"."""
        question, who = self.question, some_clients(self.question.where, self.question.catalog)
        name = measure_words(self.measure, question.catalog)
        during = "" if question.timeline else when(question, self.measure)
        if name.endswith(" of clients"):
            return f"{name.removesuffix('clients')}{who}{during}"
        link = "among" if " of " in name else "of"
        return name + (f" {link} {who}" if question.where or question.catalog.scope else "") + during

    def valued(self, cells: Sequence[Cell]) -> list[Cell]:
        return [cell for cell in cells if cell.figures[self.at].value is not None and None not in cell.keys]

    def is_tiny(self, cell: Cell) -> bool:
        """Whether chance may well have made the figure, which it cannot do to a count, a total or a record."""
        is_exact = adds_up(self.measure) or self.measure.stat in ("min", "max", "distinct")
        return not is_exact and cell.figures[self.at].clients < SMALL_GROUP

    def sizeable(self, cells: list[Cell]) -> list[Cell]:
        """The groups that a headline may rest on; smaller ones, if fewer than two are. A band's far tail is not one."""
        is_banded = any(split.is_banded for split in self.question.splits) and not adds_up(self.measure)
        least = TAIL * sum(cell.clients for cell in cells) / len(cells) if is_banded else 0
        large = [cell for cell in cells if not self.is_tiny(cell) and cell.clients >= least]
        modest = [cell for cell in cells if cell.clients >= SMALL_GROUP / 3]
        return next((some for some in (large, modest) if len(some) > 1), cells)

    def name(self, cell: Cell, *, dated: bool = True) -> str:
        """Crossed groups of people become one phrase: "inactive clients with 4 products"."""
        question, at = self.question, self.question.time_at
        names = [group_name(question.view, split, key) for split, key in zip(question.splits, cell.keys, strict=True)]
        time = names.pop(at) if at is not None else ""
        tests = cell_conditions(cell, question) if len(names) > 1 and any("clients" in name for name in names) else ()
        who = clients_words(tests, question.catalog.unscoped) if tests else " / ".join(names)
        return " in ".join(filter(None, (who, time))) if dated else who

    def value(self, cell: Cell) -> str:
        return value_text(self.measure, cell.figures[self.at].value, self.question.catalog)

    def with_figure(self, cell: Cell) -> str:
        figure, details = cell.figures[self.at], [self.value(cell)]
        if self.is_tiny(cell):
            details.append(f"from only {counted(max(round(figure.clients), 1))}")
        elif is_churn_rate(self.measure, self.question.catalog):
            details.append(f"{figure.hits:,} of {figure.clients:,.0f}")
            if figure.value > 1:
                details.append(f"or {formatted(annualised(figure, self.question) / 12, 'percent')} a month")
        elif (share := self._shares.get(cell.keys)) is not None:
            details.append(f"or {formatted(share, 'percent')}")
        return f"{self.name(cell)} ({', '.join(details)})"

    def first_few(self, cells: Sequence[Cell], most: int = NAMED) -> str:
        if len(cells) <= most:
            return listed(map(self.with_figure, cells))
        return listed([*map(self.with_figure, cells[: most - 1]), counted(len(cells) - most + 1, "other group")])


def _running_total(words: GroupWords, cells: list[Cell]) -> str:
    """Where it passes its half, and where it ends."""
    total = cells[-1].figures[words.at].value
    half = next((cell for cell in cells if cell.figures[words.at].value >= total / 2), cells[-1])
    marks = dict.fromkeys([half, cells[-1]] if len(words.question.splits) == 1 else cells[-1:])
    return f"The {words.subject} reaches {listed(f'{words.value(cell)} by {words.name(cell)}' for cell in marks)}."


def _ends(words: GroupWords, valued: list[Cell], sort: Sort | None) -> str:
    if len(valued) == 1:
        return f"There is one group, with this {words.subject}: {words.with_figure(valued[0])}."
    descending, large = sort is None or sort.descending, words.sizeable(valued)
    ranked = sorted(large, key=lambda cell: cell.figures[words.at].value, reverse=descending)
    first, last = (cell.figures[words.at].value for cell in (ranked[0], ranked[-1]))
    if first == last:
        return f"The {words.subject} is {words.value(large[0])} in every {'' if large == valued else 'sizeable '}group."
    if words.measure == COUNT and not words.question.timeline:
        head, *rest = ranked if len(ranked) <= NAMED else ranked[:3]
        among = clients_words(words.question.where, words.question.catalog) + when(words.question, COUNT)
        end = "largest" if descending else "smallest"
        return f"Among {among}, the {end} group is {words.with_figure(head)}, then {words.first_few(rest)}."
    more, most, least = ("higher", "highest", "lowest") if descending else ("lower", "lowest", "highest")
    if len(valued) == 2 and words.form != "text":
        gap = formatted(abs(first - last), "points" if words.form == "percent" else words.form).removeprefix("+")
        return f"The {words.subject} is {more} for {' than for '.join(map(words.with_figure, ranked))}, by {gap}."
    tops, bottoms = ([cell for cell in ranked if cell.figures[words.at].value == value] for value in (first, last))
    lead = f"The {words.subject} is {most} for {words.first_few(tops, 3)}"
    # Of many totals, the smallest is no news.
    if adds_up(words.measure) and len(valued) > NAMED and not words.question.timeline:
        return f"{lead}, then {words.first_few(ranked[len(tops) :][:2])}."
    return sentences(f"{lead} and {least} for {words.first_few(bottoms, 3)}.", _beyond(words, valued, large, sort))


def _leavers_and_stayers(words: GroupWords, cells: list[Cell]) -> str:
    """For a count by who left and by something else: the group that is most unlike among the two."""
    question, label = words.question, words.question.catalog.label
    columns = [split.column for split in question.splits]
    if label is None or words.measure != COUNT or question.timeline or len(columns) != 2 or label not in columns:
        return ""
    at = columns.index(label)
    split, keys = question.splits[1 - at], list(dict.fromkeys(cell.keys[1 - at] for cell in cells))
    counts = np.zeros((2, len(keys)))
    for cell in cells:
        counts[int(cell.keys[at] in label.yes), keys.index(cell.keys[1 - at])] += cell.clients
    if not counts.sum(axis=1).all() or len(keys) < 2 or split.overlaps:
        return ""
    stayers, leavers = counts / counts.sum(axis=1, keepdims=True)
    top = int(np.argmax(leavers - stayers))
    among = f" among {clients_words(question.where, question.catalog)}" if question.where else ""
    return (
        f"By {split.heading}, leavers{among}{when(question, COUNT)} differ from stayers most for "
        f"{group_name(question.view, split, keys[top])}: {formatted(leavers[top], 'percent')} of leavers, against "
        f"{formatted(stayers[top], 'percent')} of stayers. "
        f"The difference {chance_words(chance_of_gaps(counts[1], counts.sum(axis=0)))}."
    )


def _commonest(words: GroupWords, cells: list[Cell]) -> str:
    """For a count by two splits: the commonest group of the first, in each of the second's."""
    question = words.question
    if words.measure != COUNT or question.timeline or len(question.splits) != 2 or question.splits[0].overlaps:
        return ""
    (first, second), keys, lines = question.splits, {cell.keys[1] for cell in cells}, []
    if not (1 < len(keys) <= 2 * NAMED and first.column and second.column):
        return ""
    for key in sorted(keys, key=natural_order):
        own = [cell for cell in cells if cell.keys[1] == key]
        top = max(own, key=lambda cell: cell.clients)
        ties = listed(group_name(question.view, first, cell.keys[0]) for cell in own if cell.clients == top.clients)
        part = f"{top.clients:,} of {sum(cell.clients for cell in own):,}"
        lines.append(f"{group_name(question.view, second, key)}: {ties} ({part})")
    among = among_words(question.where, question.catalog) + when(question, COUNT)
    return bulleted(f"The commonest {first.heading} for each {second.heading}{among}:", lines)


def _beyond(words: GroupWords, valued: list[Cell], large: list[Cell], sort: Sort | None) -> str:
    """A small group that goes further than the headline's. A tiny one is named only where it leads a sorted table."""
    descending, is_sorted = sort is None or sort.descending, sort is not None
    ahead = (max if descending else min)([*large, *valued], key=lambda cell: cell.figures[words.at].value)
    is_worth_it = ahead not in large and (is_sorted or not words.is_tiny(ahead))
    if is_worth_it:
        return f"It is {'higher' if descending else 'lower'} still for {words.with_figure(ahead)}."
    named, every = ([cell.figures[words.at].value for cell in cells] for cells in (large, valued))
    return "" if (min(named), max(named)) == (min(every), max(every)) else "That leaves the smallest groups aside."


def _ranking(words: GroupWords, sort: Sort, valued: list[Cell], kept: list[Cell]) -> str:
    end = (f"{ordinal(sort.skip + 1)} " if sort.skip else "") + ("highest" if sort.descending else "lowest")
    if sort.per:
        per = words.question.catalog[sort.per].title if sort.per in words.question.catalog else sort.per
        more = [f"{len(kept) - 2 * NAMED:,} more in the table"] if len(kept) > 2 * NAMED else []
        return bulleted(
            f"The {end} {words.subject} for each {per}:", [*map(words.with_figure, kept[: 2 * NAMED]), *more]
        )
    large = [cell for cell in valued if not words.is_tiny(cell)]
    if sort.skip or not any(map(words.is_tiny, kept)) or not large:
        return f"The {words.subject} is {end} for {words.first_few(kept)}."
    return (
        f"Of the groups with {SMALL_GROUP} clients or more, the {words.subject} is {end} for "
        f"{words.first_few(large[: len(kept)])}. With smaller ones, it is {words.first_few(kept, 3)}."
    )


def _passing(words: GroupWords, tests: Sequence[Having], cells: list[Cell], groups: int) -> str:
    question = words.question
    whom = f" among {clients_words(question.where, question.catalog)}" if question.where else ""
    during = "" if question.timeline else when(question, words.measure)
    found = f"{len(cells):,} of {counted(groups, 'group')}" if cells else f"none of the {counted(groups, 'group')}"
    named = f": {words.first_few(cells)}" if cells else ""
    return f"The {_tests_words(words, tests)} for {found}{whom}{during}{named}."


def _tests_words(words: GroupWords, tests: Sequence[Having]) -> str:
    """As in "churn rate is over 20%"."""
    catalog, parts = words.question.catalog, []
    for test in tests:
        bar = "the average group's" if adds_up(test.measure) else "the overall one"
        if test.value != "overall":
            bar = formatted(test.value, measure_format(test.measure, catalog))
        parts.append(f"{measure_words(test.measure, catalog)} is {ORDERINGS[test.op]} {bar}")
    return listed(parts)
