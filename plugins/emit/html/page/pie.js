// A ring, clockwise from the top, beside the figures of its slices.

VIEWS.pie = (container, data) => {
  if (data.parts.length === 0) return container.append(WORDS.noData);
  const slices = data.parts.map(([, series, value]) => ({ ...data.series[series], value }));
  const total = sum(slices.map(({ value }) => value));
  const holder = container.appendChild(element("div", { className: "pie" }));
  const painter = new Painter(holder, (paint) => {
    const middle = paint.width / 2;
    let angle = -Math.PI / 2;
    paint.begin(paint.width);
    for (const { value, color } of slices) {
      paint.context.beginPath();
      paint.context.arc(middle, middle, 0.75 * middle, angle, (angle += (2 * Math.PI * value) / total));
      Object.assign(paint.context, { strokeStyle: color, lineWidth: 0.45 * middle });
      paint.context.stroke();
    }
    paint.text(data.valueName, middle, middle - 9, { color: theme.muted, align: "center", maxWidth: middle });
    paint.text(valueText(total, data.unit), middle, middle + 9, { align: "center" });
  });
  const rows = slices.map(({ name, color, value }) =>
    element(
      "tr",
      {},
      element("td", { title: name }, swatch(color), name),
      element("td", { className: "number" }, valueText(value, data.unit)),
      element("td", { className: "number" }, `${((100 * value) / total).toFixed(1)}%`),
    ),
  );
  holder.append(element("table", {}, element("tbody", {}, ...rows)));
  painter.redraw();
};
