// Draws each [data-chart] from the figure beside it, in the colours of the current theme.

(() => {
  const CONFIG = { displayModeBar: false, responsive: true, showTips: false };
  const NARROW = 560;

  /** Plotly needs real colours, where figures name tokens such as var(--series-1). */
  function resolveColour(colour, probe) {
    probe.style.color = colour;
    return getComputedStyle(probe).color;
  }

  function withColours(value, probe, isColour = false) {
    if (typeof value === "string") {
      return isColour && value.startsWith("var(--") ? resolveColour(value, probe) : value;
    }
    if (Array.isArray(value)) return value.map((item) => withColours(item, probe, isColour));
    if (value === null || typeof value !== "object") return value;
    const entries = Object.entries(value);
    return Object.fromEntries(
      entries.map(([key, item]) => [key, withColours(item, probe, key.includes("color"))]),
    );
  }

  function followLink({ points: [point] }) {
    const position = [point.pointNumber].flat();
    const link = position.reduce((links, index) => links?.[index], point.data.links);
    if (link) location.assign(link);
  }

  async function draw(chart) {
    const probe = chart.appendChild(document.createElement("span"));
    const figure = withColours(JSON.parse(chart.querySelector("script").textContent), probe);
    probe.remove();
    const plot = chart.querySelector("div");
    const changes = (plot.clientWidth < NARROW && figure.narrow) || {};
    // A responsive plot takes its height from its element, which until now held a placeholder.
    plot.style.height = `${changes.height ?? figure.layout.height}px`;
    plot.querySelector(":scope > svg")?.remove();
    await Plotly.newPlot(plot, figure.data, figure.layout, CONFIG);
    await Plotly.relayout(plot, changes);
    plot.on("plotly_click", followLink);
    chart.dataset.chart = "drawn";
  }

  const drawAll = (selector) => document.querySelectorAll(selector).forEach(draw);

  document.addEventListener("themechange", () => drawAll("[data-chart]"));
  document.addEventListener("htmx:afterSettle", () => drawAll("[data-chart='']"));
  // Labels are measured as they are drawn, so the typeface has to be there first.
  document.fonts.ready.then(() => drawAll("[data-chart]"));
})();
