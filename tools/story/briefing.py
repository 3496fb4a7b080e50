"""The few findings that each kind of reader should have first, with what waits for them in the log."""

from dataclasses import dataclass
from typing import Any

from churn_engine.wording import counted, listed
from churn_engine.workspace.contacts import due_calls, ruling
from churn_engine.workspace.notes import notes_in
from tools.arguments import Filter
from tools.brief.contacts import current_among
from tools.evidence import Finding
from tools.query.tables import Heading, table
from tools.story.chapters import Chapter, Topic, chapter
from tools.story.topics import Story
from tools.toolbox.data_quality import data_quality
from tools.toolbox.drift_report import drift_report
from tools.toolbox.fairness_report import fairness_report
from tools.toolbox.portfolio_trend.arguments import PortfolioTrend
from tools.toolbox.priority_list import priority_list
from tools.view import View

FIRST_CALLS = 5
NAMED = 3


@dataclass(frozen=True)
class Item:
    """A finding with how much it concerns. One that `waits` for the reader comes before any other."""

    chapter: Chapter
    clients: float | None = None
    money: float | None = None
    waits: bool = False

    @property
    def rank(self) -> tuple[Any, ...]:
        return self.waits, self.money or 0, self.clients or 0


def items(story: Story, *, is_of_period: bool = False) -> list[Item]:
    """Largest first. A period asks what happened, whoever asks; and an audit covers no group of its own."""
    caller = story.view.caller
    if caller.book and not is_of_period:
        found = _for_manager(story)
    elif caller.role == "governance" and not (is_of_period or story.where):
        found = _for_auditor(story)
    else:
        found = _for_analyst(story)
    return sorted((item for item in found if item.chapter.summary), key=lambda item: item.rank, reverse=True)


def _for_analyst(story: Story) -> list[Item]:
    ahead = [_item(story, topic) for topic in (story.at_risk(), *story.destinations())]
    if story.view.catalog.label is None:
        return [*ahead, _first_calls(story)]
    lost, change = _item(story, story.lost()), chapter(story.view, story.change())
    rates = [change] if story.period and change.evidence else [chapter(story.view, story.attrition()), change]
    # A rate is about the same leavers as the loss, and is read before it.
    return [*(Item(rate, lost.clients, lost.money) for rate in rates), lost, _item(story, story.pockets()), *ahead]


def _for_manager(story: Story) -> list[Item]:
    movers = Topic("Who moved", (PortfolioTrend(show="movers", where=story.where, limit=FIRST_CALLS),))
    rest = [_item(story, topic) for topic in (story.lost(), story.at_risk(), movers)]
    return [_first_calls(story), *rest, _waiting(call_backs(story.view, story.where))]


def _for_auditor(story: Story) -> list[Item]:
    topics = (
        Topic("Drift", (drift_report.given(),)),
        Topic("Gaps", (fairness_report.given(),), next_question="How accurate is the model?"),
        Topic("The data", (data_quality.given(),)),
    )
    return [*(_item(story, topic) for topic in topics), _waiting(approvals(story.view))]


def _first_calls(story: Story) -> Item:
    found = chapter(story.view, Topic("Whose money is going", (priority_list.given(FIRST_CALLS, story.where),)))
    amounts = found.column("expected_outflow") or found.column("balance_at_risk")
    return Item(found, len(found.column("client_id")), sum(filter(None, amounts)) or None)


def _item(story: Story, topic: Topic) -> Item:
    found = chapter(story.view, topic)
    clients, money = (next(iter(found.column(key)), None) for key in (topic.clients, topic.money))
    return Item(found, clients, money)


def _waiting(finding: Finding) -> Item:
    return Item(Chapter(Topic(finding.title, ()), [finding]), len(finding.rows), waits=bool(finding.rows))


def call_backs(view: View, where: Filter) -> Finding:
    """Current clients whose last call was not answered, or whose day to be called again has come."""
    contacts = view.contacts()
    unanswered = (call for call in ruling(contacts).values() if call.data["outcome"] == "no_answer")
    due = {call.subject: call.at[:10] for call in unanswered if not call.data["until"]}
    due |= {client: call.data["until"] for client, call in due_calls(contacts, view.key.asked_on).items()}
    current = current_among(view, due, where)
    rows = sorted(([client, day] for client, day in due.items() if client in current), key=lambda row: row[::-1])
    first = listed(row[0] for row in rows[:NAMED])
    lead = f"{counted(len(rows))} {'are' if rows[1:] else 'is'} due a call back{', first' if rows[NAMED:] else ':'}"
    return Finding(
        title="Due a call back",
        summary=f"{lead} {first}." if rows else "No one is due a call back.",
        columns=["client_id", "due since"],
        formats=["text", "text"],
        rows=rows,
        next_questions=[f"Tell me about client {row[0]}" for row in rows[:1]],
    )


def approvals(view: View) -> Finding:
    notes = notes_in(view.log_entries("note"))
    rows = [[note.id, note.standing[-1].at[:10]] for note in notes if note.status == "submitted"]
    rows.sort(key=lambda row: row[::-1])
    lead = f"{counted(len(rows), 'review note')} {'await' if rows[1:] else 'awaits'} approval"
    summary = f"{lead}, since {rows[0][1]}." if rows else "No review note awaits approval."
    headings = [Heading("note_id", "note", "text"), Heading("submitted", "submitted", "text")]
    return table(headings, rows, title="Notes that await approval", summary=summary)
