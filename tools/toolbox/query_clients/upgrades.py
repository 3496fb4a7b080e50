"""What a call logged by an earlier release means today."""

from typing import Any

from tools.arguments import Group
from tools.catalog import CHURN_SCORES
from tools.groups import is_banded
from tools.query.bands import even_edges
from tools.tool import Upgrade
from tools.view import View


def _as_in_first_release(view: View, logged: dict[str, Any]) -> dict[str, Any]:
    """It read the latest month as stored, cut even bands, and left out leavers only from a ranking by churn risk."""
    ranked = (logged.get("sort") or {}).get("column") or ""
    is_list = not (logged.get("measures") or logged.get("group_by"))
    by_risk = is_list and ranked.casefold() in (*CHURN_SCORES, "risk_tier")
    groups = [_with_even_bands(view, group) for group in logged.get("group_by", ())]
    return {"include_leavers": not by_risk, **logged, "group_by": groups, "as_stored": True}


def _with_even_bands(view: View, logged: dict[str, Any]) -> dict[str, Any]:
    group = Group.model_validate(logged)
    if group.column and not group.bands and is_banded(group, view.catalog[group.column]):
        return {**logged, "bands": even_edges(view.catalog[group.column])}
    return logged


UPGRADES = [Upgrade("0.1.0", _as_in_first_release, retired=(r"95% interval of .*",))]
