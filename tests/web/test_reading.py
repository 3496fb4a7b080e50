"""The reading under an answer, as parts to click."""

import pandas as pd
from playwright.sync_api import expect

from assistant.web.server import create_app


def test_a_part_is_removed_or_changed_with_a_click(bank_workspace, shared, serve, visit, ask):
    rows = pd.read_csv(shared / "data/churn/Churn_Modelling.csv")
    page = visit(serve(create_app(bank_workspace, "127.0.0.1")))
    first, answers = ask(page, "How many German women are there?"), page.locator("article.answer")
    page.get_by_label("Your question").fill("half a thought")
    first.get_by_label("Remove: gender is Female").click()
    expect(answers).to_have_count(2)
    expect(answers.last).to_contain_text(f"{(rows.Geography == 'Germany').sum():,}")
    answers.last.get_by_label("Change: where geography is Germany").select_option(label="geography is Spain")
    expect(answers).to_have_count(3)
    expect(answers.last).to_contain_text(f"{(rows.Geography == 'Spain').sum():,}")
    expect(page.get_by_label("Your question")).to_have_value("half a thought")
