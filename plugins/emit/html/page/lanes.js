// A scene of the timeline: its lanes of nested spans, and where each level lies. Times are
// nanoseconds.

const NAME_COLORS = ["#8fb8de", "#f0b97d", "#8ccbb2", "#b7a8d9", "#93d2dc", "#d9a6ca", "#c6cf86", "#c4a98e"];
const AXIS_HEIGHT = 24;
const GROUP_HEIGHT = 24;
const LEVEL_HEIGHT = 16;
const LANE_GAP = 9;
// Of a deep stack, this many levels can be read, and the rest share a strip.
const READABLE_LEVELS = 8;
const MIN_READABLE_LEVELS = 4;
const STRIP_HEIGHT = 24;
const HIGH_SCENE = 900;
const KEPT_CALLERS = 2;
const WRAPPED_SHARE = 0.9;

const lengthOf = ({ start, end }) => end - start;

function colorOfName(name) {
  const hash = [...name].reduce((total, letter) => (total * 31 + letter.codePointAt(0)) % 9973, 0);
  return NAME_COLORS[hash % NAME_COLORS.length];
}

// Each span takes the first level that is free, which puts a child below its parent.
function assignLevels(spans) {
  const open = [];
  for (const span of spans) {
    const free = open.findIndex(({ end }) => end <= span.start);
    span.level = free < 0 ? open.length : free;
    span.parent = open[span.level - 1]?.end >= span.end ? open[span.level - 1] : null;
    open[span.level] = span;
  }
  return Math.max(open.length, 1);
}

// A wrapper does little but call one function, and wraps different ones. It says nothing in a stack.
function withoutWrappers(spans) {
  const callees = new Map();
  const filled = new Set();
  for (const span of spans.filter(({ parent }) => parent)) {
    if (lengthOf(span) < WRAPPED_SHARE * lengthOf(span.parent)) continue;
    filled.add(span.parent);
    callees.set(span.parent.name, (callees.get(span.parent.name) ?? new Set()).add(span.name));
  }
  return spans.filter((span) => !filled.has(span) || callees.get(span.name).size < 2);
}

function readScene(data) {
  const lanes = data.lanes.map((lane) => ({ ...lane, all: [] }));
  const [path, arrows] = [[], []];
  const nameColors = data.names.map(colorOfName);
  for (let i = 0; i < data.spans.length; i += 5) {
    const [lane, start, length, name, series] = data.spans.slice(i, i + 5);
    const times = { start, end: start + length };
    const { color = nameColors[name], name: kind } = data.series[series] ?? {};
    if (name < 0) path.push({ ...times, lane: lanes[lane] });
    else lanes[lane].all.push({ ...times, name: data.names[name], color, kind });
  }
  for (let i = 0; i < data.arrows.length; i += 5) {
    const [from, start, to, end, isWait] = data.arrows.slice(i, i + 5);
    arrows.push({ from: lanes[from], to: lanes[to], start, end, isLaunch: !isWait });
  }
  lanes.forEach((lane) => lane.all.sort((a, b) => a.start - b.start || b.end - a.end));
  const groups = [...new Set(lanes.map((lane) => lane.group))];
  const all = [...path, ...lanes.flatMap((lane) => lane.all)];
  return {
    ...data,
    lanes: [...lanes].sort((a, b) => groups.indexOf(a.group) - groups.indexOf(b.group)),
    path: path.sort((a, b) => a.start - b.start),
    arrows,
    first: smallest(all.map(({ start }) => start)),
    last: largest(all.map(({ end }) => end)),
  };
}

// Levels that are nearly empty go into the strip, from which a zoom brings them up.
function readableLevels({ spans, depth }) {
  const times = new Array(depth).fill(0);
  for (const span of spans) times[span.level] += lengthOf(span);
  const busyCount = times.filter((time) => time >= times[0] / 30).length;
  return Math.min(depth, clamp(busyCount, MIN_READABLE_LEVELS, READABLE_LEVELS));
}

// In a scene higher than the window, lanes that are off the critical path and idle for most of the
// marked stretch show one level, so that they push the proof no further down.
function isAside(lane, { path, focus }) {
  if (!focus || path.length === 0 || path.some((piece) => piece.lane === lane)) return false;
  const inside = ({ start, end }) => Math.max(Math.min(end, focus[1]) - Math.max(start, focus[0]), 0);
  return sum(lane.spans.filter(({ level }) => level === 0).map(inside)) < (focus[1] - focus[0]) / 2;
}

function stackScene(scene, showsWholeStacks) {
  const height = stackLanes(scene.lanes, showsWholeStacks);
  if (showsWholeStacks || height <= HIGH_SCENE) return height;
  return stackLanes(scene.lanes, false, (lane) => isAside(lane, scene));
}

// Gives each lane its place, which no zoom changes. Returns the height of all.
function stackLanes(lanes, showsWholeStacks, isFlat = () => false) {
  let y = AXIS_HEIGHT;
  lanes.forEach((lane, i) => {
    lane.spans = lane.all;
    lane.depth = assignLevels(lane.spans);
    lane.isDeep = lane.depth > READABLE_LEVELS;
    if (lane.isDeep && !showsWholeStacks) lane.depth = assignLevels((lane.spans = withoutWrappers(lane.all)));
    lane.readable = showsWholeStacks ? lane.depth : isFlat(lane) ? 1 : readableLevels(lane);
    lane.strip = Math.min(STRIP_HEIGHT, 3 * (lane.depth - lane.readable));
    lane.height = lane.readable * LEVEL_HEIGHT + lane.strip;
    lane.startsGroup = lane.group !== lanes[i - 1]?.group;
    lane.top = y + (lane.startsGroup ? GROUP_HEIGHT + 4 : 0);
    y = lane.top + lane.height + LANE_GAP;
  });
  return y;
}

// Callers that run throughout the stretch give their room to what happens in it.
function fitLevels(lane, from, to) {
  const fills = ({ start, end }) => Math.min(end, to) - Math.max(start, from) >= WRAPPED_SHARE * (to - from);
  const callerCount = largest([-1, ...lane.spans.filter(fills).map(({ level }) => level)]) + 1;
  lane.hiddenLevels = clamp(callerCount - KEPT_CALLERS, 0, lane.depth - lane.readable);
}

// The top and the height of a level; null for a hidden one.
function levelBox(lane, level) {
  const row = level - lane.hiddenLevels;
  if (row < 0) return null;
  if (row < lane.readable) return [lane.top + row * LEVEL_HEIGHT, LEVEL_HEIGHT];
  const height = Math.min(lane.strip / (lane.depth - lane.hiddenLevels - lane.readable), LEVEL_HEIGHT);
  return [lane.top + lane.readable * LEVEL_HEIGHT + (row - lane.readable) * height, height];
}
