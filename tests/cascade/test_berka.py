import pytest

from examples import berka


@pytest.mark.heavy
def test_a_build_on_1993_foresees_the_first_quarter_of_1994(shared, tmp_path, monkeypatch):
    monkeypatch.setattr(berka, "SOURCE", shared / "data" / "berka")
    figures = berka.main(tmp_path)
    cascade, destination = figures["cascade"], figures.loc["destination macro-F1, repeat senders"]

    assert cascade["PR-AUC"] >= 0.98
    assert cascade["PR-AUC, no recent outflow"] >= 0.85
    assert destination["cascade"] >= destination["rule"] - 0.02
    assert cascade["expected outflow over actual"] == pytest.approx(1, abs=0.15)
    assert 0.75 <= cascade["inside the 80% range"] <= 0.85
