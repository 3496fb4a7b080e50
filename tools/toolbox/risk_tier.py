"""One client's tier, and the signals that put them in it."""

from dataclasses import dataclass
from typing import Any

from churn_engine.reports.tiers import TierReport
from churn_engine.tiers.rule import MID_BAND
from churn_engine.wording import bulleted, counted, formatted, sentences
from tools.evidence import Finding
from tools.query.tables import table
from tools.scores.churn_model import about_client, chance_warning, subject
from tools.tool import has_model, tool
from tools.view import View

Row = dict[str, Any]
PRIVATE = "Literacy and voice are for the bank's own use: do not quote them to the client."
BANDS = "With neither literacy nor voice in this data, the tiers are bands of the churn probability."


@dataclass(frozen=True)
class Signal:
    """`points` is None where the signal is unknown. `reading` sets the value beside its threshold in words."""

    name: str
    value: float | str | None
    threshold: float | str | None
    points: float | None
    source: str
    reading: str = ""


@tool("Which rule set client {client}'s tier?", needs=has_model("tiers"))
def risk_tier(view: View, client_id: str) -> list[Finding]:
    """One client's risk tier, and the rule, values and thresholds that gave it."""
    report = view.reports.tiers
    client = view.client(client_id)
    signals = [_churn(view, client, report), _literacy(view, client, report), _voice(client, report)]
    by_rule = report.method == "rule"
    reason = _reason_by_rule(signals) if by_rule else _reason_by_bands(client, report)
    qualifier = _beside_low_probability(client, signals) if by_rule else BANDS
    opening = f"{subject(view, client, 'is', 'were')} in the {client['risk_tier']} tier,"
    return [
        Finding(
            title=f"Risk tier of client {client['client_id']}",
            summary=sentences(f"{opening} {reason}", qualifier, chance_warning(view)),
            columns=["client_id", "risk_tier", "churn_probability", "literacy_score", "voice_emotion"],
            formats=["text", "text", "percent", "metric", "text"],
            rows=[[client["client_id"], client["risk_tier"], *(signal.value for signal in signals)]],
            notes=[report.rule, PRIVATE] if by_rule else [],
            next_questions=about_client(view, client, besides=""),
        ),
        table(
            {"signal": "text", "value": "metric", "threshold": "metric", "points": "count", "source": "text"},
            [[item.name, item.value, item.threshold, item.points, item.source] for item in signals],
            title="Signals and thresholds",
            detail=not by_rule,
        ),
    ]


def _churn(view: View, client: Row, report: TierReport) -> Signal:
    probability, threshold, points = client["churn_probability"], report.churn_threshold, client["_tier_churn"]
    value, limit = _distinct_words(probability, threshold, "%")
    reading = f"a churn probability of {value}, {'over' if points else 'not over'} the threshold of {limit}"
    return Signal("churn probability", probability, threshold, points, view.churn_source.in_a_sentence, reading)


def _literacy(view: View, client: Row, report: TierReport) -> Signal:
    score, threshold, points = client.get("literacy_score"), report.literacy_threshold, client["_tier_literacy"]
    if score is None or threshold is None:
        return Signal("literacy", None, threshold, None, "no survey result or estimate")
    validation = view.reports.literacy.validation
    if client["_literacy_surveyed"] or validation is None:
        kind, source = "a surveyed", "surveyed"
    else:
        kind, source = "an estimated", f"estimated; nine in ten are within {validation.margin_90:.2f}"
    value, limit = _distinct_words(score, threshold, "f")
    reading = f"{kind} literacy score of {value}, {'under' if points else 'not under'} the threshold of {limit}"
    return Signal("literacy", score, threshold, points, source, reading)


def _voice(client: Row, report: TierReport) -> Signal:
    emotion = client.get("voice_emotion")
    if emotion is None:
        days = report.call_days
        source = f"no usable call in the last {counted(days, 'day')}" if days else "no calls in this data"
        return Signal("voice", None, "negative", None, source)
    day = f" on {client['_voice_date']:%Y-%m-%d}" if client["_voice_date"] else ""
    how = "recognised from the audio" if client["_voice_source"] == "heard" else "as recorded by the bank"
    return Signal("voice", emotion, "negative", client["_tier_voice"], f"call{day}, {how}", f"a {emotion} call{day}")


def _distinct_words(value: float, threshold: float, form: str) -> tuple[str, str]:
    """Both in words, with enough decimals that different numbers do not read the same."""
    fewest = 1 if form == "%" else 2
    pairs = [(f"{value:.{decimals}{form}}", f"{threshold:.{decimals}{form}}") for decimals in range(fewest, 7)]
    return next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])


def _reason_by_rule(signals: list[Signal]) -> str:
    def line(signal: Signal) -> str:
        if signal.points is None:
            return f"0 for {signal.name}, which is unknown: {signal.source}"
        return f"{signal.points:.0f} for {signal.reading}"

    total = int(sum(signal.points or 0 for signal in signals))
    return bulleted(f"with {counted(total, 'point')} (2 is mid, 3 is high):", map(line, signals))


def _reason_by_bands(client: Row, report: TierReport) -> str:
    high = report.churn_threshold
    return (
        f"with a churn probability of {formatted(client['churn_probability'], 'percent')}. The mid tier starts over "
        f"{formatted(MID_BAND * high, 'percent')} and the high tier over {formatted(high, 'percent')}."
    )


def _beside_low_probability(client: Row, signals: list[Signal]) -> str:
    """A word on why, where the tier and the probability seem to disagree."""
    tier, probability, over = client["risk_tier"], client["churn_probability"], signals[0].points
    if tier == "high" and probability < 0.5:
        return "They are still more likely to stay than to leave: high means far above the usual risk."
    if tier == "mid" and not over:
        return "The tier comes from literacy and voice alone, not from the churn probability."
    if tier == "mid" and probability >= 0.5:
        return "However high the churn probability, the high tier also needs low literacy or a negative call."
    return ""
