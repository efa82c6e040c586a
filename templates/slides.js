// Shows one slide at a time. It follows slides-fit.js.

// In pixels: the least length of a swipe, and the most that a tap may move.
const SWIPE = 50;
const TAP = 10;
const STEPS = { ArrowRight: 1, ArrowDown: 1, PageDown: 1, " ": 1, ArrowLeft: -1, ArrowUp: -1, PageUp: -1 };
const isZoomed = () => visualViewport.scale > 1.05;

function present() {
  divideSlides();
  const slides = [...document.querySelectorAll(".slide")];
  const [previous, next] = document.querySelectorAll(".stepper button");
  let current = 0;
  const content = () => slides[current].querySelector(".content");
  const hasMore = () => content().scrollTop + content().clientHeight < content().scrollHeight - 4;

  function refit() {
    content().classList.remove("has-more");
    fitWidths(slides[current]);
    content().classList.toggle("has-more", hasMore());
    // What scrolls must be within reach of the keyboard.
    if (content().scrollHeight > content().clientHeight) content().tabIndex = 0;
  }

  function show(index) {
    slides[current].classList.remove("current");
    current = Math.max(0, Math.min(index, slides.length - 1));
    slides[current].classList.add("current");
    document.querySelector(".stepper output").textContent = `${current + 1} / ${slides.length}`;
    previous.setAttribute("aria-disabled", current === 0);
    next.setAttribute("aria-disabled", current === slides.length - 1);
    refit();
  }

  function goTo(index) {
    show(index);
    history.replaceState(null, "", `#${slides[current].id}`);
  }

  // A slide that scrolls is read to its end first, so that a remote control passes over nothing.
  function step(direction) {
    const canScroll = direction > 0 ? hasMore() : content().scrollTop > 0;
    if (canScroll) content().scrollBy(0, direction * 0.8 * content().clientHeight);
    else goTo(current + direction);
  }

  function followAddress() {
    const slide = document.getElementById(decodeURIComponent(location.hash.slice(1)))?.closest(".slide");
    show(Math.max(0, slides.indexOf(slide)));
  }

  function onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === " " && event.target.closest("button")) return;
    if (["ArrowLeft", "ArrowRight"].includes(event.key) && event.target.closest(".is-cut")) return;
    if (event.key === "Home") goTo(0);
    else if (event.key === "End") goTo(slides.length - 1);
    else if (event.key === " " && event.shiftKey) step(-1);
    else if (event.key in STEPS) step(STEPS[event.key]);
    else return;
    event.preventDefault();
  }

  let touched = null;

  // A finger that zooms, pans, scrolls a table or follows a link does not change the slide.
  function onTouchStart(event) {
    const isFree = event.touches.length === 1 && !event.target.closest("a, .controls, .is-cut");
    touched = isFree && !isZoomed() ? event.touches[0] : null;
  }

  function onTouchEnd(event) {
    if (!touched || !getSelection().isCollapsed) return;
    const { clientX, clientY } = event.changedTouches[0];
    const across = clientX - touched.clientX;
    const down = clientY - touched.clientY;
    const isTap = Math.hypot(across, down) < TAP;
    touched = null;
    if (Math.abs(across) > Math.max(SWIPE, 2 * Math.abs(down))) goTo(current - Math.sign(across));
    else if (isTap && clientX > 0.75 * innerWidth) step(1);
    else if (isTap && clientX < 0.25 * innerWidth) step(-1);
    else return;
    // The click that follows a tap would land on the new slide.
    if (event.cancelable) event.preventDefault();
  }

  slides.forEach((slide, index) => {
    slide.id = `slide-${index + 1}`;
    slide.querySelector(".content").addEventListener("scroll", () => {
      content().classList.toggle("has-more", hasMore());
    });
  });
  document.documentElement.classList.add("showing");
  previous.addEventListener("click", () => step(-1));
  next.addEventListener("click", () => step(1));
  document.addEventListener("keydown", onKey);
  document.addEventListener("touchstart", onTouchStart);
  document.addEventListener("touchend", onTouchEnd);
  addEventListener("hashchange", followAddress);
  addEventListener("resize", refit);
  visualViewport.addEventListener("resize", () => document.documentElement.classList.toggle("zoomed", isZoomed()));
  followAddress();
}

// Slides can be measured only once their images and fonts are there.
addEventListener("load", () => document.fonts.ready.then(present));
