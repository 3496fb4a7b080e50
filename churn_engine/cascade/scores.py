"""The names and meanings of the cascade's score columns."""

from churn_engine.schema import score_column

# The score columns of the three likeliest destinations, each with that of its probability.
DESTINATIONS = (
    ("destination", "_destination_probability"),
    ("_destination_2", "_destination_2_probability"),
    ("_destination_3", "_destination_3_probability"),
)
SOURCES = (("source_product", "_product_probability"),)
# The column with every class's share of a client's expected outflow: a JSON object whose values add up to 1.
SHARES = {"source_product": "_product_shares", "destination": "_destination_shares"}
COLUMNS = (
    score_column(
        "outflow_probability", "number", "The chance that money leaves for another institution soon.", unit="rate"
    ),
    score_column("predicted_amount", "number", "How much leaves on average, if any does.", unit="money"),
    score_column("expected_outflow", "number", "The outflow probability times the predicted amount.", unit="money"),
    score_column("source_product", "category", "The product that the money most likely leaves, if any does."),
    score_column("destination", "category", "The institution that the money most likely goes to, if any does."),
)
