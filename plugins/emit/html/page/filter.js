// What the reader types above a table. Words must all occur in a row, and "name>3", with any of
// = != < <= > >=, tests one column. Numbers are read as the table shows them.

const COLLATOR = new Intl.Collator("en", { numeric: true });
const BYTES_PER_UNIT = { b: 1, bytes: 1, kb: 1e3, mb: 1e6, gb: 1e9, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30 };
const ORDERS_OF_SIGN = { "=": [0], "==": [0], "!=": [-1, 1], "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1] };

// A figure such as "20,000", "1.5ms" or "10%" in the unit of the column's cells, or NaN.
function figureFor(column, text) {
  const [, digits, written] = text.match(/^([-+]?(?:\d{1,3}(?:,\d{3})+|\d*)(?:\.\d*)?(?:e[-+]?\d+)?)(.*)$/);
  const number = parseFloat(digits.replaceAll(",", ""));
  const [unit, own] = [written.replace("\u03bc", "u"), (column.unit ?? "").toLowerCase()];
  if (own === "ratio") return unit === "" || unit === "%" ? number / 100 : NaN;
  if (unit === "" || unit === own) return number;
  const sizes = [NS_PER_UNIT, BYTES_PER_UNIT].find((known) => Object.hasOwn(known, own));
  return sizes ? (number * sizes[unit]) / sizes[own] : NaN;
}

// Columns become "\0<index>", since their names may hold spaces and brackets.
function termsOf(query, columns) {
  let text = query.normalize("NFKC").toLowerCase().replaceAll("\u2260", "!=");
  text = text.replace(/\s*(!=|[<>=]=?)\s*/g, "$1");
  text = text.replace(/([<>=][-+\d.,]+) +([n\u03bcum]?s|[kmg]?i?b|%)(?=$|[\s,])/g, "$1$2");
  const names = ["name", "title"].flatMap((key) => columns.map((column, i) => [column[key].toLowerCase(), i]));
  for (const [name, index] of names.sort((a, b) => b[0].length - a[0].length)) {
    const escaped = name.replace(/[^\w\s]/g, (mark) => (mark < "\x7f" ? `\\${mark}` : mark));
    text = text.replace(new RegExp(`(^|[\\s,])${escaped}(?=!=|[<>=])`, "g"), `$1\0${index}`);
  }
  return text.split(/\s+|(?<!\d),|,(?!\d{3})/).filter(Boolean);
}

function columnTest(column, index, sign, wanted) {
  const number = column.isNumber ? figureFor(column, wanted) : NaN;
  if (column.isNumber && Number.isNaN(number)) return { hint: fill(WORDS.noNumber, wanted, column.name) };
  const orderOf = (cell) => {
    if (typeof cell === "number")
      return figureFor(column, column.format(cell)) === number ? 0 : Math.sign(cell - number);
    if (column.format(cell).toLowerCase() === wanted) return 0;
    return Math.sign(COLLATOR.compare(cell.toLowerCase(), wanted));
  };
  return { test: ({ [index]: cell }) => (cell === null ? sign === "!=" : ORDERS_OF_SIGN[sign].includes(orderOf(cell))) };
}

function readTerm(term, columns, rows) {
  const [, name, sign, wanted] = term.match(/^(.+?)(!=|[<>=]=?)(.*)$/) ?? [];
  const index = name?.startsWith("\0") ? Number(name.slice(1)) : -1;
  if (index >= 0 && wanted === "") return { hint: fill(WORDS.noValue, columns[index].name + sign) };
  if (index >= 0) return columnTest(columns[index], index, sign, wanted);
  const holds = (cell, column) => cell !== null && `${cell} ${column.format(cell)}`.toLowerCase().includes(term);
  const test = (row) => columns.some((column, i) => holds(row[i], column));
  // The name of a kernel may hold such signs too.
  if (!sign || rows.some(test)) return { test };
  return { hint: fill(WORDS.noColumn, name, columns.map((column) => column.name).join(", ")) };
}

// A term that is not understood gives a hint and leaves no row out.
function readFilter(query, columns, rows) {
  const terms = termsOf(query, columns).map((term) => readTerm(term, columns, rows));
  return {
    passes: (row) => terms.every(({ test }) => !test || test(row)),
    hint: terms.find(({ hint }) => hint)?.hint ?? "",
  };
}
