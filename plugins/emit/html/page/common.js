// What all views share. Text from the report only ever becomes a text node, never markup.

const NS_PER_UNIT = { ns: 1, us: 1e3, ms: 1e6, s: 1e9 };

// The colours of the style sheet, for canvases. They follow dark mode, and paper.
const theme = {};

function readTheme() {
  const style = getComputedStyle(document.documentElement);
  for (const name of ["ink", "muted", "line", "ground", "high", "accent"])
    theme[name] = style.getPropertyValue(`--${name}`).trim();
}

// By the `kind` of a block's data: (container, data) => a view or nothing. A view may have
// `follow(state)`, for the parameters of an address that leads to it, and `print()`.
const VIEWS = {};

// The subject of the finding that the reader follows, such as {rank: "2"}. Views mark it.
const spotlight = { subject: {}, listeners: [] };

// An address is "#id?name=value&...". This changes the parameters of the block around `inside`,
// without a step in the browser's history.
function remember(inside, changes) {
  const { id } = inside.closest(".block");
  const state = readAddress().id === id ? readAddress().state : new URLSearchParams();
  for (const [name, value] of Object.entries(changes)) {
    if (value === null || value === "") state.delete(name);
    else state.set(name, value);
  }
  history.replaceState(null, "", `#${id}?${state}`);
}

function readAddress() {
  const [, id, query] = location.hash.match(/^#?([^?]*)\??(.*)$/);
  return { id, state: new URLSearchParams(query) };
}

function setFocus(subject) {
  spotlight.subject = subject;
  spotlight.listeners.forEach((listener) => listener());
}

// Whether a label such as "2 / 1" or "Rank 2 / 1", of the columns "rank / expert", agrees with the
// focus.
function isFocused(columnNames, label) {
  const cells = label.split(" / ");
  const shared = columnNames
    .split(" / ")
    .map((name, i) => [name, cells[i]])
    .filter(([name]) => Object.hasOwn(spotlight.subject, name));
  const agrees = ([name, cell = ""]) => {
    const wanted = spotlight.subject[name];
    return cell === wanted || cell.toLowerCase() === `${name} ${wanted}`;
  };
  return shared.length > 0 && shared.every(agrees);
}

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== null));
  return made;
}

function fill(words, ...values) {
  return words.replace(/\{(\d)\}/g, (_, index) => values[index]);
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const largest = (values) => values.reduce((best, value) => Math.max(best, value), -Infinity);
const smallest = (values) => values.reduce((best, value) => Math.min(best, value), Infinity);

const NUMBER_FORMAT = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 4 });

function numberText(value) {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e15)) return value.toExponential(2);
  return size >= 1000 ? Math.round(value).toLocaleString("en-US") : NUMBER_FORMAT.format(value);
}

// With enough digits to tell apart times that differ by `resolutionNs`.
function timeText(ns, resolutionNs = Math.abs(ns) / 1000, scaleNs = Math.abs(ns)) {
  const [unit, size] = Object.entries(NS_PER_UNIT).findLast(([, least]) => least <= Math.max(scaleNs, 1));
  const decimals = clamp(Math.ceil(Math.log10(size / Math.max(resolutionNs, 1)) - 1e-9), 0, 9);
  return `${Number((ns / size).toFixed(decimals))} ${unit}`;
}

function valueText(value, unit) {
  return numberText(value) + (unit && unit !== "%" ? " " : "") + unit;
}

function valueCaption(data) {
  return data.unit ? `${data.valueName} (${data.unit})` : data.valueName;
}

// Round values from `low` to `high`, about `count` of them.
function ticks(low, high, count) {
  const least = (high - low) / Math.max(count, 2);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((digit) => digit * power).find((size) => size >= least);
  const first = Math.ceil(low / step);
  const length = clamp(Math.floor(high / step + 1e-9) - first + 1, 0, 100) || 0;
  return Array.from({ length }, (_, i) => (first + i) * step + 0);
}

// Every how many items a label fits. Ranks and cores come in powers of two.
function labelStep(pitch, size) {
  return 2 ** Math.max(Math.ceil(Math.log2(size / pitch)), 0);
}

