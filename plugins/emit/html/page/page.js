// Draws each block when it is first open, builds the contents, follows addresses, and prints.

const viewOfBlock = new Map();
const subjectOf = (holder) => JSON.parse(holder.dataset.subject);
const everyElement = (selector) => [...document.querySelectorAll(selector)];

function showBlock(block) {
  const source = block.querySelector("script");
  if (!block.open || !source) return;
  source.remove();
  const data = JSON.parse(source.textContent);
  viewOfBlock.set(block, VIEWS[data.kind](block.querySelector(".view"), data));
}

function unfold(target) {
  for (let fold = target.closest("details"); fold; fold = fold.parentNode.closest("details")) fold.open = true;
}

// Sentences that cite one table share the link that follows the last of them.
function citedSentences(finding, number) {
  const items = [...(finding?.querySelectorAll("li") ?? [])].slice(0, number);
  const first = items.findLastIndex((item, i) => i < items.length - 1 && item.querySelector("a")) + 1;
  return items.slice(first).map((item) => item.firstChild.textContent).join(" ");
}

// Says, at the end of a link, what the reader came to see, and leads back.
function showOrigin(target, finding, sentence) {
  document.querySelector(".origin")?.remove();
  if (!finding || !target.matches(".block")) return;
  const back = element("a", { href: `#${finding.id}` }, fill(WORDS.fromFinding, finding.id.slice(1)));
  const text = sentence || finding.querySelector("h3").textContent;
  target.firstChild.after(element("div", { className: "origin" }, back, text));
}

function markStory(opensMarked) {
  for (const item of everyElement("#story [data-subject]")) {
    const shared = Object.entries(subjectOf(item)).filter(([key]) => Object.hasOwn(spotlight.subject, key));
    const isMarked = shared.length > 0 && shared.every(([key, value]) => `${value}` === spotlight.subject[key]);
    item.classList.toggle("marked", isMarked);
    if (isMarked && opensMarked) unfold(item);
  }
}

function followAddress() {
  const { id, state } = readAddress();
  const target = document.getElementById(id);
  if (!target) return;
  const finding = target.matches(".finding") ? target : document.getElementById(`f${state.get("finding")}`);
  const sentence = citedSentences(finding, Number(state.get("evidence")));
  if (finding) setFocus(subjectOf(finding));
  markStory(id === "story");
  document.querySelector(".target")?.classList.remove("target");
  target.classList.add("target");
  unfold(target);
  if (target.matches(".block")) showBlock(target);
  showOrigin(target, finding, sentence);
  (target.querySelector(":scope > summary") ?? target).focus({ preventScroll: true });
  viewOfBlock.get(target)?.follow?.(state, sentence);
  target.scrollIntoView({ block: target.closest("#story") ? "nearest" : "start" });
}

function buildContents() {
  const contents = document.querySelector("nav details");
  everyElement("main > h2, .block:not(.listed)").forEach((target, index) => {
    const text = (target.querySelector("h3") ?? target).textContent;
    if (!target.id) target.id = `part${index}`;
    const className = target.tagName === "H2" ? "part" : "";
    contents.append(element("a", { href: `#${target.id}`, className, title: text }, text));
  });
  const narrow = matchMedia("(max-width: 900px)");
  const fold = () => (contents.open = !narrow.matches);
  narrow.addEventListener("change", fold);
  contents.addEventListener("click", ({ target }) => target.hash && fold());
  fold();
}

function repaint() {
  readTheme();
  setFocus(spotlight.subject);
}

// Paper gets all that the report shows, and is white. The further tables stay a line each.
function preparePrinting() {
  let opened = [];
  addEventListener("beforeprint", () => {
    opened = everyElement("main details:not([open], .listed, .glossary)");
    opened.forEach((fold) => (fold.open = true));
    everyElement(".block").forEach(showBlock);
    document.documentElement.classList.add("paper");
    repaint();
    viewOfBlock.forEach((view) => view?.print?.());
  });
  addEventListener("afterprint", () => {
    opened.forEach((fold) => (fold.open = false));
    document.documentElement.classList.remove("paper");
    everyElement(".printed").forEach((pieces) => pieces.replaceChildren());
    repaint();
  });
}

const subjects = everyElement(".finding.high, .finding.medium").map(subjectOf);
spotlight.subject = subjects.find((subject) => Object.keys(subject).length > 0) ?? {};
readTheme();
document.body.append(tip);
buildContents();
preparePrinting();
markStory(false);
for (const block of everyElement(".block")) {
  block.addEventListener("toggle", () => showBlock(block));
  showBlock(block);
}
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint);
addEventListener("hashchange", followAddress);
// A link to the present address changes nothing that the browser would report.
document.addEventListener("click", ({ target }) => target.closest("a")?.hash === location.hash && followAddress());
followAddress();
