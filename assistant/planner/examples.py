"""Questions that fit the loaded data."""

from tools.access.sql import sql
from tools.query.filters import not_left_sql
from tools.view import View


def example_questions(view: View) -> list[str]:
    catalog, stages = view.catalog, view.manifest.stages
    inputs = catalog.with_role("input")
    category = next((c for c in (catalog.meaning("region"), *inputs) if c and 2 < len(c.values) < 10), None)
    number = next((c for c in (catalog.meaning("balance"), *inputs) if c and c.kind == "number"), None)
    by = f" by {category.title}" if category else ""
    questions = []
    if "churn" in stages:
        query = "SELECT client_id FROM clients WHERE {} ORDER BY churn_probability DESC, client_id LIMIT 1"
        riskiest = view.rows(*sql(query, not_left_sql(catalog)))
        questions += ["Which 10 clients are most likely to leave?"]
        questions += [f"Why does client {client_id} have that score?" for (client_id,) in riskiest]
        figure = "average churn risk" if view.manifest.has_history else "churn rate"
        questions += [f"What is the {figure}{by}?", "What drives churn risk the most?", "How accurate is the model?"]
    if "cascade" in stages or "churn" in stages:
        questions.append("Who should I call first this week?")
    if number and "churn" not in stages:
        questions.append(f"What is the median {number.title}{by}?")
    return [*questions, "What columns does this data have?"][:6]
