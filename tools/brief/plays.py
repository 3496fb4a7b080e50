"""The play for one client's reason. Too much of a thing can raise a score as well as too little."""

import re

from tools.campaigns.playbook import Play, Playbook
from tools.scores.reasons import Reason
from tools.view import View

SHORTFALL = re.compile(r"(?i)\b(little|low|less|fewer|no longer|stopped)\b")  # in a play's heading
ABSENCE = re.compile(r"\b(since|inactiv\w+|idle|dormant|recency|without|last(?! \d))\b")  # where more means less use


def fitting_play(view: View, playbook: Playbook, reason: Reason) -> Play | None:
    """A play about too little of something is not for a client who has more of it than most."""
    play = playbook.play_for(reason.source.title)
    return None if play and SHORTFALL.search(play.name) and _is_ample(view, reason) else play


def _is_ample(view: View, reason: Reason) -> bool:
    """Against the rows that the models were trained on."""
    usual = next((item.reference for item in view.reports.drift.items if item.reference.name == reason.leading), None)
    if usual is None or usual.bins.edges is None or not isinstance(reason.value, int | float):
        return False
    place, counts = sum(edge < reason.value for edge in usual.bins.edges), usual.training.counts[:-1]
    below, above = sum(counts[:place]), sum(counts[place + 1 :])
    return below < above if ABSENCE.search(usual.title) else below > above
