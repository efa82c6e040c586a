// Replaces the picture of a scatter plot with one that answers to the pointer and the keyboard.
for (const box of document.querySelectorAll(".plot")) {
  const { points, line, xLabel, yLabel } = JSON.parse(box.dataset.plot);
  const range = (axis) => [Math.min, Math.max].map((pick) => pick(...points.map((point) => point[axis])));
  const extent = [range(0), range(1)];
  const ends = line.map((share, end) => [extent[0][end], extent[1][0] + share * (extent[1][1] - extent[1][0])]);
  const home = () => extent.map(([low, high]) => [low - (high - low) * 0.06, high + (high - low) * 0.06]);
  const format = (value) => String(+value.toPrecision(10)).replace("-", "−");
  const add = (parent, tag, attributes = {}, text = "") => {
    const isSvg = tag === "svg" || parent instanceof SVGElement;
    const element = isSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
    return parent.appendChild(element);
  };

  const help = "Tap, hover or use the arrow keys to read a point. Drag to move; pinch, double-click, + and − zoom.";
  // The picture stays, hidden, for printing.
  const still = box.querySelector("img");
  still.classList.add("still");
  const label = `${still.alt} ${help}`;
  box.replaceChildren(still);
  const svg = add(box, "svg", { tabindex: 0, role: "application", "aria-label": label });
  const readout = add(box, "output", {}, help);
  let view = home();
  let chosen = -1;
  let pixels;

  const toPixel = (value, axis) =>
    pixels[axis][0] + ((value - view[axis][0]) / (view[axis][1] - view[axis][0])) * (pixels[axis][1] - pixels[axis][0]);
  const perPixel = (axis) => (view[axis][1] - view[axis][0]) / (pixels[axis][1] - pixels[axis][0]);
  const pointer = (event) => [event.clientX - svg.getBoundingClientRect().left, event.clientY - svg.getBoundingClientRect().top];
  const dataAt = (at) => at.map((pixel, axis) => view[axis][0] + (pixel - pixels[axis][0]) * perPixel(axis));

  function ticks([low, high]) {
    const power = 10 ** Math.floor(Math.log10((high - low) / 6));
    const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => (high - low) / size <= 7);
    const first = Math.ceil(low / step);
    return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
  }

  function draw() {
    const width = box.clientWidth;
    if (!width) return; // It is hidden, or no longer on the page.
    const height = Math.max(260, width * 0.56);
    const [[left, right], [bottom, top]] = (pixels = [[64, width - 14], [height - 46, 10]]);
    svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    svg.replaceChildren();
    const centred = { "text-anchor": "middle" };
    add(svg, "path", { d: `M${left} ${top}V${bottom}H${right}`, fill: "none", stroke: "#7a828c" });
    for (const x of ticks(view[0])) add(svg, "text", { x: toPixel(x, 0), y: bottom + 18, ...centred }, format(x));
    for (const y of ticks(view[1])) add(svg, "text", { x: left - 7, y: toPixel(y, 1) + 4, "text-anchor": "end" }, format(y));
    add(svg, "text", { x: (left + right) / 2, y: height - 6, ...centred }, xLabel);
    add(svg, "text", { transform: `translate(14 ${(top + bottom) / 2}) rotate(-90)`, ...centred }, yLabel);
    const frame = { x: left, y: top, width: right - left, height: bottom - top };
    const area = add(svg, "svg", { ...frame, viewBox: Object.values(frame).join(" ") });
    add(area, "polyline", { points: ends.map((end) => end.map(toPixel)).join(" "), stroke: "#d55e00", "stroke-width": 2 });
    points.forEach((point, index) => {
      const [cx, cy] = point.map(toPixel);
      add(area, "circle", { cx, cy, r: index === chosen ? 7 : 4, fill: index === chosen ? "#1b1e22" : "#0072b2" });
    });
  }

  function choose(index) {
    if (index === chosen) return;
    chosen = index;
    readout.textContent = index < 0 ? help : `${xLabel}: ${format(points[index][0])}; ${yLabel}: ${format(points[index][1])}`;
    draw();
  }

  function zoom(factor, centre = points[chosen] ?? view.map(([low, high]) => (low + high) / 2)) {
    const share = (factor * (view[0][1] - view[0][0])) / (extent[0][1] - extent[0][0]);
    if (share > 0.001) view = view.map((limits, axis) => limits.map((limit) => centre[axis] + (limit - centre[axis]) * factor));
    keepToTheData();
    // Rather than show empty space, the view moves to the nearest point.
    if (!points.some(isVisible)) centreOn(points[nearest(centre.map(toPixel)).index]);
    draw();
  }

  function keepToTheData() {
    view = home().map(([least, most], axis) => {
      const span = Math.min(view[axis][1] - view[axis][0], most - least);
      const low = Math.min(Math.max(view[axis][0], least), most - span);
      return [low, low + span];
    });
  }

  const isVisible = (point) => point.every((value, axis) => view[axis][0] <= value && value <= view[axis][1]);
  const centreOn = (point) => (view = view.map(([low, high], axis) => [-1, 1].map((side) => point[axis] + (side * (high - low)) / 2)));

  function nearest(at) {
    const distances = points.map((point) => Math.hypot(...point.map((value, axis) => toPixel(value, axis) - at[axis])));
    const distance = Math.min(...distances);
    return { distance, index: distances.indexOf(distance) };
  }

  function step(direction) {
    const index = (Math.max(chosen, direction < 0 ? 0 : -1) + direction + points.length) % points.length;
    if (!isVisible(points[index])) centreOn(points[index]);
    choose(index);
  }

  const actions = { "Zoom in": () => zoom(0.6), "Zoom out": () => zoom(1 / 0.6), Reset: () => ((view = home()), draw()) };
  for (const [name, action] of Object.entries(actions)) add(box, "button", { type: "button" }, name).onclick = action;
  const keys = { ArrowRight: () => step(1), ArrowLeft: () => step(-1), "+": actions["Zoom in"], "=": actions["Zoom in"], "-": actions["Zoom out"], 0: actions.Reset };
  svg.onkeydown = (event) => {
    if (!(event.key in keys) || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]();
  };
  svg.ondblclick = (event) => zoom(0.5, dataAt(pointer(event)));
  svg.onwheel = (event) => {
    // The wheel scrolls the page until the plot has been clicked.
    if (document.activeElement !== svg && !event.ctrlKey) return;
    event.preventDefault();
    zoom(event.deltaY < 0 ? 0.85 : 1 / 0.85, dataAt(pointer(event)));
  };
  const pressed = new Map();
  svg.onpointerup = svg.onpointercancel = (event) => pressed.delete(event.pointerId);
  svg.onpointerdown = svg.onpointermove = (event) => {
    const [at, before] = [pointer(event), pressed.get(event.pointerId)];
    if (event.type === "pointerdown") svg.setPointerCapture(event.pointerId);
    if (event.type === "pointerdown" || before) pressed.set(event.pointerId, at);
    if (!before) {
      const { distance, index } = nearest(at);
      return choose(distance < 24 ? index : -1);
    }
    const other = [...pressed].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      const apart = (from) => Math.max(1, Math.hypot(from[0] - other[0], from[1] - other[1]));
      return zoom(apart(before) / apart(at), dataAt(at.map((pixel, axis) => (pixel + other[axis]) / 2)));
    }
    view = view.map((limits, axis) => limits.map((limit) => limit - (at[axis] - before[axis]) * perPixel(axis)));
    keepToTheData();
    draw();
  };
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(box);
  draw();
}
