// Bars and stacked bars: rows while their labels can be read, else upright columns.

const MAX_BAR_ROWS = 40;

// Positive parts stack up from 0, negative ones down.
function stacksOf(data) {
  const stacks = data.labels.map((label) => ({ label, low: 0, high: 0, parts: [] }));
  for (const [label, series, value, note] of data.parts) {
    const stack = stacks[label];
    const from = value < 0 ? (stack.low += value) : (stack.high += value) - value;
    stack.parts.push({ ...data.series[series], value, from, size: Math.abs(value) });
    stack.note = note;
  }
  const low = smallest(stacks.map((stack) => stack.low));
  const high = largest(stacks.map((stack) => stack.high));
  return { stacks, low, high: high > low ? high : 1 };
}

function describeStack(data, stack) {
  const total = valueText(stack.low + stack.high, data.unit);
  const parts = stack.parts.map(
    ({ name, value }) => `${name || data.valueName}: ${valueText(value, data.unit)}`,
  );
  const title = `${data.labelName}: ${stack.label}`;
  return [title, ...parts, parts.length > 1 ? `${WORDS.total}: ${total}` : stack.note];
}

function showBarRows(container, data, { stacks, low, high }) {
  const percent = (size) => `${(100 * size) / (high - low)}%`;
  const grid = element(
    "div",
    { className: "bars" },
    element("div", { className: "label note" }, data.labelName),
    element("div", { className: "note" }, valueCaption(data)),
    element("div"),
  );
  for (const stack of stacks) {
    const label = element("div", { className: "label", title: stack.label }, stack.label);
    const track = element("div", { className: "track" });
    for (const { from, size, color } of stack.parts) {
      const style = { left: percent(from - low), width: percent(size), background: color };
      Object.assign(track.appendChild(element("div")).style, style);
    }
    addTip(track, () => describeStack(data, stack));
    const note = stack.note ? element("span", { className: "note" }, `  ${stack.note}`) : null;
    grid.append(label, track, element("div", {}, valueText(stack.low + stack.high, data.unit), note));
    const mark = () => label.classList.toggle("marked", isFocused(data.labelColumns, stack.label));
    spotlight.listeners.push(mark);
    mark();
  }
  container.append(grid);
}

function showBarColumns(container, data, { stacks, low, high }) {
  const [left, top, height] = [70, 22, 240];
  const yOf = (value) => top + (height * (high - value)) / (high - low);
  let pitch = 1;
  const painter = new Painter(container, (paint) => {
    pitch = (paint.width - left - 10) / stacks.length;
    paint.begin(top + height + 42);
    paint.text(valueCaption(data), 8, top + height / 2, { color: theme.muted, align: "center", isUpward: true });
    paint.text(data.labelName, (left + paint.width) / 2, top + height + 32, { color: theme.muted, align: "center" });
    for (const value of ticks(low, high, 5)) {
      paint.box(left, yOf(value), paint.width - left - 10, 1, theme.line);
      paint.text(numberText(value), left - 6, yOf(value), { color: theme.muted, align: "right" });
    }
    const labelWidth = Math.min(largest(stacks.map(({ label }) => paint.measure(label))), 160);
    const step = labelStep(pitch, labelWidth + 14);
    const drawStack = (stack, i, extra = 0) => {
      const [start, end] = [i, i + 1].map((edge) => Math.round(left + edge * pitch));
      for (const { from, size, color } of stack.parts) {
        const y = yOf(from + size);
        paint.box(start - extra, y, end - start - (pitch > 4) + 2 * extra, yOf(from) - y, color);
      }
    };
    stacks.forEach((stack, i) => {
      drawStack(stack, i);
      const style = { align: "center", maxWidth: labelWidth };
      if (i % step === 0) paint.text(stack.label, left + (i + 0.5) * pitch, top + height + 12, style);
    });
    const marked = stacks.findIndex((stack) => isFocused(data.labelColumns, stack.label));
    if (marked < 0) return;
    const x = left + (marked + 0.5) * pitch;
    const align = x > paint.width / 2 ? "right" : "left";
    drawStack(stacks[marked], marked, pitch < 4 ? 2 : 0);
    paint.box(x - 0.5, 2, 1, yOf(stacks[marked].high) - 4, theme.high);
    const { label } = stacks[marked];
    paint.text(/^\d+$/.test(label) ? ` ${data.labelName} ${label} ` : ` ${label} `, x, 9, { color: theme.high, align });
  });
  addTip(painter.canvas, (x) => {
    const stack = stacks[Math.floor((x - left) / pitch)];
    return stack && describeStack(data, stack);
  });
  painter.redraw();
}

VIEWS.bars = (container, data) => {
  if (data.parts.length === 0) return container.append(WORDS.noData);
  if (data.seriesName !== data.labelName) container.append(legend(data.series));
  const show = data.labels.length <= MAX_BAR_ROWS ? showBarRows : showBarColumns;
  show(container, data, stacksOf(data));
};
