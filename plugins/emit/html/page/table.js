// Tables that sort and filter. A number of more than 15 digits arrives as text, to stay exact. A row
// that has a place on the timeline ends with its address.

const MORE_ROWS = 200;
const FEW_ROWS = 8;
const ROWS_BEYOND_LIMIT = 3;
// Characters of a table that fit the width of A4.
const PRINTED_WIDTH = 105;

// How a column's cells are written: all with the same decimals, so that they line up.
function cellFormat(column, cells) {
  const words = new Map(column.words);
  if (!column.isNumber) return (cell) => words.get(cell) ?? cell;
  const numbers = cells.filter((cell) => typeof cell === "number");
  const isWhole = numbers.every(Number.isInteger);
  if (!column.unit && isWhole) return String;
  const factor = column.unit === "ratio" ? 100 : 1;
  const top = largest(numbers.map(Math.abs)) * factor;
  let decimals = top >= 1e5 ? 0 : top >= 100 ? 1 : top >= 10 ? 2 : 3;
  if (factor > 1) decimals = top >= 1 ? 1 : 3;
  else if (isWhole) decimals = 0;
  const format = new Intl.NumberFormat("en-US", {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
  });
  return (cell) => {
    if (typeof cell !== "number") return cell;
    const isLost = factor === 1 && cell !== 0 && Math.abs(cell) < 10 ** -decimals;
    const text = isLost || Math.abs(cell) >= 1e15 ? numberText(cell) : format.format(cell * factor);
    return factor > 1 ? `${text}%` : text;
  };
}

function compareCells(a, b) {
  const isExact = (cell) => typeof cell === "number";
  return isExact(a) && isExact(b) ? a - b : COLLATOR.compare(String(a), String(b));
}

function unitText(column) {
  return column.unit === "ratio" ? "%" : (column.unit ?? "");
}

function glossary(columns) {
  const entries = columns.flatMap((column) => [
    element("dt", {}, `${column.title} `, element("code", {}, column.name)),
    element("dd", {}, column.help ?? ""),
  ]);
  const summary = element("summary", {}, WORDS.columns);
  return element("details", { className: "glossary note" }, summary, element("dl", {}, ...entries));
}

// The times and shares in a sentence, each as a test of whether a cell rounds to it.
function citedFigures(sentence) {
  return [...sentence.matchAll(/(?<![\w.])(\d+)(?:\.(\d+))? ?([num]?s\b|%)/g)]
    .filter(([text]) => parseFloat(text) !== 0)
    .map(([text, , decimals = "", unit]) => (column, cell) => {
      const size = figureFor(column, `1${unit}`);
      const isComparable = typeof cell === "number" && column.unit && !Number.isNaN(size);
      return isComparable && Math.abs(cell / size - parseFloat(text)) <= 0.51 * 10 ** -decimals.length;
    });
}

function timelineLink(address, text) {
  const properties = { className: "to-timeline", href: `#${address}`, title: WORDS.onTimeline };
  return address ? element("a", { ...properties, ariaLabel: WORDS.onTimeline }, text) : "";
}

// A single row reads better as labelled figures.
function showFacts(container, columns, row) {
  const facts = columns.map((column, i) => {
    if (row[i] === null) return null;
    const unit = { ratio: "", "%": "%" }[column.unit] ?? (column.unit ? ` ${column.unit}` : "");
    // A larger time is a reading of a clock, whose last digits matter.
    const isTime = typeof row[i] === "number" && Math.abs(row[i] * NS_PER_UNIT[column.unit]) < 1e13;
    const text = isTime ? timeText(row[i] * NS_PER_UNIT[column.unit]) : column.format(row[i]) + unit;
    const fact = element("div", {}, element("dt", {}, column.title), element("dd", {}, text));
    addTip(fact, () => [`${column.name}: ${row[i]}${unit}`, column.help]);
    return fact;
  });
  const link = timelineLink(row[columns.length], WORDS.onTimeline);
  container.append(element("dl", { className: "facts" }, ...facts), link, glossary(columns));
  const follow = (_, sentence) => {
    const figures = citedFigures(sentence);
    facts.forEach((fact, i) => fact?.classList.toggle("cited", figures.some((is) => is(columns[i], row[i]))));
  };
  return { follow };
}

