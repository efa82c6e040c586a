// Continues each section that is too long on further slides, and shrinks what is too wide.

// Where a slide may end: before any of these.
const BREAKS = `
  .content > *, .question > *, .part > *, .callout > *, blockquote > *,
  li, tbody > tr, .scroll + .scroll, .display, .code-line`;
// These are divided only if no slide could hold them.
const WHOLES = "p, li, pre, .table, .callout, .part, .short, .choices, blockquote";
const HEADS = "h2, h3, h4, h5, h6, .part-title, .callout-title, .caption";
const STAYS_WITH_LAST = ".footnote, .equation, .line, .hint, .choices, .matching, p:has(> .display:first-child)";
// In rems: the least size of tables, code and formulas.
const SMALLEST = 0.7;

const rem = () => parseFloat(getComputedStyle(document.documentElement).fontSize);
const topOf = (element) => element.getBoundingClientRect().top;

// Shrinks what is too wide as far as it may be, and marks whatever must still be scrolled to.
function fitWidths(slide) {
  for (const box of slide.querySelectorAll(".scroll, .formula")) {
    const text = box.matches(".scroll") ? box.firstElementChild : box;
    text.style.fontSize = "";
    const share = box.clientWidth / box.scrollWidth;
    const size = parseFloat(getComputedStyle(text).fontSize) / rem();
    if (share < 1) text.style.fontSize = `${Math.max(SMALLEST, size * (share - 0.02))}rem`;
    box.classList.toggle("is-cut", box.scrollWidth > box.clientWidth + 1);
  }
}

// Puts an empty element at the start of each line of code but the first, so that it can be measured.
function markCodeLines(pre) {
  const walker = document.createTreeWalker(pre, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const end = walker.currentNode.data.indexOf("\n");
    if (end < 0) continue;
    const mark = Object.assign(document.createElement("span"), { className: "code-line" });
    walker.currentNode.splitText(end + 1).before(mark);
  }
}

function isFirstIn(element, box) {
  const before = new Range();
  before.setStart(box, 0);
  before.setEndBefore(element);
  return !before.toString().trim() && !before.cloneContents().querySelector("img, hr");
}

function mayBreakBefore(element, content) {
  if (element.closest(".columns, td, th") && !element.matches(".content > *, .question > *, .part > *")) return false;
  if (isFirstIn(element, element.parentElement) || element.previousElementSibling?.matches(HEADS)) return false;
  const whole = element.parentElement.closest(WHOLES);
  return !whole || whole.getBoundingClientRect().height > content.clientHeight;
}

// Returns the element that should start the next slide, if any should.
function findBreak(content) {
  const limit = content.getBoundingClientRect().bottom;
  const forced = content.querySelector(".page-break");
  if (forced && topOf(forced) <= limit) return forced;
  if (content.scrollHeight <= content.clientHeight + 1) return null;
  const breaks = [...content.querySelectorAll(BREAKS)].filter((element) => mayBreakBefore(element, content));
  const margin = (element) => parseFloat(getComputedStyle(element).marginTop);
  const fitting = breaks.filter((element) => topOf(element) - margin(element) <= limit);
  // With none that fits, the first block is too tall for any slide, and scrolls.
  return fitting.findLast((element) => !element.matches(STAYS_WITH_LAST)) ?? fitting.at(-1) ?? breaks[0];
}

// Moves an element and all that follows it out of a slide, within copies of the elements around it.
function takeFrom(start, content) {
  const around = [];
  for (let box = start.parentElement; box !== content; box = box.parentElement) around.push(box);
  const range = new Range();
  range.setStartBefore(start);
  range.setEnd(content, content.childNodes.length);
  const rest = range.extractContents();
  let copy = start.parentElement;
  for (const box of around) {
    copy.removeAttribute("id");
    if (box.matches("ol")) copy.start = box.start + box.children.length;
    if (box.tHead) copy.prepend(box.tHead.cloneNode(true));
    copy = copy.parentElement;
  }
  if (start.matches(".page-break")) start.remove();
  return rest;
}

function continueSlide(slide, heading) {
  const content = slide.querySelector(".content");
  let start;
  while ((start = findBreak(content))) {
    if (start.matches(".page-break") && isFirstIn(start, content)) {
      start.remove();
      continue;
    }
    const rest = content.cloneNode();
    rest.append(takeFrom(start, content));
    if (!rest.textContent.trim() && !rest.querySelector("img")) return;
    const next = slide.cloneNode();
    next.classList.remove("opening");
    next.append(heading.cloneNode(true), rest);
    slide.after(next);
    return continueSlide(next, heading);
  }
}

function divideSlides() {
  document.documentElement.classList.add("measuring");
  // An image that has no width of its own grows with the slide all the same.
  for (const image of document.querySelectorAll("img.own:not([style])")) {
    image.style.width = `${image.width / rem()}rem`;
  }
  document.querySelectorAll(".slide pre").forEach(markCodeLines);
  for (const slide of document.querySelectorAll(".slide")) {
    const repeated = slide.querySelector(".repeated");
    const heading = Object.assign(document.createElement("h2"), { className: "slide-title" });
    heading.append(...repeated.childNodes);
    repeated.remove();
    fitWidths(slide);
    continueSlide(slide, heading);
  }
  document.documentElement.classList.remove("measuring");
}
