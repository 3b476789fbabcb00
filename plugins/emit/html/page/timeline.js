// Lanes of nested spans on one time axis, which zooms and pans. Times are nanoseconds.

const NAME_COLORS = ["#8fb8de", "#f0b97d", "#8ccbb2", "#b7a8d9", "#93d2dc", "#d9a6ca", "#c6cf86", "#c4a98e"];
const AXIS_HEIGHT = 24;
const GROUP_HEIGHT = 24;
const LEVEL_HEIGHT = 17;
const MAX_LANE_HEIGHT = 102;
const LANE_GAP = 9;
const PATH_COLOR = "#000000";
const MIN_VIEW_NS = 20;

// With enough digits to tell apart times that differ by `resolutionNs`.
function timeText(ns, resolutionNs = Math.abs(ns) / 1000, scaleNs = Math.abs(ns)) {
  const [unit, size] = Object.entries(NS_PER_UNIT).findLast(([, least]) => least <= Math.max(scaleNs, 1));
  const decimals = clamp(Math.ceil(Math.log10(size / Math.max(resolutionNs, 1)) - 1e-9), 0, 9);
  return `${Number((ns / size).toFixed(decimals))} ${unit}`;
}

function colorOfName(name) {
  const hash = [...name].reduce((total, letter) => (total * 31 + letter.codePointAt(0)) % 9973, 0);
  return NAME_COLORS[hash % NAME_COLORS.length];
}

// Each span takes the first level that is free, which puts a child below its parent.
function assignLevels(lane) {
  const levelEnds = [];
  lane.spans.sort((a, b) => a.start - b.start || b.end - a.end);
  for (const span of lane.spans) {
    const free = levelEnds.findIndex((end) => end <= span.start);
    span.level = free < 0 ? levelEnds.length : free;
    levelEnds[span.level] = span.end;
  }
  const levelCount = Math.max(levelEnds.length, 1);
  lane.levelHeight = Math.min(LEVEL_HEIGHT, MAX_LANE_HEIGHT / levelCount);
  lane.height = Math.max(lane.levelHeight * levelCount, LEVEL_HEIGHT);
}

function readLanes(data) {
  const lanes = data.lanes.map((lane) => ({ ...lane, spans: [] }));
  const path = [];
  const nameColors = data.names.map(colorOfName);
  for (let i = 0; i < data.spans.length; i += 5) {
    const [lane, start, length, name, series] = data.spans.slice(i, i + 5);
    const times = { start, end: start + length };
    const { color = nameColors[name], name: kind } = data.series[series] ?? {};
    if (name < 0) path.push({ ...times, lane: lanes[lane] });
    else lanes[lane].spans.push({ ...times, name: data.names[name], color, kind });
  }
  lanes.forEach(assignLevels);
  const groups = [...new Set(lanes.map((lane) => lane.group))];
  lanes.sort((a, b) => groups.indexOf(a.group) - groups.indexOf(b.group));
  let y = AXIS_HEIGHT;
  lanes.forEach((lane, i) => {
    lane.startsGroup = lane.group !== lanes[i - 1]?.group;
    lane.top = y + (lane.startsGroup ? GROUP_HEIGHT + 4 : 0);
    y = lane.top + lane.height + LANE_GAP;
  });
  return { lanes, path: path.sort((a, b) => a.start - b.start), height: Math.ceil(y) };
}

class TimelineView {
  constructor(container, data) {
    Object.assign(this, readLanes(data));
    const all = [...this.path, ...this.lanes.flatMap((lane) => lane.spans)];
    this.first = smallest(all.map(({ start }) => start));
    this.last = Math.max(largest(all.map(({ end }) => end)), this.first + MIN_VIEW_NS);
    this.range = element("output", { className: "count" });
    const button = (text, onclick) => element("button", { onclick }, text);
    const tools = [
      button(WORDS.zoomIn, () => this.zoom(0.5)),
      button(WORDS.zoomOut, () => this.zoom(2)),
      button(WORDS.reset, () => this.show(this.first, this.last)),
      this.range,
      element("span", { className: "note" }, WORDS.zoomHelp),
    ];
    const key = legend(data.series);
    if (this.path.length > 0) {
      const frame = swatch("none");
      Object.assign(frame.style, { width: "22px", border: `2px solid ${PATH_COLOR}` });
      key.prepend(element("strong", {}, frame, WORDS.criticalPath));
      key.hidden = false;
    }
    container.append(element("div", { className: "tools" }, ...tools), key);
    this.painter = new Painter(container, (paint) => this.draw(paint));
    this.listen(Object.assign(this.painter.canvas, { className: "timeline", tabIndex: 0 }));
    this.show(this.first, this.last);
  }

