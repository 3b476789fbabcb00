// Tables that sort and filter. A number of more than 15 digits arrives as text, to stay exact.

const MORE_ROWS = 200;
const NS_PER_UNIT = { ns: 1, us: 1e3, ms: 1e6, s: 1e9 };
const COLLATOR = new Intl.Collator("en", { numeric: true });

// How a column's cells are written: all with the same decimals, so that they line up.
function cellFormat(column, cells) {
  const numbers = cells.filter((cell) => typeof cell === "number");
  const isWhole = numbers.every(Number.isInteger);
  if (!column.isNumber || (!column.unit && isWhole)) return String;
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

// Words must all occur in a row. "name=3", "name>3" and "name<3" test one column.
function rowFilter(query, columns, formats) {
  const words = query.toLowerCase().replace(/\s*([<>=])\s*/g, "$1").split(/[\s,]+/);
  const tests = words.filter(Boolean).map((word) => {
    const [, name, sign, wanted] = word.match(/^(.+?)([<>]=?|=)(.+)$/) ?? [];
    const at = columns.findIndex((column) => column.name.toLowerCase() === name);
    if (at < 0) {
      const holds = (cell, i) => `${cell} ${formats[i](cell)}`.toLowerCase().includes(word);
      return (row) => row.some((cell, i) => cell !== null && holds(cell, i));
    }
    const number = parseFloat(wanted) / (wanted.endsWith("%") ? 100 : 1);
    return (row) => {
      if (row[at] === null) return false;
      const order =
        typeof row[at] === "number"
          ? row[at] - number
          : COLLATOR.compare(row[at].toLowerCase(), wanted);
      return !Number.isNaN(order) && sign.includes(order < 0 ? "<" : order > 0 ? ">" : "=");
    };
  });
  return (row) => tests.every((test) => test(row));
}

function unitText(column) {
  return column.unit === "ratio" ? "%" : (column.unit ?? "");
}

function glossary(columns) {
  const entries = columns.flatMap((column) => [
    element("dt", {}, unitText(column) ? `${column.name} (${unitText(column)})` : column.name),
    element("dd", {}, column.help ?? ""),
  ]);
  const summary = element("summary", {}, WORDS.columns);
  return element("details", { className: "glossary note" }, summary, element("dl", {}, ...entries));
}

// A single row reads better as labelled figures.
function showFacts(container, columns, row) {
  const facts = columns.map((column, i) => {
    if (row[i] === null) return null;
    const unit = { ratio: "", "%": "%" }[column.unit] ?? (column.unit ? ` ${column.unit}` : "");
    // A larger time is a reading of a clock, whose last digits matter.
    const isTime = typeof row[i] === "number" && Math.abs(row[i] * NS_PER_UNIT[column.unit]) < 1e13;
    const name = (column.word ?? column.name).replace(/_(ns|us|ms|s)$/, isTime ? "" : "$&");
    const text = isTime
      ? timeText(row[i] * NS_PER_UNIT[column.unit])
      : cellFormat(column, [row[i]])(row[i]) + unit;
    const fact = element("div", {}, element("dt", {}, name), element("dd", {}, text));
    addTip(fact, () => [`${column.name}: ${row[i]}${unit}`, column.help]);
    return fact;
  });
  container.append(element("dl", { className: "facts" }, ...facts), glossary(columns));
}

class TableView {
  constructor(container, { columns, rows, pageSize }) {
    Object.assign(this, { columns, rows, limit: pageSize, sorting: null, onlyMarked: false });
    this.formats = columns.map((column, i) => cellFormat(column, rows.map((row) => row[i])));
    this.headers = columns.map((column, i) => this.header(column, i));
    this.body = element("tbody");
    this.query = element("input", {
      type: "search",
      placeholder: WORDS.filter,
      ariaLabel: WORDS.filter,
      oninput: () => this.update(),
    });
    this.markedBox = checkbox("", (isChecked) => this.update((this.onlyMarked = isChecked)));
    this.count = element("span", { className: "count" });
    this.more = element("button", { onclick: () => this.update((this.limit += MORE_ROWS)) });
    this.more.append(WORDS.showMore);
    const head = element("thead", {}, element("tr", {}, ...this.headers));
    const tools = [this.query, this.markedBox, this.count, this.more];
    container.append(
      element("div", { className: "tools", hidden: rows.length <= 8 }, ...tools),
      element("div", { className: "scroll" }, element("table", {}, head, this.body)),
      glossary(columns),
    );
    if (rows.length <= 8) this.limit = rows.length;
    spotlight.listeners.push(() => this.update());
    this.update();
  }

  header(column, index) {
    const made = element(
      "th",
      { className: column.isNumber ? "number" : "", tabIndex: 0 },
      element("span", {}, column.name),
      element("small", {}, unitText(column)),
    );
    made.onclick = () => this.sortBy(index);
    made.onkeydown = (event) => event.key === "Enter" && this.sortBy(index);
    addTip(made, () => [column.name, column.help]);
    return made;
  }

  // Numbers go largest first, and a second click turns the order round.
  sortBy(index) {
    const firstSign = this.columns[index].isNumber ? -1 : 1;
    this.sorting = { index, sign: this.sorting?.index === index ? -this.sorting.sign : firstSign };
    this.headers.forEach((header) => header.removeAttribute("aria-sort"));
    this.headers[index].setAttribute("aria-sort", this.sorting.sign < 0 ? "descending" : "ascending");
    this.update();
  }

  matchingRows() {
    const rows = this.rows.filter(rowFilter(this.query.value, this.columns, this.formats));
    if (!this.sorting) return rows;
    const { index, sign } = this.sorting;
    return rows.sort(({ [index]: a }, { [index]: b }) =>
      a === null || b === null ? (a === null) - (b === null) : sign * compareCells(a, b),
    );
  }

  rowElement(row, isMarked) {
    const cells = row.map((cell, i) => {
      const text = cell === null ? "" : this.formats[i](cell);
      const isProse = text.length > 60 && text.split(" ").length > 8;
      const className = this.columns[i].isNumber ? "number" : isProse ? "prose" : "";
      return element("td", { className, title: cell ?? "" }, text);
    });
    return element("tr", { className: isMarked ? "marked" : "" }, ...cells);
  }

  update() {
    const keys = this.columns
      .map(({ name }, index) => ({ name, index }))
      .filter(({ name }) => Object.hasOwn(spotlight.subject, name));
    const agrees = (row) => keys.every(({ name, index }) => `${row[index]}` === spotlight.subject[name]);
    const marked = new Set(this.rows.filter(agrees));
    if (marked.size === this.rows.length) marked.clear();
    const subject = keys.map(({ name }) => `${name} = ${spotlight.subject[name]}`).join(", ");
    this.markedBox.hidden = marked.size === 0;
    this.markedBox.lastChild.textContent = fill(WORDS.onlyMarked, subject);

    const rows = this.matchingRows().filter(
      (row) => !this.onlyMarked || marked.size === 0 || marked.has(row),
    );
    // The first marked rows are shown even when they lie beyond the limit.
    const beyond = rows.slice(this.limit).filter((row) => marked.has(row));
    const shown = [...rows.slice(0, this.limit), ...beyond.slice(0, 3)];
    this.body.replaceChildren(...shown.map((row) => this.rowElement(row, marked.has(row))));
    this.count.textContent = fill(WORDS.shownRows, shown.length, rows.length);
    this.more.hidden = shown.length === rows.length;
  }
}

VIEWS.table = (container, data) => {
  if (data.rows.length === 0 || data.columns.length === 0) container.append(WORDS.noData);
  else if (data.rows.length === 1) showFacts(container, data.columns, data.rows[0]);
  else new TableView(container, data);
};
