// Added to each page by `fitsheet watch`, after `build`: what the server knew when it sent the page.
const bar = document.body.appendChild(document.createElement("nav"));
bar.ariaLabel = "Preview";
bar.style.cssText = "position:fixed;inset:auto 0 0;z-index:9;max-height:45vh;overflow:auto;font:14px/1.4 monospace;color:#1b1e22";
const other = location.pathname.startsWith("/private") ? "public" : "private";

function show({ error, buildErrors = [], warnings = [], busy, checking, lost }) {
  const line = (text, colours, role) => {
    const element = bar.appendChild(document.createElement("div"));
    element.style.cssText = `white-space:pre-wrap;overflow-wrap:anywhere;padding:.5em 1em;${colours}`;
    element.textContent = text;
    element.role = role;
    return element;
  };
  const [red, amber] = ["background:#8c1d18;color:#fff", "background:#ffe9b8"];
  bar.replaceChildren();
  if (lost) line("fitsheet watch has stopped, so this page may be out of date.", red, "alert");
  if (error) line(`${error}\nThis page is out of date until that is mended.`, red, "alert");
  for (const buildError of buildErrors) line(`${buildError}\nfitsheet build would stop with this error.`, red, "alert");
  if (busy) line("Updating. This page does not show your last save yet.", amber, "status");
  for (const warning of warnings) line(`warning: ${warning}`, amber, "status");
  const corner = line(checking ? "Checking… " : "", "background:#f4f6f8;width:fit-content;margin-left:auto", null);
  const link = corner.appendChild(document.createElement("a"));
  Object.assign(link, { href: `/${other}/index.html`, textContent: `${other} files`, style: "color:#0b5c92" });
  document.body.style.paddingBottom = `${bar.offsetHeight + 16}px`;
  // Slides fill the window, and leave this much free.
  document.documentElement.style.setProperty("--preview-bar", document.body.style.paddingBottom);
}

// Contents, and whatever else folds, stay as the reader left them when the page reloads.
function keepFolds() {
  const key = `fitsheet folds ${location.pathname}`;
  const folds = [...document.querySelectorAll("details")];
  const wereOpen = JSON.parse(sessionStorage.getItem(key) ?? "[]");
  const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
  if (isReload) {
    folds.forEach((fold, index) => {
      // A fold with a hidden summary could not be opened again.
      if (fold.querySelector("summary:not([hidden])")) fold.open = wereOpen[index] ?? fold.open;
    });
  }
  addEventListener("pagehide", () => sessionStorage.setItem(key, JSON.stringify(folds.map((fold) => fold.open))));
}

try {
  keepFolds();
} catch {
  // A browser that refuses storage still gets the preview.
}

(async function wait(state) {
  show(state);
  // A hidden tab lets go of its connection, since a browser allows only six to one server.
  if (document.hidden) return document.addEventListener("visibilitychange", () => wait(state), { once: true });
  try {
    const query = new URLSearchParams({ seen: state.lost ? "" : state.version, path: location.pathname });
    const next = await (await fetch(`/changes?${query}`)).json();
    next.content === build.content ? wait(next) : location.reload();
  } catch {
    show({ lost: true });
    setTimeout(wait, 1000, { lost: true });
  }
})(build);
