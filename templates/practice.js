// Works a practice page's buttons. The address names the set, and the browser's history keeps what was typed.
const shown = document.querySelector(".practice-set");
const MARKS = { right: "✓ Right", mistake: "✗ Wrong", wrong: "✗ Wrong", unreadable: "? Unclear" };
let setNumber;

const all = (selector, within = shown) => [...within.querySelectorAll(selector)];
const fields = () => all("input, select, textarea");
const isOption = (field) => field.matches("[type=radio], [type=checkbox]");
const itemsOf = (task) => all(`.item[data-task="${task.dataset.task}"]`);
const taskOf = (item) => shown.querySelector(`.task[data-task="${item.dataset.task}"]`);

function setInAddress() {
  const number = Number(new URLSearchParams(location.search).get("set"));
  return practice.sets[number - 1] ? number : 1;
}

function showSet(number, typed = []) {
  setNumber = number;
  const { title, html } = practice.sets[setNumber - 1];
  document.querySelector("h1").innerHTML = title;
  shown.innerHTML = html.replace(/"data:stored,(\d+)"/g, (_, position) => `"${practice.images[position]}"`);
  if (typed.length === fields().length) {
    fields().forEach((field, index) => (field[isOption(field) ? "checked" : "value"] = typed[index]));
  }
  drawPlots();
  fitAgain();
}

// page.js fits formulas and tables to the screen at this event.
const fitAgain = () => dispatchEvent(new Event("resize"));
const restoreSet = () => showSet(setInAddress(), history.state?.typed);

function keepTyped() {
  const typed = fields().map((field) => (isOption(field) ? field.checked : field.value));
  history.replaceState({ typed }, "");
}

function newData() {
  showSet((setNumber % practice.sets.length) + 1);
  try {
    history.pushState(null, "", `?set=${setNumber}`);
  } catch {
    // A page that is embedded in another, or opened from a phone's downloads, may have no address to change.
  }
  scrollTo(0, 0);
  shown.querySelector(".set-name").focus();
}

function resultOf(item) {
  const given = all("input, select", item).filter((field) => field.checked || !isOption(field));
  return judge(given.map((field) => field.value).join(), practice.sets[setNumber - 1].rules[item.dataset.item]);
}

function mark(item, outcome) {
  if (outcome in MARKS) item.dataset.outcome = outcome;
  else delete item.dataset.outcome;
  item.querySelector(".mark").textContent = MARKS[outcome] ?? "";
}

function explanation({ outcome, mistake, problem }) {
  if (outcome === "mistake") return `Wrong. You get this by ${mistake}.`;
  if (outcome === "unreadable") return `Unclear. ${problem}`;
  return "Wrong.";
}

function paragraph(text, labelHtml = "") {
  const element = Object.assign(document.createElement("p"), { innerHTML: labelHtml });
  element.append(text);
  return element;
}

// Marks a task's items, and sums them up where a screen reader will read it out.
function check(task) {
  const items = itemsOf(task);
  const results = items.map(resultOf);
  const count = (outcome) => results.filter((result) => result.outcome === outcome).length;
  const unanswered = count("blank") ? `, and ${count("blank")} not answered` : "";
  const lines = [paragraph(`${count("right")} of ${items.length} right${unanswered}.`)];
  items.forEach((item, index) => {
    const result = results[index];
    mark(item, result.outcome);
    if (["right", "blank"].includes(result.outcome)) return;
    lines.push(paragraph(`: ${explanation(result)}`, item.dataset.label.replace(/[.:?]$/, "")));
  });
  task.querySelector(".results").replaceChildren(...lines);
  fitAgain();
}

function toggleSolution(button) {
  const solution = button.closest(".task").querySelector("details");
  solution.open = !solution.open;
  button.setAttribute("aria-expanded", solution.open);
  button.textContent = solution.open ? "Hide solution" : "Show solution";
  fitAgain();
}

shown.addEventListener("click", ({ target }) => {
  if (target.matches(".check")) check(target.closest(".task"));
  if (target.matches(".reveal")) toggleSolution(target);
  if (target.matches(".new-data")) newData();
});
shown.addEventListener("keydown", ({ key, isComposing, target }) => {
  if (key === "Enter" && !isComposing && target.matches("input")) check(taskOf(target.closest(".item")));
});
// A mark must not outlast the response that it was for.
shown.addEventListener("input", ({ target }) => {
  const item = target.closest(".item");
  if (!item) return;
  mark(item, "blank");
  taskOf(item).querySelector(".results").replaceChildren();
});
shown.addEventListener("change", keepTyped);
// A link within the page also moves through the history, but stays with its set.
addEventListener("popstate", () => (setInAddress() === setNumber ? keepTyped() : restoreSet()));
document.documentElement.classList.add("can-check");
restoreSet();
