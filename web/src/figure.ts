/** A chart that follows the window and the theme, and that saves as SVG or PNG. */

import * as Plot from "@observablehq/plot";
import { button, fill, h } from "./dom";
import { download } from "./files";
import { subject } from "./format";
import type { Comparison, Odds, Report } from "./reports";
import { isDark, theme } from "./theme";

/** A saved chart has no style sheet, so its colours are spelt out. */
export interface Ink {
  paper: string;
  text: string;
  quiet: string;
  main: string;
  other: string;
  /** For what is as likely as equal odds would make it. */
  even: string;
  series: string[];
}

const LIGHT: Ink = {
  paper: "#ffffff",
  text: "#1b2422",
  quiet: "#5a6764",
  main: "#12917a",
  other: "#d9822b",
  even: "#eef2f1",
  series: ["#12917a", "#d9822b", "#3b7dd8", "#b05fb0", "#7a8582", "#c9a800"],
};
const DARK: Ink = {
  paper: "#1a2120",
  text: "#e6eeec",
  quiet: "#9aaaa6",
  main: "#2aa58d",
  other: "#c97a2e",
  even: "#27302e",
  series: ["#2aa58d", "#e09448", "#5d9bf0", "#c784c7", "#9aa5a2", "#d8bd3a"],
};
const FONT = "system-ui, -apple-system, 'Segoe UI', sans-serif";
const SVG = "http://www.w3.org/2000/svg";
/** The width of a saved chart, and the room around it. */
const SAVED = 760;
const MARGIN = 20;

/** A report on one game or on several. */
type Charted = Report & Partial<Pick<Odds, "check"> & Pick<Comparison, "games">>;

export type Drawing = (width: number, ink: Ink) => Plot.PlotOptions;

const ink = (): Ink => (isDark() ? DARK : LIGHT);

function plot(draw: Drawing, width: number, title: string): Element {
  const style = { fontFamily: FONT, fontSize: "12px", color: ink().text, background: "none", overflow: "visible" };
  const chart = Plot.plot({ width, style, ariaLabel: title, ...draw(width, ink()) });
  chart.setAttribute("role", "img");
  return chart;
}

/** A sentence as lines that fit a saved chart. Nothing is left out. */
function wrapped(sentence: string, font: string): string[] {
  const ruler = new OffscreenCanvas(1, 1).getContext("2d");
  if (ruler) {
    ruler.font = font;
  }
  // Whoever opens the file may have a wider font.
  const fits = (line: string): boolean => 1.08 * (ruler?.measureText(line).width ?? 0) <= SAVED - 2 * MARGIN;
  const words = sentence.replaceAll("`", "").split(/(?<= )/);
  const lines = [""];
  for (const piece of words.flatMap((word) => (fits(word) ? [word] : [...word]))) {
    const longer = lines.at(-1) + piece;
    if (fits(longer)) {
      lines[lines.length - 1] = longer;
    } else {
      lines.push(piece);
    }
  }
  return lines;
}

/** What a report rests on, as its card says it. */
function caption({ method, over, check, notes, assumptions }: Charted): string[] {
  return [
    `Lucksmith, ${method}: ${over}`,
    ...(check ? [`RNG: ${check.text}`] : []),
    ...notes.map((note) => `Note: ${note}`),
    ...assumptions.map((assumption) => `Assumes: ${assumption}`),
  ];
}

/** The chart with its title, its games and all that it rests on, so that it can stand alone in a post. */
function standalone(draw: Drawing, title: string, report: Charted): { blob: Blob; height: number } {
  const make = (tag: string, attributes: Record<string, string | number>, text = ""): Element => {
    const element = document.createElementNS(SVG, tag);
    for (const [name, value] of Object.entries(attributes)) {
      element.setAttribute(name, String(value));
    }
    element.textContent = text;
    return element;
  };
  const { paper, text, quiet } = ink();
  const parts: Element[] = [];
  let height = MARGIN / 2;
  const write = (sentences: string[], size: number, fill: string, weight = 400): void => {
    for (const line of sentences.flatMap((sentence) => wrapped(sentence, `${weight} ${size}px ${FONT}`))) {
      height += size + 5;
      parts.push(make("text", { x: MARGIN, y: height, fill, "font-size": size, "font-weight": weight }, line));
    }
  };
  write([title], 17, text, 600);
  write((report.games ?? [report]).map(subject), 13, text);
  const chart = plot(draw, SAVED - 2 * MARGIN, title);
  const body = make("g", { transform: `translate(${MARGIN} ${height + MARGIN / 2})` });
  body.append(chart);
  parts.push(body);
  height += MARGIN / 2 + Math.ceil(Number(chart.getAttribute("height")));
  write(caption(report), 11, quiet);
  height += MARGIN;
  const svg = make("svg", { width: SAVED, height, viewBox: `0 0 ${SAVED} ${height}`, "font-family": FONT });
  svg.append(make("rect", { width: SAVED, height, fill: paper }), ...parts);
  // XML has no way to write a control character.
  const xml = new XMLSerializer().serializeToString(svg).replace(/(?!\n)[\p{Cc}\uFFFE\uFFFF]/gu, "\uFFFD");
  return { blob: new Blob([xml], { type: "image/svg+xml" }), height };
}

async function png({ blob, height }: { blob: Blob; height: number }): Promise<Blob> {
  const image = h("img", { src: URL.createObjectURL(blob) });
  await image.decode();
  URL.revokeObjectURL(image.src);
  const canvas = new OffscreenCanvas(2 * SAVED, 2 * height);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

/** Draws itself while it is in the page. */
class Chart extends HTMLElement {
  draw: (width: number) => void = () => undefined;
  private width = 0;
  private readonly redraw = (): void => this.draw(this.width);
  private readonly observer = new ResizeObserver(() => {
    if (this.clientWidth > 0 && this.clientWidth !== this.width) {
      this.width = this.clientWidth;
      this.redraw();
    }
  });

  connectedCallback(): void {
    this.observer.observe(this);
    theme.addEventListener("change", this.redraw);
  }

  disconnectedCallback(): void {
    this.observer.disconnect();
    theme.removeEventListener("change", this.redraw);
  }
}
customElements.define("luck-chart", Chart);

export function figure(title: string, report: Charted, draw: Drawing): HTMLElement {
  const chart = new Chart();
  chart.draw = (width) => fill(chart, plot(draw, width, title));
  const name = `${report.title ?? "Lucksmith"} - ${title}`.replaceAll(":", "");
  const saves = [
    ["SVG", () => download(`${name}.svg`, standalone(draw, title, report).blob)],
    ["PNG", async () => download(`${name}.png`, await png(standalone(draw, title, report)))],
  ] as const;
  const buttons = saves.map(([format, save]) =>
    button(format, save, { class: "small", "aria-label": `Save “${title}” as ${format}` }),
  );
  return h("figure", {}, h("figcaption", {}, h("span", {}, title), buttons), chart);
}
