// Turns the points and comments typed into a page into rows for the table of marks.
const HEADER = ["id", "item_id", "points", "comment"];
const rowsBox = document.querySelector(".rows");
const boxes = [...document.querySelectorAll(".response")].map((element) => ({
  id: element.dataset.id,
  item: element.dataset.item,
  points: element.querySelector(".earned"),
  comment: element.querySelector(".comment") ?? { value: "", defaultValue: "" },
}));

const isTick = (box) => box.points.type === "checkbox";
const typedIn = (box) => [isTick(box) && !box.points.checked ? "" : box.points.value, box.comment.value];
const builtWith = (box) => [isTick(box) ? "" : box.points.defaultValue, box.comment.defaultValue];
const isChanged = (box) => JSON.stringify(typedIn(box)) !== JSON.stringify(builtWith(box));
const isReady = (box) => isChanged(box) && box.points.validity.valid;
const isOpen = (box) => builtWith(box)[0] === "" && box.points.max !== "0";
// A draft is of one response as one build marked it, so it goes once either has changed.
const draftName = (box) => JSON.stringify([document.querySelector("footer")?.textContent, box.id, box.item]);
const responseOf = (box) => box.points.closest(".response").querySelector(".typed")?.textContent;
const stateOf = (box) => JSON.stringify([builtWith(box), fingerprint(responseOf(box) ?? "")]);

// The browser's storage is no place for a student's own words.
function fingerprint(text) {
  return [...text].reduce((hash, character) => (hash * 31 + character.codePointAt(0)) % 2147483647, 0);
}

function saveDraft(box) {
  if (isChanged(box)) localStorage.setItem(draftName(box), JSON.stringify([stateOf(box), ...typedIn(box)]));
  else localStorage.removeItem(draftName(box));
}

function restoreDraft(box) {
  const [state, points, comment] = JSON.parse(localStorage.getItem(draftName(box))) ?? [];
  if (state !== stateOf(box)) return localStorage.removeItem(draftName(box));
  if (isTick(box)) box.points.checked = points !== "";
  else box.points.value = points;
  box.comment.value = comment;
}

function withStorage(action) {
  try {
    action();
  } catch {
    // A browser may refuse storage to a local file, and the page works without it.
  }
}

function table(separator, hasHeader) {
  // A spreadsheet would make a date of 1-2, and marking reads Q1-2 as the same item.
  const item = (box) => (separator === "\t" && /^\d+-\d+$/.test(box.item) ? `Q${box.item}` : box.item);
  const listed = boxes.filter((box) => isReady(box) || isOpen(box));
  const rows = listed.map((box) => [box.id, item(box), ...(isReady(box) ? typedIn(box) : ["", ""])]);
  const quoted = (cell) => (/[",\t\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  return [...(hasHeader ? [HEADER] : []), ...rows].map((row) => `${row.map(quoted).join(separator)}\n`).join("");
}

function say(text) {
  const refused = boxes.filter((box) => !box.points.validity.valid).map((box) => box.id);
  const problem = refused.length ? ` Left empty, as their points are not in range: ${refused.join(", ")}.` : "";
  rowsBox.querySelector("[role=status]").textContent = text + problem;
}

function show() {
  rowsBox.querySelector("textarea").value = table(",", rowsBox.querySelector(".header").checked);
  const count = boxes.filter(isReady).length;
  say(count ? `${count} ${count === 1 ? "row is" : "rows are"} filled in.` : "The rows fill in as you give points.");
}

async function copy(separator) {
  const text = table(separator, rowsBox.querySelector(".header").checked);
  try {
    await navigator.clipboard.writeText(text);
    say("Copied.");
  } catch {
    const area = rowsBox.querySelector("textarea");
    area.value = text;
    area.select();
    say("The rows are selected, for you to copy.");
  }
}

if (rowsBox) {
  for (const box of boxes) {
    withStorage(() => restoreDraft(box));
    box.points.closest(".response").addEventListener("input", () => withStorage(() => saveDraft(box)));
  }
  for (const button of rowsBox.querySelectorAll("button")) {
    button.addEventListener("click", () => copy(button.dataset.separator));
  }
  rowsBox.querySelector(".buttons").hidden = false;
  addEventListener("input", show);
  // A table or formula within a folded part has had no width to be measured by.
  addEventListener("toggle", fit, true);
  show();
}
