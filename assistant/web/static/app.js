// Charts, and the few buttons that a form cannot be.

const SERIES = ["#14998a", "#e9a23b", "#5b7fe0", "#d8608f", "#8a6bd1", "#6aa84f", "#4bb3d6", "#97a0ad"];
const TIERS = { low: "#14998a", mid: "#e9a23b", high: "#dd5454", left: "#97a0ad" };
const LINES = "rgba(128, 140, 155, 0.22)";
const NARROW = 420;
let plotly;

// A long label would leave its bar no room, so it gets at most about half of the chart's width.
function wrapLabels(layout, width) {
  const line = new RegExp(`\\S.{0,${Math.max(12, Math.floor(width / 13))}}(?=\\s|$)|\\S+`, "g");
  const lines = layout.yaxis.categoryarray.map((label) => label.match(line) ?? [label]);
  layout.yaxis.labelalias = Object.fromEntries(lines.map((own, at) => [layout.yaxis.categoryarray[at], own.join("<br>")]));
  layout.yaxis.tickfont = { size: width < NARROW ? 10 : 12 };
  layout.height = Math.max(layout.height, 110 + lines.length * 16 * Math.max(...lines.map((own) => own.length)));
}

function loadPlotly() {
  plotly ??= new Promise((onload) => {
    document.head.append(Object.assign(document.createElement("script"), { src: "/web/plotly.js", onload }));
  });
  return plotly;
}

function paint(trace, color, ink, isAlone) {
  const values = trace.orientation === "h" ? trace.x : trace.y;
  for (const whiskers of [trace.error_x, trace.error_y]) Object.assign(whiskers ?? {}, { color: ink, thickness: 1, width: 3 });
  if (trace.type === "sankey") {
    Object.assign(trace.node, { color: trace.node.label.map((_, at) => SERIES[at % SERIES.length]), line: { width: 0 } });
    trace.link.color = trace.link.source.map((at) => `${trace.node.color[at]}55`);
    trace.textfont = { shadow: "none", color: ink };
  } else if (trace.type === "heatmap") {
    // See-through, so that the page's own ink can be read on every cell in either theme.
    const below = trace.zmid === 0 ? [[0, "rgba(216, 96, 143, 0.85)"], [0.5, "rgba(216, 96, 143, 0.04)"], [0.5, "rgba(20, 153, 138, 0.04)"]] : [[0, "rgba(20, 153, 138, 0.08)"]];
    Object.assign(trace, { colorscale: [...below, [1, "rgba(20, 153, 138, 0.85)"]], textfont: { color: ink } });
    trace.colorbar.outlinewidth = 0;
  } else if (trace.fill) {
    Object.assign(trace, { fillcolor: `${color}2e`, line: { ...trace.line, width: 0 } });
  } else if (isAlone && trace.type === "bar" && values.some((value) => value < 0)) {
    trace.marker = { color: values.map((value) => (value < 0 ? SERIES[2] : SERIES[1])) };
  } else {
    trace.marker = { color, size: 5, opacity: trace.mode === "markers" && values.length > 200 ? 0.45 : 1 };
    trace.line = { ...trace.line, color };
  }
}

async function draw(element) {
  const { data, layout, part } = JSON.parse(element.dataset.figure);
  if (data[0]?.orientation === "h" && element.clientWidth) wrapLabels(layout, element.clientWidth);
  element.style.height = `${layout.height}px`;
  await loadPlotly();
  await new Promise((next) => setTimeout(next)); // a task for each chart, so that a page of them still answers clicks
  if (!element.isConnected) return;
  const { color, fontFamily: family } = getComputedStyle(element);
  const names = [...new Set(data.map((trace) => trace.name))];
  for (const trace of data) {
    const own = TIERS[trace.name?.toLowerCase()] ?? SERIES[names.indexOf(trace.name) % SERIES.length];
    paint(trace, own, getComputedStyle(element.parentNode).color, data.length === 1);
  }
  for (const level of layout.shapes ?? []) {
    Object.assign(level, { line: { color, width: 1.5, dash: "dot" }, showlegend: true });
    layout.showlegend = true;
    if (names.length === 1) data.forEach((trace) => (trace.showlegend = false));
  }
  const axis = { gridcolor: LINES, zerolinecolor: LINES, automargin: true, fixedrange: true, ticklabelstandoff: 6, title: { standoff: 10, font: { size: 12 } } };
  const theme = {
    colorway: SERIES,
    font: { color, family, size: 12 },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    margin: { t: 22, r: 12, b: 16, l: 12 },
    legend: { orientation: "h", x: 0, y: 0, yref: "container", yanchor: "bottom" },
    modebar: { bgcolor: "transparent", color, activecolor: color },
    bargap: 0.35,
    barcornerradius: 3,
    xaxis: axis,
    yaxis: axis,
  };
  // The source is drawn into the figure, so that a saved picture carries it.
  const source = { text: [part, element.dataset.source].filter(Boolean).join(" · "), xref: "paper", yref: "paper", x: 1, y: 1, yanchor: "bottom", showarrow: false, font: { size: 10 }, opacity: 0.7 };
  const options = { responsive: true, displaylogo: false, modeBarButtons: [["toImage"]] };
  await Plotly.newPlot(element, data, { ...layout, annotations: [source], template: { layout: theme } }, options);
  followBars(element);
}

// A bar goes where its row's link in the same card goes. The links are there for the keyboard too.
function followBars(element) {
  const linkOf = ({ points: [{ customdata: row, data }] }) =>
    element.closest(".card")?.querySelector(`a[data-row~="${row}"], a[data-row="${row}.${data?.meta}"]`);
  element.on("plotly_click", (event) => linkOf(event)?.click());
  element.on("plotly_hover", (event) => element.classList.toggle("leads", Boolean(linkOf(event))));
  element.on("plotly_unhover", () => element.classList.remove("leads"));
}

// The briefing arrives after the rest of an empty chat, which is whole without it. Gradio allows no custom element there.
new MutationObserver(async () => {
  const place = document.querySelector(".opening:not([aria-live])");
  if (!place) return;
  place.ariaLive = "polite";
  const reply = await fetch("/briefing", { redirect: "manual" }).catch(() => null);
  if (reply?.ok) place.innerHTML = await reply.text();
}).observe(document.documentElement, { childList: true, subtree: true });

customElements.define(
  "evidence-chart",
  class extends HTMLElement {
    connectedCallback() {
      draw(this);
    }
    disconnectedCallback() {
      window.Plotly?.purge(this);
    }
  },
);

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submit]")) target.form.requestSubmit();
});

// The what-if's value offers those of the input that is chosen beside it.
document.addEventListener("focusin", ({ target }) => {
  if (!target.matches("[data-suggest]")) return;
  const lists = [...target.form.querySelectorAll("datalist")];
  target.setAttribute("list", lists.find((list) => list.dataset.column === target.form.elements.column.value)?.id ?? "");
});

document.addEventListener("click", async ({ target }) => {
  if (target.matches("[data-print]")) print();
  if (target.matches("[data-back]")) history.back();
  if (target.matches("[data-copy]")) {
    const text = document.getElementById(target.dataset.copy);
    getSelection().selectAllChildren(text);
    await navigator.clipboard.writeText(text.textContent);
    target.textContent = "Copied";
  }
});
