"""The names and meanings of the cascade's score columns."""

from churn_engine.schema import Column, Kind, Unit

# The score columns of the three likeliest destinations, each with that of its probability.
DESTINATIONS = (
    ("destination", "_destination_probability"),
    ("_destination_2", "_destination_2_probability"),
    ("_destination_3", "_destination_3_probability"),
)
SOURCES = (("source_product", "_product_probability"),)
# The column with every class's share of a client's expected outflow: a JSON object whose values add up to 1.
SHARES = {"source_product": "_product_shares", "destination": "_destination_shares"}


def _score(name: str, kind: Kind, unit: Unit | None, note: str) -> Column:
    return Column(name=name, kind=kind, role="score", title=name.replace("_", " "), unit=unit, note=note)


COLUMNS = (
    _score("outflow_probability", "number", "rate", "The chance that money leaves for another institution soon."),
    _score("predicted_amount", "number", "money", "How much leaves on average, if any does."),
    _score("expected_outflow", "number", "money", "The outflow probability times the predicted amount."),
    _score("source_product", "category", None, "The product that the money most likely leaves, if any does."),
    _score("destination", "category", None, "The institution that the money most likely goes to, if any does."),
)