function swatch(color) {
  const made = element("span", { className: "swatch" });
  made.style.background = color;
  return made;
}

function legend(series) {
  const named = series.filter(({ name }) => name);
  const entries = named.map(({ name, color }) => element("span", {}, swatch(color), name));
  return element("div", { className: "legend", hidden: named.length === 0 }, ...entries);
}

function checkbox(text, onChange) {
  const box = element("input", { type: "checkbox", onchange: () => onChange(box.checked) });
  return element("label", {}, box, element("span", {}, text));
}

const tip = element("div", { className: "tip", hidden: true });

// `describe(x, y)` gives the lines to show at a place within `target`, or nothing.
function addTip(target, describe) {
  target.addEventListener("pointerleave", () => (tip.hidden = true));
  target.addEventListener("pointermove", (event) => {
    const lines = describe(event.offsetX, event.offsetY)?.filter(Boolean) ?? [];
    tip.hidden = lines.length === 0;
    tip.replaceChildren(...lines.map((line) => element("div", {}, line)));
    tip.style.left = "0"; // so that it takes its whole width
    const isLow = event.clientY + tip.offsetHeight + 24 > innerHeight;
    tip.style.left = `${Math.max(Math.min(event.clientX + 14, document.body.clientWidth - tip.offsetWidth - 4), 0)}px`;
    tip.style.top = `${event.clientY + (isLow ? -tip.offsetHeight - 10 : 18)}px`;
  });
}

// Draws in CSS pixels on a canvas as wide as its container.
class Painter {
  // `draw(painter)` runs whenever the width or the focus changes. It calls `begin` first.
  constructor(container, draw) {
    this.canvas = container.appendChild(element("canvas"));
    this.context = this.canvas.getContext("2d");
    this.font = `12px ${getComputedStyle(document.body).fontFamily}`;
    this.redraw = () => {
      this.width = this.canvas.clientWidth;
      this.context.font = this.font;
      if (this.width > 0) draw(this);
    };
    const onResize = () => this.canvas.clientWidth !== this.width && this.redraw();
    new ResizeObserver(() => requestAnimationFrame(onResize)).observe(container);
    spotlight.listeners.push(this.redraw);
  }

  begin(height) {
    this.canvas.style.height = `${height}px`;
    this.canvas.width = Math.round(this.width * devicePixelRatio);
    this.canvas.height = Math.round(height * devicePixelRatio);
    this.context.scale(devicePixelRatio, devicePixelRatio);
    this.context.font = this.font;
    this.context.textBaseline = "middle";
  }

  box(x, y, width, height, color) {
    const [left, top] = [Math.round(x), Math.round(y)];
    this.context.fillStyle = color;
    this.context.fillRect(
      left,
      top,
      Math.max(Math.round(x + width) - left, 1),
      Math.max(Math.round(y + height) - top, 1),
    );
  }

  line(places, color, width = 1, dashes = []) {
    this.context.beginPath();
    places.forEach(([x, y]) => this.context.lineTo(x, y));
    Object.assign(this.context, { strokeStyle: color, lineWidth: width });
    this.context.setLineDash(dashes);
    this.context.stroke();
  }

  measure(text) {
    return this.context.measureText(text).width;
  }

  // The text, or as much of its start as fits before an ellipsis.
  fit(text, maxWidth) {
    const width = this.measure(text);
    if (width <= maxWidth) return text;
    const characters = [...text];
    const kept = Math.floor((characters.length * (maxWidth - 14)) / width);
    return kept > 1 ? `${characters.slice(0, kept).join("")}\u2026` : "";
  }

  // `y` is the middle of the line. Upward text reads from bottom to top.
  text(text, x, y, { color = theme.ink, align = "left", maxWidth = Infinity, isUpward = false } = {}) {
    this.context.save();
    Object.assign(this.context, { fillStyle: color, textAlign: align });
    this.context.translate(Math.round(x), Math.round(y));
    if (isUpward) this.context.rotate(-Math.PI / 2);
    this.context.fillText(this.fit(text, maxWidth), 0, 0);
    this.context.restore();
  }
}

// Dark or white, whichever reads better on "#rrggbb".
function inkOn(color) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue > 150 ? "#1d232b" : "#ffffff";
}
