// Draws each [data-figure] element from the JSON script whose id it holds, and saves charts as images.
// A module runs once, however many charts on a page include it.

const NARROW_CHART_PIXELS = 640;
const LEGEND = { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", itemwidth: 34 };

// An image is the same on every screen and in either theme, so its sizes and colours are fixed.
const IMAGE = { width: 1000, height: 600, padding: 24, lineHeight: 17, charactersPerLine: 140, pngScale: 2 };
const IMAGE_COLOURS = { background: "#ffffff", text: "#1b1f27", muted: "#5b6270", line: "#e2e4e8" };
const IMAGE_FONT = "Helvetica, Arial, sans-serif";

let plotlyLoaded;

// plotly.js is large, so it is loaded only when a chart is drawn or saved.
function loadPlotly() {
  plotlyLoaded ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = document.querySelector("[data-plotly]").dataset.plotly;
    script.addEventListener("load", resolve);
    script.addEventListener("error", () => {
      // The next click tries again.
      plotlyLoaded = undefined;
      reject(new Error("plotly.js could not be loaded."));
    });
    document.head.append(script);
  });
  return plotlyLoaded;
}

function readFigure(id) {
  return JSON.parse(document.getElementById(id).textContent);
}

// Returns the theme's colour of that name. Plotly cannot read CSS variables, so an element resolves it.
function themeColour(name) {
  const probe = document.body.appendChild(document.createElement("span"));
  probe.style.color = `var(--${name})`;
  const resolved = getComputedStyle(probe).color;
  probe.remove();
  return resolved;
}

function styledAxes(layout, lineColour) {
  const defaults = { gridcolor: lineColour, zerolinecolor: lineColour, fixedrange: true, ticklabelstandoff: 4 };
  return { xaxis: { ...defaults, ...layout.xaxis }, yaxis: { ...defaults, ...layout.yaxis } };
}

// A label stands to the left of its point, so on a narrow chart only those in the right half have room.
function labelsInRightHalf({ annotations = [], xaxis }) {
  if (!xaxis?.range) return [];
  const [left, right] = xaxis.range;
  return annotations.filter((label) => label.x > (left + right) / 2);
}

function draw(element) {
  const { data, layout } = readFigure(element.dataset.figure);
  const isNarrow = element.clientWidth < NARROW_CHART_PIXELS;
  const themedLayout = {
    ...layout,
    ...styledAxes(layout, themeColour("line")),
    annotations: isNarrow ? labelsInRightHalf(layout) : layout.annotations,
    font: { family: getComputedStyle(element).fontFamily, size: isNarrow ? 11 : 12, color: themeColour("muted") },
    hoverlabel: { bgcolor: themeColour("panel"), bordercolor: themeColour("edge"), font: { color: themeColour("text") } },
    legend: { ...LEGEND },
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

// Returns the text as lines for plotly.js, which reads HTML tags in any text and wraps none.
function wrappedLines(text, charactersPerLine) {
  const line = new RegExp(`\\S.{0,${charactersPerLine - 1}}(?= |$)|\\S{${charactersPerLine}}`, "gu");
  const lines = text.replace(/\s+/g, " ").match(line) ?? [];
  return lines.map((words) => words.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"));
}

// An image travels without its page, so it gets a title, with the caveats, the caption and the source below that.
function imageFigure(downloads) {
  const { data, layout } = readFigure(downloads.dataset.downloads);
  const { title, caveats } = downloads.dataset;
  const caption = downloads.closest("figure")?.querySelector("figcaption")?.textContent ?? "";
  // A list that stands beside a board's tabs is about the whole view, and so about its chart.
  const leftOut = [...document.querySelectorAll(".tabs ~ .left-out summary")].map((line) => line.textContent).join(" ");
  // The address of a shared draft holds its link's secret, which must not travel with the image.
  const address = `${location.pathname}${location.search}`.replace(/(link(?::|%3A))[0-9a-f]{32}/gi, "$1hidden");
  const source = `Source: ${location.origin}${address}`;
  const subtitleLines = [caveats, caption, leftOut, source].flatMap((text) => wrappedLines(text, IMAGE.charactersPerLine));
  const headingHeight = 3 * IMAGE.padding + subtitleLines.length * IMAGE.lineHeight;
  const imageLayout = {
    ...layout,
    ...styledAxes(layout, IMAGE_COLOURS.line),
    width: layout.width ?? IMAGE.width,
    height: (layout.height ?? IMAGE.height) + headingHeight,
    title: {
      text: wrappedLines(title, IMAGE.charactersPerLine).join(" "),
      font: { size: 18, weight: "bold", color: IMAGE_COLOURS.text },
      subtitle: { text: subtitleLines.join("<br>"), font: { size: 12, color: IMAGE_COLOURS.muted } },
      x: 0,
      y: 1,
      xanchor: "left",
      yanchor: "top",
      pad: { t: IMAGE.padding, l: IMAGE.padding },
    },
    font: { family: IMAGE_FONT, size: 13, color: IMAGE_COLOURS.text },
    margin: { l: 80, r: 32, b: 72, ...layout.margin, t: headingHeight + (layout.margin?.t ?? 0) },
    paper_bgcolor: IMAGE_COLOURS.background,
    plot_bgcolor: IMAGE_COLOURS.background,
  };
  return { data, layout: imageLayout };
}

// plotly.js would make a PNG from a blob: address, which the content security policy forbids for images.
async function pngFromSvg(svgUrl) {
  const image = new Image();
  image.src = svgUrl;
  await image.decode();
  const canvas = new OffscreenCanvas(IMAGE.pngScale * image.width, IMAGE.pngScale * image.height);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return URL.createObjectURL(await canvas.convertToBlob({ type: "image/png" }));
}

async function save(downloads, format) {
  await loadPlotly();
  const figure = imageFigure(downloads);
  const { width, height } = figure.layout;
  const svgUrl = await Plotly.toImage(figure, { format: "svg", width, height });
  const link = document.createElement("a");
  link.href = format === "png" ? await pngFromSvg(svgUrl) : svgUrl;
  link.download = `${downloads.dataset.filename}.${format}`;
  link.click();
}

for (const downloads of document.querySelectorAll("[data-downloads]")) {
  const status = downloads.querySelector("[role=status]");
  for (const button of downloads.querySelectorAll("button")) {
    button.addEventListener("click", async () => {
      status.textContent = "";
      try {
        await save(downloads, button.value);
      } catch (error) {
        status.textContent = "The image could not be made. Please try again.";
        throw error;
      }
    });
  }
}

for (const element of document.querySelectorAll("[data-figure]")) {
  await loadPlotly();
  await draw(element);
  element.on("plotly_click", openClickedPoint);
  document.addEventListener("themechange", () => draw(element));
}
