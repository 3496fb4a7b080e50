import re

import pytest

from churn_engine.errors import UserError


@pytest.fixture
def risky(book):
    query = "churned == 0 and salary_mandate == 0 and acquisition_channel == 'Broker' and 2000 < balance < 9000"
    return book.run().export().query(query).client_id.iloc[0]


def test_only_what_can_change_gets_a_play(book, call, frame, risky):
    kinds = {row[0].split(" (")[0]: row[2] for row in call(book, "explain_score", client_id=risky)[0].rows}
    assert (kinds["salary mandate"], kinds["acquisition channel"]) == ("can be discussed", "cannot be changed")
    for arguments in ({}, {"client_id": risky}):
        plays = frame(call(book, "suggest_actions", **arguments)[0])
        assert plays.set_index("reason").play["salary mandate (no)"] == "Salary no longer paid in"
        assert not plays.reason.str.contains("channel|age").any()


def test_the_banks_playbook_replaces_the_template(book, call, risky):
    (book.documents_folder / "Retention playbook.md").write_text(
        "# Plays\n\n## Salary mandates\n\nOffer the Zed bonus."
    )
    answer = call(book, "suggest_actions", client_id=risky)[0]
    assert "Offer the Zed bonus." in answer.summary
    assert {row[2] for row in answer.rows} <= {"Salary mandates", ""}


def test_a_damaged_playbook_is_named(book, call, risky):
    (book.documents_folder / "playbook.docx").write_bytes(b"cut short")
    with pytest.raises(UserError, match=r"playbook\.docx could not be read"):
        call(book, "suggest_actions", client_id=risky)


def test_no_what_if_multiplies_a_balance(book, call):
    clients = book.run().export().query("churned == 0 and 42_000 < balance < 58_000 or balance < 9000")
    changes = [row[0] for own in clients.client_id[:12] for row in call(book, "what_if", client_id=own)[0].rows]
    moves = re.findall(r"balance from ([\d,]+) to ([\d,]+)", " ".join(changes))
    ratios = [float(after.replace(",", "")) / float(before.replace(",", "")) for before, after in moves]
    assert ratios
    assert 0.49 < min(ratios) <= max(ratios) < 1.51
