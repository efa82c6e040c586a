// Added to each page by `fitsheet watch`, after `build`: the version of the page and any error.
const banner = (parent, css, text) => {
  const element = parent.appendChild(document.createElement("div"));
  element.style.cssText = `position:fixed;font:15px/1.4 monospace;white-space:pre-wrap;padding:.6em 1em;${css}`;
  element.textContent = text;
  return element;
};
if (build.error) banner(document.body, "inset:0 0 auto;background:#8c1d18;color:#fff;z-index:1", build.error).role = "alert";

const other = location.pathname.startsWith("/private") ? "public" : "private";
const link = banner(document.body, "right:0;bottom:0;background:#f4f6f8", "").appendChild(document.createElement("a"));
link.href = `/${other}/index.html`;
link.textContent = `${other} files`;

(async function wait() {
  // A hidden tab lets go of its connection, since a browser allows only six to one server.
  if (document.hidden) return document.addEventListener("visibilitychange", wait, { once: true });
  try {
    const version = await (await fetch(`/changes?${build.version}`)).text();
    version === String(build.version) ? wait() : location.reload();
  } catch {
    setTimeout(wait, 1000);
  }
})();
