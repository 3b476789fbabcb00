// Draws each block when it is first open, builds the contents, and follows links to evidence.

function showBlock(block) {
  const source = block.querySelector("script");
  if (!block.open || !source) return;
  source.remove();
  const data = JSON.parse(source.textContent);
  VIEWS[data.kind](block.querySelector(".view"), data);
}

function openBlock(hash) {
  const block = document.getElementById(hash.slice(1));
  if (!block?.classList.contains("block")) return null;
  block.open = true;
  showBlock(block);
  return block;
}

function followLink(event) {
  const link = event.target.closest("a");
  const finding = link?.closest(".finding");
  if (finding) setFocus(JSON.parse(finding.dataset.subject));
  if (link) openBlock(link.hash);
}

function buildContents() {
  document.querySelectorAll("main > h2, .block").forEach((target, index) => {
    const text = (target.querySelector("h3") ?? target).textContent;
    target.id ||= `part${index}`;
    const className = target.tagName === "H2" ? "part" : "";
    const link = element("a", { href: `#${target.id}`, className, title: text }, text);
    document.querySelector("nav").append(link);
  });
}

const culprits = [...document.querySelectorAll(".finding.high, .finding.medium")];
const subjects = culprits.map((finding) => JSON.parse(finding.dataset.subject));
spotlight.subject = subjects.find((subject) => Object.keys(subject).length > 0) ?? {};
document.body.append(tip);
document.addEventListener("click", followLink);
buildContents();
for (const block of document.querySelectorAll(".block")) {
  block.addEventListener("toggle", () => showBlock(block));
  showBlock(block);
}
openBlock(location.hash)?.scrollIntoView();
