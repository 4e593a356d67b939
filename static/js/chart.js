// Draws each [data-figure] element from the JSON script whose id it holds.
// plotly.js is large, so it is loaded last, and the page's tables show without waiting for it.
(() => {
  const NARROW_CHART_PIXELS = 640;
  const plotlyScript = document.createElement("script");
  plotlyScript.src = document.currentScript.dataset.plotly;

  // Returns the theme's colour of that name. Plotly cannot read CSS variables, so an element resolves it.
  function themeColour(name) {
    const probe = document.body.appendChild(document.createElement("span"));
    probe.style.color = `var(--${name})`;
    const resolved = getComputedStyle(probe).color;
    probe.remove();
    return resolved;
  }

  function draw(element) {
    const { data, layout } = JSON.parse(document.getElementById(element.dataset.figure).textContent);
    const isNarrow = element.clientWidth < NARROW_CHART_PIXELS;
    const lineColour = themeColour("line");
    const axisDefaults = { gridcolor: lineColour, zerolinecolor: lineColour, fixedrange: true, ticklabelstandoff: 4 };
    const themedLayout = {
      ...layout,
      xaxis: { ...axisDefaults, ...layout.xaxis },
      yaxis: { ...axisDefaults, ...layout.yaxis },
      // A narrow chart has no room for the points' labels.
      annotations: isNarrow ? [] : layout.annotations,
      font: { family: getComputedStyle(element).fontFamily, size: isNarrow ? 11 : 12, color: themeColour("muted") },
      hoverlabel: { bgcolor: themeColour("panel"), bordercolor: themeColour("edge"), font: { color: themeColour("text") } },
      legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", itemwidth: 34 },
      margin: { l: isNarrow ? 56 : 72, r: 20, t: 50, b: 64 },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      dragmode: false,
    };
    return Plotly.react(element, data, themedLayout, { displayModeBar: false, showSendToCloud: false, responsive: true });
  }

  // A point that leads to a page has that page's address as its customdata.
  function openClickedPoint({ points }) {
    const url = points[0].customdata;
    if (url) location.assign(url);
  }

  plotlyScript.addEventListener("load", async () => {
    for (const element of document.querySelectorAll("[data-figure]")) {
      await draw(element);
      element.on("plotly_click", openClickedPoint);
      document.addEventListener("themechange", () => draw(element));
    }
  });
  document.head.append(plotlyScript);
})();