class TableView {
  constructor(container, { columns, rows, pageSize, note }) {
    Object.assign(this, { container, columns, rows, sorting: null, onlyMarked: false, figures: [] });
    this.limit = rows.length <= FEW_ROWS ? rows.length : pageSize;
    this.hasPlaces = rows.some((row) => row.length > columns.length);
    this.headers = columns.map((column, i) => this.header(column, i));
    this.body = element("tbody", { onclick: (event) => this.choose(event) });
    this.foot = element("tfoot");
    this.query = element("input", { type: "search", placeholder: WORDS.filter, ariaLabel: WORDS.filter });
    this.query.oninput = () => this.change({ filter: this.query.value });
    this.markedBox = checkbox("", (isChecked) => this.update((this.onlyMarked = isChecked)));
    this.count = element("span", { className: "count" });
    this.hint = element("p", { className: "hint", role: "status" });
    this.more = element("button", { onclick: () => this.update((this.limit += MORE_ROWS)) }, WORDS.showMore);
    const head = element("thead", {}, element("tr", {}, this.hasPlaces ? element("td") : null, ...this.headers));
    this.tools = element("div", { className: "tools" }, this.query, this.markedBox, this.count, this.more);
    this.printed = element("div", { className: "printed" });
    const scroll = element("div", { className: "scroll" }, element("table", {}, head, this.body, this.foot));
    container.append(this.tools, this.hint, scroll, this.printed, glossary(columns));
    if (note) container.append(element("p", { className: "note" }, note));
    spotlight.listeners.push(() => this.update());
    this.update();
  }

