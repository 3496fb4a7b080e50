"""The tool that says what matters before anyone asks."""

from churn_engine.errors import Unsupported
from churn_engine.wording import bulleted, sentences
from tools.arguments import PeriodText, Where
from tools.evidence import Finding
from tools.query.tables import Heading, table
from tools.story.briefing import Item, items
from tools.story.topics import Story
from tools.tool import tool
from tools.view import View

HEADINGS = (
    Heading("topic", "topic", "text"),
    Heading("clients", "clients concerned", "about"),
    Heading("money", "money concerned", "estimate"),
)
ORDER = (
    "What waits for you comes first, then the rest by the money concerned, or else by the clients. Topics overlap, "
    "so their figures do not add up."
)


@tool("What should I know today?")
def briefing(view: View, where: Where = (), period: PeriodText = None) -> list[Finding]:
    """The few findings that matter most to this caller: "what should I know?", or a summary for the board."""
    story = Story.of(view, where, period)
    found = items(story, is_of_period=period is not None)
    if not found:
        raise Unsupported("There is nothing to report on these clients. Widen the conditions, or ask for a count.")
    overview = table(
        HEADINGS,
        [[item.chapter.topic.title, item.clients, item.money] for item in found],
        title="Briefing",
        summary=sentences(bulleted("What matters most:", (_line(view, item) for item in found)), *story.notes),
        understood=f"a briefing on {story.words}",
        notes=[ORDER],
        detail=True,
        next_questions=[question for item in found if (question := item.chapter.next_question)],
    )
    return [overview, *(_evidence(finding) for item in found for finding in _tables(item))]


def _line(view: View, item: Item) -> str:
    """What "churn" means is said once, after the list."""
    return " ".join(item.chapter.sentences).replace(view.catalog.label_note, "").strip()


def _tables(item: Item) -> list[Finding]:
    return [finding for finding in item.chapter.evidence if finding.rows and (finding.summary or not finding.detail)]


def _evidence(found: Finding) -> Finding:
    """Another tool's table, to stand under the fold of this one's answer."""
    fields = {name: getattr(found, name) for name in Finding.model_fields}
    fields.update(summary="", understood="", next_questions=[], detail=True)
    return Finding.model_construct(**fields)
