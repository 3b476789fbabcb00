// An x-y chart. Its places arrive as shares of the plot's width and height, from the bottom left.

const LABELLED_POINTS = 8;
const AVOIDED_POINTS = 100;
const MAX_LABEL_STEPS = 4;
const MIN_LABEL_DISTANCE = 24;

function nearestIn(box, x, y) {
  return [clamp(x, box.x, box.x + box.width), clamp(y, box.y, box.y + box.height)];
}

class PlotView {
  constructor(container, data) {
    this.data = data;
    this.points = data.points.map(([series, x, y, radius, ...rest]) => {
      const [valueX, valueY, size, label] = rest;
      const place = { at: [x, y], radius: Math.max(22 * radius, 3.5) };
      return { ...data.series[series], ...place, valueX, valueY, size, label };
    });
    container.append(legend(data.series));
    this.painter = new Painter(container, (paint) => this.draw(paint));
    addTip(this.painter.canvas, (x, y) => this.describe(x, y));
    this.painter.redraw();
  }

  pixel([x, y]) {
    return [this.area.x + x * this.area.width, this.area.y + (1 - y) * this.area.height];
  }

  drawAxes(paint) {
    const { x, y, width, height } = this.area;
    for (const [share, text] of this.data.xTicks) {
      paint.box(x + share * width, y, 1, height, text ? theme.line : theme.ground);
      paint.text(text ?? "", x + share * width, y + height + 12, { color: theme.muted, align: "center" });
    }
    for (const [share, text] of this.data.yTicks) {
      paint.box(x, y + (1 - share) * height, width, 1, text ? theme.line : theme.ground);
      paint.text(text ?? "", x - 6, y + (1 - share) * height, { color: theme.muted, align: "right" });
    }
    paint.box(x, y, 1, height, theme.muted);
    paint.box(x, y + height, width, 1, theme.muted);
    paint.text(this.data.xName, x + width / 2, y + height + 32, { align: "center" });
    paint.text(this.data.yName, 8, y + height / 2, { align: "center", isUpward: true });
  }

  drawShapes(paint) {
    const line = (places, ...style) => paint.line(places.map((at) => this.pixel(at)), ...style);
    const disc = (at, radius, color) => {
      paint.context.beginPath();
      paint.context.arc(...this.pixel(at), radius, 0, 2 * Math.PI);
      paint.context.fillStyle = color;
      paint.context.fill();
    };
    for (const { vertices, color, isDashed } of this.data.lines)
      line(vertices, color, isDashed ? 1.25 : 2, isDashed ? [6, 4] : []);
    for (const [x, y] of this.data.marks) {
      if (x !== null && y !== null) disc([x, y], 3.5, theme.ink);
      else line([[x ?? 0, y ?? 0], [x ?? 1, y ?? 1]], theme.muted, 1, [6, 4]);
    }
    for (const { at, radius, color } of this.points) disc(at, radius, `${color}a6`);
  }

  // Writes the label on the first side that has room. Sides are keys of a number pad, around 5.
  drawLabel(paint, label, at, distance, color, sides, avoided = this.points.slice(0, AVOIDED_POINTS)) {
    const text = paint.fit(label, 260);
    const [width, height] = [paint.measure(text), 14];
    const [x, y] = this.pixel(at);
    const boxes = [...sides].map((side) => ({
      x: x - width / 2 + (((side - 1) % 3) - 1) * (width / 2 + distance),
      y: y - height / 2 - (Math.floor((side - 1) / 3) - 1) * (height / 2 + distance),
      width,
      height,
    }));
    const { area } = this;
    const isInside = (box) =>
      box.x >= area.x && box.x + width <= area.x + area.width && box.y >= area.y;
    const meet = (a, b) =>
      a.x < b.x + b.width + 6 && b.x < a.x + a.width + 6 && Math.abs(a.y - b.y) < height;
    const covers = (box, point) => {
      const [pointX, pointY] = this.pixel(point.at);
      const [nearX, nearY] = nearestIn(box, pointX, pointY);
      return Math.hypot(pointX - nearX, pointY - nearY) < point.radius;
    };
    const isClear = (box) =>
      !this.taken.some((other) => meet(box, other)) && !avoided.some((point) => covers(box, point));
    const free = boxes.find((box) => isInside(box) && isClear(box));
    if (free) {
      this.taken.push(free);
      paint.text(text, free.x, free.y + height / 2, { color });
    }
    return free;
  }

