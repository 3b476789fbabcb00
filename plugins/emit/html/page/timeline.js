// Scenes of lanes on one time axis, which zooms and pans.

const MIN_VIEW_NS = 20;
// More would hide what they point at. The first are those that say most.
const MAX_SHOWN_ARROWS = 24;
const MAX_SHOWN_PATH_STEPS = 24;
const SHOWN_CALLERS = 3;
const SUBJECT_COLOR = "#ffd21f";

// Whether a span is the function or the call that the followed finding names. A finding writes a
// frame as "file.py(12): name", and the timeline as "name file.py:12".
function subjectTest() {
  const values = Object.values(spotlight.subject);
  const names = new Set(values.map((value) => value.replace(/^(.*)\((\d+)\): (.*)$/, "$3 $1:$2")));
  return ({ name }) => names.has(name);
}

class TimelineView {
  constructor(container, { scenes }) {
    Object.assign(this, { container, scenes, showsWholeStacks: false });
    this.range = element("output", { className: "count" });
    const button = (text, onclick) => element("button", { onclick }, text);
    // A rank has a scene for each of its captures.
    const repeats = (i) => scenes.slice(0, i).filter(({ caption }) => caption === scenes[i].caption).length;
    this.tabs = scenes.map(({ caption }, i) =>
      button(repeats(i) > 0 ? `${caption} (${repeats(i) + 1})` : caption, () => {
        this.choose(i);
        remember(container, { scene: i, from: null, to: null });
      }),
    );
    this.stacksBox = checkbox(WORDS.wholeStacks, (isChecked) => this.layOut((this.showsWholeStacks = isChecked)));
    const tools = [
      button(WORDS.zoomIn, () => this.zoom(0.5)),
      button(WORDS.zoomOut, () => this.zoom(2)),
      button(WORDS.reset, () => this.show(this.scene.first, this.scene.last)),
      this.stacksBox,
      this.range,
    ];
    this.key = element("div");
    const tabs = { className: "tabs", role: "group", ariaLabel: WORDS.views, hidden: scenes.length < 2 };
    container.append(element("div", tabs, ...this.tabs), element("div", { className: "tools" }, ...tools));
    this.painter = new Painter(container, (paint) => this.draw(paint));
    container.append(this.key, element("p", { className: "note help" }, WORDS.zoomHelp));
    this.listen(Object.assign(this.painter.canvas, { className: "timeline", tabIndex: 0, ariaLabel: WORDS.zoomHelp }));
    this.choose(0);
  }

  // `focus` is a stretch to mark and to show; the scene's own without one.
  choose(index, focus) {
    this.scene = readScene(this.scenes[index]);
    this.scene.last = Math.max(this.scene.last, this.scene.first + MIN_VIEW_NS);
    this.tabs.forEach((tab, i) => tab.setAttribute("aria-pressed", i === index));
    this.focus = focus ?? this.scene.focus;
    this.key.replaceChildren(this.legend());
    this.height = stackScene(this.scene, this.showsWholeStacks);
    this.stacksBox.hidden = !this.showsWholeStacks && !this.scene.lanes.some(({ isDeep, strip }) => isDeep || strip > 0);
    const margin = focus ? (focus[1] - focus[0]) / 4 : 0;
    const [from, to] = focus ?? this.scene.view ?? [this.scene.first, this.scene.last];
    this.show(from - margin, to + margin);
  }

  layOut() {
    this.height = stackScene(this.scene, this.showsWholeStacks);
    this.painter.redraw();
  }

  follow(state) {
    const [index, from, to] = ["scene", "from", "to"].map((name) => parseFloat(state.get(name)));
    this.choose(this.scenes[index] ? index : 0, from <= to ? [from, to] : undefined);
    this.painter.canvas.focus({ preventScroll: true });
  }

