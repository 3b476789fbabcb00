// A cell per row and column. The colours start at 0 unless the reader stretches them, so that the
// noise of a healthy run does not look like a pattern.

const HEAT_STOPS = [0xfffbd6, 0xbfe5b0, 0x41b0c0, 0x2560a8, 0x0b1d58];
const HEAT_COLORS = Array.from({ length: 256 }, (_, level) => {
  const place = (level / 256) * (HEAT_STOPS.length - 1);
  const [from, to] = HEAT_STOPS.slice(Math.floor(place));
  const parts = [16, 8, 0].map((shift) => {
    const [a, b] = [(from >> shift) & 255, (to >> shift) & 255];
    return Math.round(a + (b - a) * (place % 1)).toString(16).padStart(2, "0");
  });
  return `#${parts.join("")}`;
});

class HeatmapView {
  constructor(container, data) {
    const values = data.cells.filter((cell) => cell !== null);
    Object.assign(this, { data, least: smallest(values), most: largest(values), isStretched: false });
    const peak = this.cellAt(data.cells.indexOf(this.most));
    const peakText = fill(WORDS.largest, valueText(this.most, data.unit), peak.row, peak.column);
    const stretch = checkbox(WORDS.stretch, (isChecked) => {
      this.isStretched = isChecked;
      this.painter.redraw();
    });
    const peakNote = element("span", { className: "note" }, peakText);
    container.append(element("div", { className: "tools" }, stretch, peakNote));
    this.painter = new Painter(container, (paint) => this.draw(paint));
    addTip(this.painter.canvas, (x, y) => this.describe(x, y));
    this.painter.redraw();
  }

  cellAt(index) {
    const { rows, columns, cells } = this.data;
    const row = rows[Math.floor(index / columns.length)];
    return { row, column: columns[index % columns.length], value: cells[index] };
  }

  layOut(paint) {
    const { rows, columns, labelName } = this.data;
    const widest = (names) => largest(names.map((name) => paint.measure(name)));
    this.left = Math.min(widest([labelName, ...rows]) + 12, paint.width / 4);
    this.top = 54;
    this.rowPitch = clamp(640 / rows.length, rows.length > 1024 ? 0 : 1, 22);
    this.columnPitch = Math.min((paint.width - this.left - 4) / columns.length, 110);
    this.bottom = this.top + this.rowPitch * rows.length;
    const labelWidth = widest(columns);
    this.isUpward = labelWidth > 32 && labelWidth + 6 > this.columnPitch;
    this.columnStep = labelStep(this.columnPitch, this.isUpward ? 14 : labelWidth + 6);
    this.labelsHeight = this.isUpward ? Math.min(labelWidth, 170) + 10 : 20;
    this.low = this.isStretched ? this.least : Math.min(this.least, 0);
    this.high = this.isStretched ? this.most : Math.max(this.most, 0);
    if (this.high === this.low) this.high += 1;
  }

  colorOf(value) {
    const share = (value - this.low) / (this.high - this.low);
    return value === null ? theme.ground : HEAT_COLORS[clamp(Math.floor(256 * share), 0, 255)];
  }

  drawKey(paint) {
    HEAT_COLORS.forEach((color, level) => paint.box(this.left + level, 4, 1, 12, color));
    for (const value of ticks(this.low, this.high, 5)) {
      const x = this.left + (256 * (value - this.low)) / (this.high - this.low);
      paint.text(numberText(value), x, 26, { color: theme.muted, align: "center" });
    }
    paint.text(valueCaption(this.data), this.left + 268, 10, { color: theme.muted });
  }

  drawCells(paint) {
    const { columns, cells } = this.data;
    const gap = Math.min(this.rowPitch, this.columnPitch) >= 9 ? 1 : 0;
    const showsValues = this.rowPitch >= 16 && this.columnPitch >= 52;
    cells.forEach((value, index) => {
      const x = this.left + (index % columns.length) * this.columnPitch;
      const y = this.top + Math.floor(index / columns.length) * this.rowPitch;
      const color = this.colorOf(value);
      paint.box(x, y, this.columnPitch - gap, this.rowPitch - gap, color);
      if (!showsValues || value === null) return;
      const style = { color: inkOn(color), align: "center" };
      paint.text(numberText(value), x + this.columnPitch / 2, y + this.rowPitch / 2, style);
    });
  }

  // The focused name is always written; its neighbours give way.
  drawLabels(names, columnNames, step, drawLabel) {
    const marked = names.findIndex((name) => isFocused(columnNames, name));
    names.forEach((name, i) => {
      const givesWay = marked >= 0 && Math.abs(i - marked) < step;
      if (i === marked) drawLabel(name, i + 0.5, theme.high);
      else if (i % step === 0 && !givesWay) drawLabel(name, i + 0.5, theme.ink);
    });
  }

  draw(paint) {
    const { rows, columns, labelName, seriesName, labelColumns, seriesColumns } = this.data;
    this.layOut(paint);
    paint.begin(Math.ceil(this.bottom + this.labelsHeight + 20));
    this.drawKey(paint);
    this.drawCells(paint);
    const rowStyle = { align: "right", maxWidth: this.left - 8 };
    paint.text(labelName, this.left - 8, this.top - 14, { ...rowStyle, color: theme.muted });
    this.drawLabels(rows, labelColumns, labelStep(this.rowPitch, 14), (name, place, color) =>
      paint.text(name, this.left - 8, this.top + place * this.rowPitch, { ...rowStyle, color }),
    );
    const { isUpward } = this;
    const columnStyle = { align: isUpward ? "right" : "center", isUpward, maxWidth: 170 };
    const y = this.bottom + (isUpward ? 5 : 11);
    this.drawLabels(columns, seriesColumns, this.columnStep, (name, place, color) =>
      paint.text(name, this.left + place * this.columnPitch, y, { ...columnStyle, color }),
    );
    const middle = this.left + (this.columnPitch * columns.length) / 2;
    const captionY = this.bottom + this.labelsHeight + 10;
    paint.text(seriesName, middle, captionY, { color: theme.muted, align: "center" });
  }

  describe(x, y) {
    const { columns, labelName, seriesName, unit } = this.data;
    const across = Math.floor((x - this.left) / this.columnPitch);
    if (across < 0 || across >= columns.length || y < this.top || y >= this.bottom) return null;
    const cell = this.cellAt(Math.floor((y - this.top) / this.rowPitch) * columns.length + across);
    const value = cell.value === null ? WORDS.noData : valueText(cell.value, unit);
    return [value, `${labelName}: ${cell.row}`, `${seriesName}: ${cell.column}`];
  }
}

VIEWS.heatmap = (container, data) => {
  if (data.cells.length === 0) container.append(WORDS.noData);
  else new HeatmapView(container, data);
};