  listen(canvas) {
    addTip(canvas, (x, y) => this.describe(x, y));
    canvas.onpointerdown = (event) => (this.grabbed = this.timeAt(event.offsetX));
    canvas.onpointermove = (event) => {
      if (event.buttons !== 1) this.grabbed = undefined;
      if (this.grabbed !== undefined) this.move(this.grabbed - this.timeAt(event.offsetX));
    };
    canvas.ondblclick = (event) => {
      const span = this.spanAt(event.offsetX, event.offsetY);
      const margin = span ? (span.end - span.start) / 10 : 0;
      if (span) this.show(span.start - margin, span.end + margin);
    };
    canvas.onkeydown = (event) => {
      const step = (this.to - this.from) / 5;
      const actions = { w: () => this.zoom(0.7), s: () => this.zoom(1 / 0.7), a: () => this.move(-step), d: () => this.move(step) };
      if (!event.ctrlKey && !event.metaKey) actions[event.key]?.();
    };
    const onWheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(Math.exp(clamp(event.deltaY, -60, 60) / 150), this.timeAt(event.offsetX));
    };
    canvas.addEventListener("wheel", onWheel, { passive: false });
  }

  show(from, to) {
    const length = clamp(to - from, MIN_VIEW_NS, this.last - this.first);
    this.from = clamp(from, this.first, this.last - length);
    this.to = this.from + length;
    const ends = [this.from, this.to].map((ns) => timeText(ns, length / 1000, this.scale()));
    this.range.textContent = fill(WORDS.range, ...ends);
    this.painter.redraw();
  }

  scale() {
    return Math.max(Math.abs(this.from), Math.abs(this.to));
  }

  zoom(factor, around = (this.from + this.to) / 2) {
    if (factor < 1 && this.to - this.from <= MIN_VIEW_NS) return;
    this.show(around + (this.from - around) * factor, around + (this.to - around) * factor);
  }

  move(ns) {
    this.show(this.from + ns, this.to + ns);
  }

  timeAt(x) {
    return this.from + ((x - this.left) / (this.right - this.left)) * (this.to - this.from);
  }

  xOf(ns) {
    const share = (ns - this.from) / (this.to - this.from);
    return this.left + clamp(share, 0, 1) * (this.right - this.left);
  }

  isVisible({ start, end }) {
    return end >= this.from && start <= this.to;
  }

  drawLane(paint, lane) {
    if (lane.startsGroup) {
      const top = lane.top - GROUP_HEIGHT - 4;
      paint.box(0, top, paint.width, GROUP_HEIGHT - 2, "#edf0f4");
      paint.text(lane.group, 6, top + GROUP_HEIGHT / 2 - 1, { maxWidth: paint.width - 12 });
    }
    const nameStyle = { color: MUTED, maxWidth: this.left - 14 };
    paint.text(lane.name, 6, lane.top + LEVEL_HEIGHT / 2, nameStyle);
    for (const span of lane.spans.filter((candidate) => this.isVisible(candidate))) {
      const [x, y] = [this.xOf(span.start), lane.top + span.level * lane.levelHeight];
      const width = this.xOf(span.end) - x;
      paint.box(x, y, width - (width > 3), lane.levelHeight - (lane.levelHeight > 3), span.color);
      if (width < 30 || lane.levelHeight < 12) continue;
      const style = { color: inkOn(span.color), maxWidth: width - 7 };
      paint.text(span.name, x + 3, y + lane.levelHeight / 2, style);
    }
  }

  // A frame around each piece's part of its lane, and a dashed step to the next piece.
  drawPath(paint) {
    const middleOf = ({ lane }) => lane.top + lane.height / 2;
    this.path.forEach((piece, i) => {
      const [left, right] = [this.xOf(piece.start), this.xOf(piece.end)];
      const [top, bottom] = [piece.lane.top - 2, piece.lane.top + piece.lane.height];
      if (this.isVisible(piece)) {
        paint.box(left, top, right - left, 2, PATH_COLOR);
        paint.box(left, bottom, right - left, 2, PATH_COLOR);
        if (right - left > 8)
          [left, right - 2].forEach((x) => paint.box(x, top, 2, bottom - top, PATH_COLOR));
      }
      const before = this.path[i - 1];
      if (!before || before.lane === piece.lane || before.end <= this.from || piece.start >= this.to)
        return;
      const step = [[this.xOf(before.end), middleOf(before)], [left, middleOf(piece)]];
      paint.line(step, PATH_COLOR, 1.5, [3, 2]);
    });
  }

  draw(paint) {
    const nameWidth = largest(this.lanes.map((lane) => paint.measure(lane.name)));
    this.left = Math.round(Math.min(nameWidth + 18, paint.width / 5));
    this.right = paint.width - 2;
    paint.begin(this.height);
    const times = ticks(this.from, this.to, (this.right - this.left) / 110);
    for (const ns of times) {
      const [x, text] = [this.xOf(ns), timeText(ns, (this.to - this.from) / 100, this.scale())];
      paint.box(x, 4, 1, this.height, GRID);
      if (x + paint.measure(text) + 4 < paint.width) paint.text(text, x + 4, 11, { color: MUTED });
    }
    this.lanes.forEach((lane) => this.drawLane(paint, lane));
    this.drawPath(paint);
  }

  spanAt(x, y) {
    const lane = this.lanes.find(({ top, height }) => y >= top && y < top + height);
    if (!lane || x < this.left) return null;
    const level = Math.floor((y - lane.top) / lane.levelHeight);
    const spans = lane.spans.filter((span) => span.level === level);
    const within = (slack) =>
      spans.find(({ start, end }) => start <= this.timeAt(x + slack) && end >= this.timeAt(x - slack));
    return within(0) ?? within(2);
  }

  describe(x, y) {
    const span = this.spanAt(x, y);
    if (!span) return null;
    const length = span.end - span.start;
    const start = timeText(span.start, length / 100);
    return [span.name, span.kind, `${WORDS.duration}: ${timeText(length)}`, `${WORDS.start}: ${start}`];
  }
}

VIEWS.timeline = (container, data) => {
  if (data.spans.length === 0) container.append(WORDS.noData);
  else new TimelineView(container, data);
};