  header(column, index) {
    const made = element(
      "th",
      { className: column.isNumber ? "number" : "", tabIndex: 0, scope: "col" },
      element("span", {}, column.title),
      element("small", {}, unitText(column)),
    );
    made.onclick = () => this.sortBy(index);
    made.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      this.sortBy(index);
    };
    addTip(made, () => [column.name, column.help]);
    return made;
  }

  change(state) {
    remember(this.container, state);
    this.update();
  }

  // Numbers go largest first, and a second click turns the order round.
  sortBy(index) {
    const firstSign = this.columns[index].isNumber ? -1 : 1;
    this.sorting = { index, sign: this.sorting?.index === index ? -this.sorting.sign : firstSign };
    this.change({ sort: (this.sorting.sign < 0 ? "-" : "") + this.columns[index].name });
  }

  // The row that was clicked last is in the address, so the way back from the timeline finds it.
  choose({ target }) {
    const line = target.closest("tr");
    this.chosen = this.shown[line.sectionRowIndex];
    for (const other of this.body.rows) other.classList.toggle("chosen", other === line);
    remember(this.container, { row: this.rows.indexOf(this.chosen) + 1 });
  }

  follow(state, sentence) {
    const [, minus, name] = (state.get("sort") ?? "").match(/^(-?)(.*)$/);
    const index = this.columns.findIndex((column) => column.name === name);
    this.sorting = index < 0 ? null : { index, sign: minus ? -1 : 1 };
    this.query.value = state.get("filter") ?? "";
    this.chosen = this.rows[state.get("row") - 1];
    Object.assign(this, { sentence, figures: citedFigures(sentence) });
    this.update();
    const line = [".chosen", ".marked", ".cited"].map((kind) => this.body.querySelector(kind)).find(Boolean);
    const scroll = this.body.closest(".scroll");
    if (line) scroll.scrollTop = Math.max(line.offsetTop - scroll.clientHeight / 2, 0);
  }

  matchingRows() {
    const { passes, hint } = readFilter(this.query.value, this.columns, this.rows);
    this.hint.textContent = hint;
    const rows = this.rows.filter(passes);
    this.headers.forEach((header) => header.removeAttribute("aria-sort"));
    if (!this.sorting) return rows;
    const { index, sign } = this.sorting;
    this.headers[index].setAttribute("aria-sort", sign < 0 ? "descending" : "ascending");
    return rows.sort(({ [index]: a }, { [index]: b }) =>
      a === null || b === null ? (a === null) - (b === null) : sign * compareCells(a, b),
    );
  }

  // The rows that agree with the subject in every key that is a column, unless all do.
  markedRows() {
    const keys = this.columns
      .map(({ name }, index) => ({ name, index }))
      .filter(({ name }) => Object.hasOwn(spotlight.subject, name));
    const agrees = (row) => keys.every(({ name, index }) => `${row[index]}` === spotlight.subject[name]);
    const marked = new Set(this.rows.filter(agrees));
    if (marked.size === this.rows.length) marked.clear();
    const subject = keys.map(({ name }) => `${name} = ${spotlight.subject[name]}`).join(", ");
    this.markedBox.hidden = marked.size === 0;
    this.markedBox.lastChild.textContent = fill(WORDS.onlyMarked, subject);
    return marked;
  }

  isCited(cell, index) {
    return this.figures.some((is) => is(this.columns[index], cell));
  }

  cellElement(cell, index) {
    const column = this.columns[index];
    const text = cell === null ? "" : column.format(cell);
    const isProse = text.length > 60 && text.split(" ").length > 8;
    const className = column.isNumber ? "number" : isProse ? "prose" : "";
    const made = element("td", { className, title: cell ?? "" }, text);
    made.classList.toggle("cited", this.isCited(cell, index));
    return made;
  }

  rowElement(row, isMarked) {
    const link = this.hasPlaces ? element("td", {}, timelineLink(row[this.columns.length], "")) : null;
    const made = element("tr", {}, link, ...this.columns.map((_, i) => this.cellElement(row[i], i)));
    made.classList.toggle("marked", isMarked);
    made.classList.toggle("chosen", row === this.chosen);
    return made;
  }

  // The sets of rows that a sentence may speak of: the subject's, all, or those of a name in it.
  citedSets(marked) {
    const named = this.columns.flatMap((column, i) => {
      const names = new Set(column.isNumber ? [] : this.rows.map((row) => row[i]));
      const isNamed = (name) => name && this.sentence.includes(name);
      return [...names].filter(isNamed).map((name) => [column.format(name), this.rows.filter((row) => row[i] === name)]);
    });
    return [["", [...marked]], ["", this.rows], ...named].filter(([, rows]) => rows.length > 1);
  }

  // A figure that is in no row may be the sum or the mean of several.
  showCitedTotals(marked) {
    const isIn = (row) => (figure) => this.columns.some((column, i) => figure(column, row[i]));
    let sought = this.figures.filter((figure) => !this.rows.some((row) => isIn(row)(figure)));
    this.foot.replaceChildren();
    for (const [name, rows] of sought.length > 0 ? this.citedSets(marked) : []) {
      for (const [words, divisor] of [[WORDS.sumOfRows, 1], [WORDS.meanOfRows, rows.length]]) {
        const totals = this.columns.map((_, i) => sum(rows.map((row) => Number(row[i]))) / divisor);
        if (!sought.some(isIn(totals))) continue;
        sought = sought.filter((figure) => !isIn(totals)(figure));
        const cells = totals.map((value, i) => this.cellElement(this.isCited(value, i) ? value : null, i));
        if (this.hasPlaces) cells.unshift(element("td"));
        cells[0].prepend(`${fill(words, rows.length)} ${name}`);
        this.foot.append(element("tr", {}, ...cells));
      }
    }
  }

  update() {
    const marked = this.markedRows();
    const rows = this.matchingRows().filter((row) => !this.onlyMarked || marked.size === 0 || marked.has(row));
    // What an address leads to is shown even when it lies beyond the limit.
    const rest = rows.slice(this.limit);
    const holdsFigure = (row) => this.columns.some((_, i) => this.isCited(row[i], i));
    const tests = [(row) => marked.has(row), (row) => row === this.chosen, holdsFigure];
    const beyond = new Set(tests.flatMap((test) => rest.filter(test).slice(0, ROWS_BEYOND_LIMIT)));
    this.shown = [...rows.slice(0, this.limit), ...rest.filter((row) => beyond.has(row))];
    this.body.replaceChildren(...this.shown.map((row) => this.rowElement(row, marked.has(row))));
    this.showCitedTotals(marked);
    this.count.textContent = fill(WORDS.shownRows, this.shown.length, rows.length);
    this.more.hidden = this.shown.length === rows.length;
    this.tools.hidden = this.rows.length <= FEW_ROWS && !this.query.value;
  }

  // Paper cannot scroll, so a wide table goes in pieces. Row numbers tie them together.
  print() {
    const pieces = [];
    this.columns.forEach((column, i) => {
      const lengths = this.shown.map((row) => (row[i] === null ? 0 : column.format(row[i]).length));
      const width = clamp(largest(lengths), 8, 45) + 3;
      if (!(pieces.at(-1)?.width + width <= PRINTED_WIDTH)) pieces.push({ width: 0, indexes: [] });
      pieces.at(-1).width += width;
      pieces.at(-1).indexes.push(i);
    });
    const tables = pieces.map(({ indexes }) => {
      const head = element("tr", {}, element("td"), ...indexes.map((i) => this.headers[i].cloneNode(true)));
      const line = (row, place) =>
        element("tr", {}, element("td", { className: "note" }, place + 1), ...indexes.map((i) => this.cellElement(row[i], i)));
      return element("table", {}, element("thead", {}, head), element("tbody", {}, ...this.shown.map(line)));
    });
    this.printed.replaceChildren(...tables);
  }
}

VIEWS.table = (container, data) => {
  const { columns, rows } = data;
  if (rows.length === 0 || columns.length === 0) return container.append(WORDS.noData);
  columns.forEach((column, i) => (column.format = cellFormat(column, rows.map((row) => row[i]))));
  return rows.length === 1 ? showFacts(container, columns, rows[0]) : new TableView(container, data);
};
