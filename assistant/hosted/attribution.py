"""Keeping each figure with its own client, group and field.

A clause that names another is refused. What a clause leaves unnamed, or names in other words, goes in a label after
the figure, so the reader always sees what the figure is.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from assistant.hosted.briefing import Results, Table
from assistant.hosted.directory import kind_of
from assistant.hosted.finding import TOKEN
from assistant.hosted.references import REFERENCE, Cell, Ungrounded, bare, key_columns, pointed_at
from assistant.hosted.words import words
from tools.catalog import Catalog
from tools.filters import clients_words
from tools.registry import parse_arguments

PEOPLE = ("[client_", "[name_")


def plain(name: str) -> str:
    return name.casefold() if TOKEN.search(name) else name.casefold().replace("_", " ")


@dataclass
class Clause:
    sentence: int
    names: set[str] = field(default_factory=set)
    cells: dict[int, Cell] = field(default_factory=dict)  # by where the reference starts
    text: str = ""


class Attribution:
    """Works on the prose as the model wrote it, with tokens."""

    def __init__(self, catalog: Catalog, results: Results) -> None:
        self._catalog, self._mask, self._tables = catalog, results.mask, results.tables
        self._titles = {column.name: column.title for column in catalog}
        tables = self._tables.values()
        self._fields = {
            plain(name) for column in catalog if not kind_of(column) for name in (column.name, column.title)
        }
        self._fields |= {name for table in tables for name in self._measures(table)}
        values = (str(value) for column in catalog if not kind_of(column) for value in column.values)
        self._groups = {plain(value) for value in values} - words("common_values")
        self._groups |= {key for table in tables for key in _row_keys(table)} - words("common_values")
        self._groups -= self._fields
        names = {name for name in self._fields | self._groups if re.search(r"[^\W\d]|\d-\d", name)}
        known = "|".join(map(re.escape, sorted(names, key=lambda name: (-len(name), name))))
        self.names = re.compile(rf"(?<!\w)(?:{known})(?!\w)|\[(?:CLIENT|NAME)_[A-Z_]+\]", re.IGNORECASE)

    def labels(self, prose: str) -> dict[int, str]:
        """The label of each cell that needs one, by where its reference starts."""
        labels = {}
        subjects: set[str] = set()
        named_in, used = -1, False
        for clause in self._clauses(prose):
            if own := {name for name in clause.names if name in self._groups or name.startswith(PEOPLE)}:
                subjects, named_in, used = own, clause.sentence, False
            at_hand = subjects if named_in == clause.sentence else set()
            for start, cell in clause.cells.items():
                # "For France, it is ..." and "She has ..." speak of the last subject. A total after a figure need not.
                self._check(cell, clause, subjects if cell.client or cell.keys else set() if used else at_hand)
                labels[start] = self._label(cell, clause, at_hand)
            used = used or bool(clause.cells)
        return labels

    def _clauses(self, prose: str) -> Iterator[Clause]:
        joints = "|".join(sorted(words("clause_joints")))
        parts = rf"(?P<cell>{REFERENCE.pattern})|(?P<name>{self.names.pattern})|(?P<stop>[.!?](?!\w)|\n)"
        clause, start = Clause(0), 0
        for part in re.finditer(rf"{parts}|[,;](?!\d)|\b(?:{joints})\b|\Z", prose, re.IGNORECASE):
            if part["name"]:
                clause.names.add(plain(part[0]))
            elif not part["cell"]:
                clause.text, start = prose[start : part.start()], part.end()
                yield clause
                clause = Clause(clause.sentence + bool(part["stop"]))
            elif (
                isinstance(cell := pointed_at(part, self._tables), Cell) and cell.table.real.tool != "search_documents"
            ):
                if cell.column in key_columns(cell.table) or TOKEN.fullmatch(cell.cells[cell.column]):
                    clause.names |= self._named([cell.cells[cell.column]])
                if cell.column not in key_columns(cell.table):
                    clause.cells[part.start()] = cell

    def _check(self, cell: Cell, clause: Clause, subjects: set[str]) -> None:
        sent = cell.table.sent
        own = self._named([self._field(cell), *cell.keys, *(sent.columns[at] for at in key_columns(cell.table))])
        rows = [row for table in self._tables.values() for row in table.sent.shown_rows() if cell.client in row]
        context = self._named([sent.title, sent.understood, *cell.cells, *(text for row in rows for text in row)])
        other_rows = _row_keys(cell.table) - {plain(key) for key in cell.keys} - {plain(cell.client or "")}
        rivals = subjects - own - context
        rivals |= clause.names & other_rows - own
        rivals |= clause.names & self._measures(cell.table) - own - self._named([self._scope(cell.table)])
        rivals |= {
            name
            for name in clause.names & self._fields - own - self._named([sent.title, sent.understood, sent.summary])
            if not any({*name.split()} <= {*mine.split()} or {*mine.split()} <= {*name.split()} for mine in own)
        }
        if rivals:
            whose = ", ".join([self._field(cell), *cell.keys.values(), *filter(None, [cell.client])])
            rival = min(rivals)
            raise Ungrounded(
                f"In “{clause.text.strip()}”, the reference is to {whose}, but the words speak of "
                f"{rival.upper() if rival.startswith(PEOPLE) else rival}. "
                "Give each figure its own clause, with its own subject and column."
            )

    def _label(self, cell: Cell, clause: Clause, subjects: set[str]) -> str:
        name = self._field(cell)
        counts_clients = name == "number of clients" and re.search(r"\} (clients|customers)\b", clause.text)
        parts = [] if counts_clients or {plain(name), plain(cell.heading)} & clause.names else [name]
        parts += [label for key, label in cell.keys.items() if plain(key) not in subjects | clause.names]
        if cell.client and plain(cell.client) not in subjects:
            parts.append(f"client {cell.client}")
        # Where calls differ, "Understood as" alone would not say which of them gave this figure.
        alike = [table for table in self._tables.values() if cell.heading in table.sent.columns]
        if len({self._scope(table) for table in alike}) > 1:
            parts.append(self._scope(cell.table))
        elif len({table.sent.understood for table in alike if table.sent.title == cell.table.sent.title}) > 1:
            parts += [cell.table.sent.understood] * (cell.client not in cell.cells)
        return ", ".join(parts)

    def _scope(self, table: Table) -> str:
        where = getattr(parse_arguments(table.real.tool, table.real.arguments), "where", ())
        return self._mask.text(clients_words(where, self._catalog), [table.real])

    def _field(self, cell: Cell) -> str:
        return self._titles.get(cell.heading, cell.heading.replace("_", " "))

    def _measures(self, table: Table) -> set[str]:
        headings = {name for at, name in enumerate(table.sent.columns) if at not in key_columns(table)}
        if table.real.tool == "search_documents":
            return set()
        return {plain(name) for heading in headings for name in (heading, self._titles.get(heading, heading))}

    def _named(self, texts: Iterable[str]) -> set[str]:
        return {plain(name) for text in texts for name in self.names.findall(text)}


def _row_keys(table: Table) -> set[str]:
    return {plain(bare(row[at])) for row in table.sent.shown_rows() for at in key_columns(table)}
