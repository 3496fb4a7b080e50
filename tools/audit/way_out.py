"""The one way out: whatever leaves the app is logged here first, with its files' hashes and every client in it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from churn_engine import __version__
from churn_engine.wording import counted
from churn_engine.workspace.campaigns import keep_ids
from churn_engine.workspace.erasure.person import clients_in
from churn_engine.workspace.exports import table_bytes
from churn_engine.workspace.files import replacing
from churn_engine.workspace.records import Entry, digest
from churn_engine.workspace.workspace import Workspace
from tools.access.turns import Export, Turn, new_answer_id
from tools.evidence import Evidence
from tools.view import View


@dataclass(frozen=True)
class WayOut:
    """One thing that is about to leave. `action` says by which door, as in "[download] contacts".

    `view` dates from before its rows were read, so that an erasure since then stops it.
    """

    workspace: Workspace
    view: View
    action: str
    answer_id: str = field(default_factory=new_answer_id)  # known beforehand, so that a file can quote it

    def log(
        self,
        text: str,
        *,
        evidence: Sequence[Evidence] = (),
        clients: Iterable[str] = (),
        files: Mapping[str, str] | None = None,
        problems: Sequence[str] = (),
    ) -> Entry:
        """`evidence` can be replayed. `clients` are any beyond those in it, and `files` maps names to hashes."""
        records = self.workspace.records
        named = {*clients, *(client for item in evidence for client in clients_in(dict(item)))}
        with records.transaction():  # an erasure finds the list with its entry, or neither
            export = Export(clients=keep_ids(records, named), files=dict(files or {}), problems=[*problems])
            turn = self._turn(text, evidence, export).model_dump(mode="json")
            return records.append("turn", self.answer_id, self.view.caller.user, turn, seen=self.view.key.position)

    def write_file(self, rows: pd.DataFrame, file: Path) -> None:
        """Writes a table of clients. The file takes its name only once it is logged."""
        content = table_bytes(self._marked(rows), file.suffix, self.view.manifest.provenance)
        with replacing(file) as draft:
            draft.write_bytes(content)
            self._log_rows(rows, {file.name: digest(content)})

    def write_to_database(
        self, rows: pd.DataFrame, url: str, table: str, password_variable: str | None, *, keep_others: bool
    ) -> None:
        """The rows are committed only once they are logged."""
        from churn_engine.workspace.database_export import writing  # SQLAlchemy is slow to import

        with writing(self._marked(rows), url, table, password_variable, keep_others=keep_others):
            self._log_rows(rows, {})

    def _marked(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(simulated=True) if self.view.manifest.settings.simulation else rows

    def _log_rows(self, rows: pd.DataFrame, files: Mapping[str, str]) -> None:
        self.log(f"{counted(len(rows), 'row')}.", clients=rows["client_id"].tolist(), files=files)

    def _turn(self, text: str, evidence: Sequence[Evidence], export: Export) -> Turn:
        manifest = self.view.manifest
        return Turn(
            answer_id=self.answer_id,
            status="answered",
            text=text,
            seconds=0,
            evidence=[*evidence],
            conversation=self.answer_id,
            question=self.action,
            view=self.view.key,
            calls=[*{item.call.model_dump_json(): item.call for item in evidence}.values()],
            planner="none",
            versions={"data": manifest.data_hash, "models": manifest.trained_in, "churn-assistant": __version__},
            export=export,
        )
