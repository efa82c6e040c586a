// Shrinks a formula that is a little too wide, and marks whatever must still be scrolled to.
function fit() {
  for (const formula of document.querySelectorAll(".formula")) {
    formula.style.fontSize = "";
    const share = formula.clientWidth / formula.scrollWidth;
    if (share < 1) formula.style.fontSize = `${Math.max(0.7, share - 0.02)}em`;
  }
  for (const box of document.querySelectorAll(".scroll, .formula")) {
    box.classList.toggle("is-cut", box.scrollWidth > box.clientWidth + 1);
  }
}
addEventListener("resize", fit);
addEventListener("beforeprint", fit);
document.fonts.ready.then(fit);
fit();