  drawLineLabel(paint, { label, vertices, color }, avoided) {
    const [from, end] = vertices.slice(-2);
    for (let share = 0; share < 1; share += 1 / 16) {
      const at = end.map((place, axis) => place + (from[axis] - place) * share);
      if (this.drawLabel(paint, label, at, 2, color, "71", avoided)) return true;
    }
    return false;
  }

  // In a crowd the label moves away, and a line leads to it.
  drawPointLabel(paint, { label, at, radius }) {
    if (!label || this.drawLabel(paint, label, at, radius + 3, theme.ink, "6248")) return;
    for (let step = 1; step <= MAX_LABEL_STEPS; step++) {
      const box = this.drawLabel(paint, label, at, radius + 15 * step, theme.ink, "213879");
      if (box) return paint.line([this.pixel(at), nearestIn(box, ...this.pixel(at))], theme.muted, 0.6);
    }
  }

  drawLabels(paint) {
    this.taken = [];
    if (this.marked) this.drawMarked(paint);
    for (const line of this.data.lines)
      if (!this.drawLineLabel(paint, line)) this.drawLineLabel(paint, line, []);
    for (const [x, y, label] of this.data.marks)
      this.drawLabel(paint, label, [x ?? 0, y ?? 0], 5, theme.muted, "7943", []);
    // Points that lie on each other get one label; the others show theirs on hovering.
    const labelled = this.marked ? [this.marked] : [];
    const isApart = (point) => labelled.every((other) => this.distance(point, other) > MIN_LABEL_DISTANCE);
    for (const point of this.points.slice(0, LABELLED_POINTS)) {
      if (!isApart(point)) continue;
      labelled.push(point);
      this.drawPointLabel(paint, point);
    }
  }

  distance(a, b) {
    const [[ax, ay], [bx, by]] = [this.pixel(a.at), this.pixel(b.at)];
    return Math.hypot(ax - bx, ay - by);
  }

  drawMarked(paint) {
    const radius = this.marked.radius + 5;
    paint.context.beginPath();
    paint.context.arc(...this.pixel(this.marked.at), radius, 0, 2 * Math.PI);
    Object.assign(paint.context, { strokeStyle: theme.high, lineWidth: 2.5 });
    paint.context.setLineDash([]);
    paint.context.stroke();
    this.drawLabel(paint, this.marked.label, this.marked.at, radius + 4, theme.high, "62487913", []);
  }

  follow(state) {
    this.marked = this.points[state.get("point")];
    this.painter.redraw();
  }

  draw(paint) {
    const height = Math.round(clamp(paint.width * 0.45, 300, 540));
    this.area = { x: 74, y: 8, width: paint.width - 90, height };
    paint.begin(height + 52);
    this.drawAxes(paint);
    this.drawShapes(paint);
    this.drawLabels(paint);
  }

  describe(x, y) {
    const point = this.points.findLast(({ at, radius }) => {
      const [pointX, pointY] = this.pixel(at);
      return Math.hypot(pointX - x, pointY - y) <= radius + 2;
    });
    if (!point) return null;
    const { xName, yName, sizeName } = this.data;
    const figure = (name, value) => name && value !== null && `${name}: ${numberText(value)}`;
    const figures = [figure(xName, point.valueX), figure(yName, point.valueY)];
    return [point.label, point.name, ...figures, figure(sizeName, point.size)];
  }
}

VIEWS.plot = (container, data) => new PlotView(container, data);