  legend() {
    const { series, path, arrows, lanes } = this.scene;
    const key = legend(series);
    const add = (className, text) => key.prepend(element("strong", {}, element("span", { className }), text));
    if (arrows.some(({ isLaunch }) => !isLaunch)) add("arrow wait", WORDS.wait);
    if (arrows.some(({ isLaunch }) => isLaunch)) add("arrow", WORDS.launch);
    if (lanes.some(({ all }) => all.some(subjectTest()))) add("swatch subject", WORDS.subject);
    if (path.length > 0) add("swatch path", WORDS.criticalPath);
    key.hidden = key.children.length === 0;
    return key;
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
      if (span) this.show(span.start - lengthOf(span) / 10, span.end + lengthOf(span) / 10);
    };
    canvas.onkeydown = (event) => this.press(event);
    const onWheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(Math.exp(clamp(event.deltaY, -60, 60) / 150), this.timeAt(event.offsetX));
    };
    canvas.addEventListener("wheel", onWheel, { passive: false });
  }

  press(event) {
    const step = (this.to - this.from) / 5;
    const actions = [
      [["ArrowUp", "w", "+", "="], () => this.zoom(0.7)],
      [["ArrowDown", "s", "-"], () => this.zoom(1 / 0.7)],
      [["ArrowLeft", "a"], () => this.move(-step)],
      [["ArrowRight", "d"], () => this.move(step)],
      [["Home", "0"], () => this.show(this.scene.first, this.scene.last)],
    ];
    const [, act] = actions.find(([keys]) => keys.includes(event.key)) ?? [];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  }

  show(from, to) {
    const { first, last } = this.scene;
    const length = clamp(to - from, MIN_VIEW_NS, last - first);
    this.from = clamp(from, first, last - length);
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

  // The stretch whose callers matter: the marked one while it takes a good part of the view.
  subjectTimes() {
    const [from, to] = [Math.max(this.from, this.focus?.[0]), Math.min(this.to, this.focus?.[1])];
    return to - from >= (this.to - this.from) / 3 ? [from, to] : [this.from, this.to];
  }

  drawLane(paint, lane) {
    if (lane.startsGroup) {
      const top = lane.top - GROUP_HEIGHT - 4;
      paint.box(0, top, paint.width, GROUP_HEIGHT - 2, theme.line);
      paint.text(lane.group, 6, top + GROUP_HEIGHT / 2 - 1, { maxWidth: paint.width - 12 });
    }
    fitLevels(lane, ...this.subjectTimes());
    const nameStyle = { color: theme.muted, maxWidth: this.left - 10 };
    paint.text(lane.name, 6, lane.top + LEVEL_HEIGHT / 2, nameStyle);
    if (lane.hiddenLevels > 0)
      paint.text(fill(WORDS.hiddenCallers, lane.hiddenLevels), 6, lane.top + 1.5 * LEVEL_HEIGHT, nameStyle);
    const isSubject = subjectTest();
    for (const span of lane.spans) {
      const [y, height] = (this.isVisible(span) && levelBox(lane, span.level)) || [];
      if (y === undefined) continue;
      const x = this.xOf(span.start);
      const width = this.xOf(span.end) - x;
      // A span thinner than a pixel is paler, or a busy lane and a nearly empty one would look alike.
      paint.context.globalAlpha = clamp(width, 0.3, 1);
      const color = isSubject(span) ? SUBJECT_COLOR : span.color;
      paint.box(x, y, width - (width > 3), height - (height > 3), color);
      paint.context.globalAlpha = 1;
      if (width >= 30 && height >= 12)
        paint.text(span.name, x + 3, y + height / 2, { color: inkOn(color), maxWidth: width - 7 });
    }
  }

  drawArrow(paint, [x, y], [toX, toY], color, dashes) {
    const angle = Math.atan2(toY - y, toX - x);
    const barb = (turn) => [toX - 7 * Math.cos(angle + turn), toY - 7 * Math.sin(angle + turn)];
    paint.line([[x, y], [toX, toY]], color, 1.25, dashes);
    paint.line([barb(0.45), [toX, toY], barb(-0.45)], color, 1.25);
  }

  // From the launching call, or the edge of one lane, to the facing edge of another.
  drawLaneArrow(paint, { from, to, start, end, isLaunch }, color, dashes = []) {
    const caller = isLaunch ? from.spans.findLast((span) => span.start === start) : null;
    const [top, height] = (caller && levelBox(from, caller.level)) ?? [from.top, from.height];
    const [tail, head] = from.top < to.top ? [top + height, to.top] : [top, to.top + to.height];
    this.drawArrow(paint, [this.xOf(start), tail], [this.xOf(end), head], color, dashes);
  }

  drawArrows(paint) {
    const isInside = ({ start, end }) => Math.min(start, end) >= this.from && Math.max(start, end) <= this.to;
    const inside = this.scene.arrows.filter(isInside);
    // A launch long before its task holds nothing up.
    const isTelling = (arrow) => inside.length <= MAX_SHOWN_ARROWS || lengthOf(arrow) < (this.to - this.from) / 10;
    for (const arrow of inside.filter(isTelling).slice(0, MAX_SHOWN_ARROWS))
      this.drawLaneArrow(paint, arrow, arrow.isLaunch ? theme.accent : theme.high);
  }

  // A frame around each piece's part of its lane, and a dashed arrow to the next piece.
  drawPath(paint) {
    const pieces = this.scene.path.filter((piece) => this.isVisible(piece));
    pieces.forEach((piece, i) => {
      const [left, right] = [this.xOf(piece.start), this.xOf(piece.end)];
      const [top, bottom] = [piece.lane.top - 2, piece.lane.top + piece.lane.height];
      paint.context.globalAlpha = clamp(right - left, 0.2, 1);
      [top, bottom].forEach((y) => paint.box(left, y, right - left, 2, theme.ink));
      paint.context.globalAlpha = 1;
      if (right - left > 24) [left, right - 2].forEach((x) => paint.box(x, top, 2, bottom - top, theme.ink));
      const before = pieces[i - 1];
      if (!before || before.lane === piece.lane) return;
      const isWide = Math.max(lengthOf(before), lengthOf(piece)) > (this.to - this.from) / 8;
      if (pieces.length <= MAX_SHOWN_PATH_STEPS || isWide)
        this.drawLaneArrow(paint, { from: before.lane, to: piece.lane, start: before.end, end: piece.start }, theme.ink, [3, 2]);
    });
  }

  drawFocus(paint) {
    const [start, end] = this.focus;
    if (!this.isVisible({ start, end })) return;
    const [left, right] = [this.xOf(start), this.xOf(end)];
    paint.box(left, AXIS_HEIGHT - 4, right - left, 3, theme.high);
    for (const x of [left, right]) paint.line([[x, AXIS_HEIGHT - 4], [x, this.height]], theme.high, 1, [4, 3]);
  }

  draw(paint) {
    const nameWidth = largest(this.scene.lanes.map((lane) => paint.measure(lane.name)));
    this.left = Math.round(Math.min(nameWidth + 18, paint.width / 5));
    this.right = paint.width - 2;
    paint.begin(this.height);
    for (const ns of ticks(this.from, this.to, (this.right - this.left) / 110)) {
      const [x, text] = [this.xOf(ns), timeText(ns, (this.to - this.from) / 100, this.scale())];
      paint.box(x, 4, 1, this.height, theme.line);
      if (x + paint.measure(text) + 4 < paint.width) paint.text(text, x + 4, 11, { color: theme.muted });
    }
    this.scene.lanes.forEach((lane) => this.drawLane(paint, lane));
    this.drawPath(paint);
    this.drawArrows(paint);
    if (this.focus) this.drawFocus(paint);
  }

  spanAt(x, y) {
    const lane = this.scene.lanes.find(({ top, height }) => y >= top && y < top + height);
    if (!lane || x < this.left) return null;
    const isLevel = (span) => {
      const [top, height] = levelBox(lane, span.level) ?? [];
      return y >= top && y < top + height;
    };
    const within = (slack) =>
      lane.spans.find((span) => span.start <= this.timeAt(x + slack) && span.end >= this.timeAt(x - slack) && isLevel(span));
    return within(0) ?? within(2);
  }

  describe(x, y) {
    const span = this.spanAt(x, y);
    if (!span) return null;
    const callers = [];
    for (let { parent } = span; parent && callers.length < SHOWN_CALLERS; { parent } = parent)
      callers.push(fill(WORDS.calledFrom, parent.name));
    const start = timeText(span.start, lengthOf(span) / 100);
    return [span.name, span.kind, `${WORDS.duration}: ${timeText(lengthOf(span))}`, `${WORDS.start}: ${start}`, ...callers];
  }
}

VIEWS.timeline = (container, data) => {
  if (data.scenes.every(({ spans }) => spans.length === 0)) return container.append(WORDS.noData);
  return new TimelineView(container, data);
};
