"""The voice model's card, from its report."""

from collections import Counter
from importlib.resources import files

from churn_engine.reports.tiers import HeadReport, VoiceFigures, VoiceReport
from churn_engine.wording import ReportTable, counted, escaped, formatted, listed

CONDITION_TITLES = {"recorded": "As recorded", "telephone": "Telephone band with noise"}


def voice_card(report: VoiceReport) -> str:
    return _template("card").format(
        call_days=report.call_days,
        given=counted(report.calls["given"], "call"),
        heard=counted(report.calls["heard"], "call"),
        model=_model(report.head) if report.head else f"No audio was analysed. {escaped(report.no_head or '')}",
        unknown=_unknown(report),
        cache_days=report.cache_days,
    )


def results_table(head: HeadReport) -> ReportTable:
    rows = [
        [title, CONDITION_TITLES[condition], *_cells(figures)]
        for title, by_condition in (("VGG16 head", head.model), ("MFCC baseline", head.baseline))
        for condition, figures in by_condition.items()
    ]
    caution = (
        "Some clips name no speaker or client, so a voice may be in both training and test: the figures may flatter."
    )
    return ReportTable(
        title="Negative against positive, on speakers left out of training",
        columns=[
            "Model",
            "Audio",
            "Balanced accuracy",
            "95% interval",
            "Recall of negative",
            "Recall of positive",
            "Mean recall of emotions",
        ],
        rows=rows,
        formats=["text", "text", "metric", "text", "metric", "metric", "metric"],
        notes=[] if head.speakers_known else [caution],
    )


def _cells(figures: VoiceFigures) -> list[float | str]:
    interval = " to ".join(formatted(bound, "metric") for bound in figures.interval)
    recalls = figures.negative_recall, figures.positive_recall, figures.emotion_recall
    return [figures.balanced_accuracy, interval, *recalls]


def confusion_table(head: HeadReport) -> ReportTable:
    counts = head.model["recorded"].confusion
    return ReportTable(
        title="Labelled emotion (rows) against heard emotion, as recorded",
        columns=["Labelled", *head.emotions],
        rows=[[emotion, *row] for emotion, row in zip(head.emotions, counts, strict=True)],
    )


def _model(head: HeadReport) -> str:
    chosen = ReportTable(
        title="The candidates that the head averages",
        columns=["Features", "Penalty", "Speaker intercepts"],
        rows=[[listed(one.features), one.penalty, one.speaker_intercepts] for one in head.chosen],
    )
    tables = "\n\n".join(table.markdown() for table in (results_table(head), confusion_table(head), chosen))
    return _template("head").format(**dict(head), tables=tables).strip()


def _unknown(report: VoiceReport) -> str:
    reasons = Counter(clip.reason for clip in report.unusable)
    lines = [f"- {counted(count, 'recording')}: {reason}." for reason, count in sorted(reasons.items())]
    if report.set_aside:
        lines.append(
            f"- {counted(report.set_aside, 'call')}: a given emotion that is not one of the above was set aside."
        )
    return "\n".join(lines) or "There were none in this run."


def _template(name: str) -> str:
    return files("prompts").joinpath(f"voice/{name}.md").read_text(encoding="utf-8")
