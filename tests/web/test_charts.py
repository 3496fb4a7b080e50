from playwright.sync_api import expect

from assistant.web.charts import figure
from assistant.web.server import create_app
from tools.evidence import Chart, Finding

MARKUP = "<a href=/x>West</a>"
TABLE = Finding(
    title="Churn",
    columns=["Area", "card", "age", "lowest", "low", "rate", "high", "highest"],
    column_keys=["region", "card", "age", "lowest", "low", "rate", "high", "highest"],
    formats=["text", "text", "number", *["percent"] * 5],
    labels={"card": {"0": "No", "1": "Yes"}},
    rows=[
        ["North", 0, 20, 0.01, 0.08, 0.1, 0.14, 0.2],
        ["North", 1, 30, 0.05, 0.15, 0.2, 0.26, 0.4],
        [MARKUP, 0, 40, 0.10, 0.22, 0.3, 0.39, 0.5],
    ],
)
INTERVAL = {"rate": ("low", "high")}
# Each chart, with what the browser must draw and how often.
CHARTS = [
    (Chart(kind="bar", x="region", y=["rate"], series="card", intervals=INTERVAL), {".point": 3, ".yerror": 3}),
    (Chart(kind="bar", x="age", y=["rate"], reference=("All", 0.2)), {".shapelayer path": 1}),
    (Chart(kind="line", x="age", y=["rate"], intervals=INTERVAL, steps=True), {".js-fill": 1, ".js-line": 3}),
    (Chart(kind="histogram", x="age", y=["rate"]), {".bars .point": 3}),
    (Chart(kind="box", x="age", y=["lowest", "low", "rate", "high", "highest"]), {"path.box": 3}),
    (Chart(kind="scatter", x="age", y=["rate"], series="card"), {".scatterlayer .point": 3}),
    (Chart(kind="heatmap", x="Area", y=["rate"], series="card"), {".hm image": 1}),
]
DRAW = """figure => {
    const chart = document.createElement("evidence-chart");
    chart.dataset.figure = figure;
    document.body.replaceChildren(chart);
}"""


def test_every_kind_of_chart_is_drawn_with_labels_as_text(small_workspace, serve, visit):
    page, manifest = visit(serve(create_app(small_workspace, "127.0.0.1"))), small_workspace.run().manifest
    page.goto(page.url.split("?")[0] + "data")
    for chart, marks in CHARTS:
        page.evaluate(DRAW, figure(TABLE.model_copy(update={"chart": chart}), manifest))
        drawn = page.locator("evidence-chart")
        for selector, count in marks.items():
            expect(drawn.locator(f".main-svg :is(.cartesianlayer, .layer-above) {selector}")).to_have_count(count)
        if chart.series:
            expect(drawn).to_contain_text("Yes")
        if chart.x != "age":
            expect(drawn).to_contain_text(MARKUP)
    bands = [["under 20,000", 3], ["20,000 to under 1,000,000", 2], ["1,000,000 and over", 1]]
    chart = Chart(kind="histogram", x="balance", y=["clients"])
    page.evaluate(DRAW, figure(Finding(title="", columns=["balance", "clients"], rows=bands, chart=chart), manifest))
    expect(page.locator(".xtick")).to_have_text(["<20k", "20k–1M", "1M+"])
