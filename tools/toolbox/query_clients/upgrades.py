"""What a call logged by an earlier release means today."""

from typing import Any

from tools.access.catalog import CHURN_SCORES
from tools.arguments import Group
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
    if group.column is None or group.bands or (column := view.catalog[group.column]).kind != "number":
        return logged
    by_value = group.bands is None and column.whole_numbers and (column.maximum or 0) - (column.minimum or 0) <= 100
    return {**logged, "every": 1} if by_value else {**logged, "bands": even_edges(column)}


UPGRADES = [Upgrade("0.1.0", _as_in_first_release, retired=(r"95% interval of .*",))]
