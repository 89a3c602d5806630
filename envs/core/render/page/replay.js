// Everything that was recorded reaches the page through `append` or `textContent`, as text.

const MOST_WRAPPED_COLUMNS = 6; // a wider table scrolls sideways
const byId = (id) => document.getElementById(id);
const stored = (id) => byId(id).content.textContent;
const bytesOf = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
const images = stored("images").split(" ");

let lines, rate, shots, log;
let step = 0;
let player = null; // the animation frame that is awaited, while playing
let drawing = Promise.resolve();
let drawnShot = null;
let isPointerOnLog = false;

function element(tag, children = [], properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) made.append(child);
  return made;
}

/** How many of some entries, sorted by their step, are at or before a step. */
function countUpTo(entries, at) {
  let [low, high] = [0, entries.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (entries[middle][0] <= at) low = middle + 1;
    else high = middle;
  }
  return low;
}

const captionOf = (at) => JSON.parse(lines[at])[0];
const currentShot = () => shots[countUpTo(shots, step) - 1];

async function figure([name, ...indices]) {
  const blobs = indices.filter((at) => at !== null).map((at) => new Blob([bytesOf(images[at])]));
  const layers = await Promise.all(blobs.map((blob) => createImageBitmap(blob)));
  const { width, height } = layers[0];
  const canvas = element("canvas", [], { width, height, role: "img", ariaLabel: name });
  for (const layer of layers) {
    canvas.getContext("2d").drawImage(layer, 0, 0);
    layer.close();
  }
  return element("figure", [canvas, element("figcaption", [name])]);
}

async function drawPictures() {
  const shot = currentShot();
  if (shot === drawnShot) return;
  byId("pictures").replaceChildren(...(await Promise.all(shot[1].map(figure))));
  byId("pictures").style.setProperty("--others", Math.max(shot[1].length - 1, 1));
  byId("pictures").dataset.step = shot[0];
  drawnShot = shot;
}

function table(rows) {
  const cells = (row, at) => row.map((cell) => element(at ? "td" : "th", [cell]));
  const className = rows[0]?.length > MOST_WRAPPED_COLUMNS ? "wide" : "";
  return element("table", rows.map((row, at) => element("tr", cells(row, at))), { className });
}

/** A line with words in it wraps. Any other may be a row of a map, and keeps its shape. */
function text(body) {
  const line = (words) =>
    element("span", [words], { className: /\p{L}{4}|\d, /u.test(words) ? "prose" : "" });
  return element("pre", body.split(/(?<=\n)/).map(line));
}

/** Sections are reused, so that each keeps the focus, and stays scrolled as the reader left it. */
function showPanels(panels) {
  const sections = byId("panels");
  panels.forEach(([heading, body], at) => {
    if (at === sections.children.length) {
      const holder = element("div", [], { className: "body", tabIndex: 0, role: "group" });
      sections.append(element("section", [element("h2"), holder]));
    }
    const [title, holder] = sections.children[at].children;
    title.textContent = holder.ariaLabel = heading;
    const content = typeof body === "string" ? text(body) : table(body);
    if (!content.isEqualNode(holder.firstChild)) holder.replaceChildren(content);
  });
  while (sections.children.length > panels.length) {
    const last = sections.lastChild;
    if (last.contains(document.activeElement)) last.previousSibling?.lastChild.focus();
    last.remove();
  }
}

function show(wanted, logFollows = true) {
  step = Math.min(Math.max(wanted, 0), lines.length - 1);
  const [caption, panels] = JSON.parse(lines[step]);
  const [pictured] = currentShot();
  byId("scrub").value = step;
  byId("caption").textContent = caption;
  byId("note").textContent = pictured === step ? "" : `Picture: ${captionOf(pictured)}`;
  showPanels(panels);
  log.show(step, logFollows);
  drawing = drawing.then(drawPictures);
}

function pause() {
  cancelAnimationFrame(player);
  player = null;
  byId("play").textContent = "Play";
}

function seek(wanted, logFollows = true) {
  pause();
  show(wanted, logFollows);
}

function playOrPause() {
  if (player !== null) return pause();
  if (step === lines.length - 1) show(0);
  let [position, before] = [step, null];
  const tick = (now) => {
    const seconds = Math.min((now - (before ?? now)) / 1000, 0.25); // a hidden tab gets no frames
    position += seconds * rate * byId("speed").value;
    before = now;
    // Lines that are being aimed at hold still.
    const isAimedAt = isPointerOnLog || byId("log").matches(":has(:focus-visible)");
    if (Math.floor(position) !== step) show(Math.floor(position), !isAimedAt);
    if (step === lines.length - 1) pause();
    else player = requestAnimationFrame(tick);
  };
  byId("play").textContent = "Pause";
  player = requestAnimationFrame(tick);
}

function onKey(event) {
  const action = {
    ArrowLeft: () => seek(step - 1),
    ArrowRight: () => seek(step + 1),
    Home: () => seek(0),
    End: () => seek(lines.length),
    " ": playOrPause,
  }[event.key];
  const { target, key } = event;
  const scrolls = target.matches(".body") && target.scrollWidth > target.clientWidth;
  const isTaken =
    target.matches("select") ||
    (key === " " ? target.matches("[type=checkbox], #more button") : scrolls);
  if (!action || isTaken || event.altKey || event.metaKey) return;
  event.preventDefault();
  action();
}

async function start() {
  const packed = new Blob([bytesOf(stored("steps"))]).stream();
  const text = await new Response(packed.pipeThrough(new DecompressionStream("gzip"))).text();
  lines = text.trimEnd().split("\n");
  const footer = JSON.parse(lines.pop());
  ({ rate, shots } = footer);
  log = new Log(footer.events, captionOf, (at) => seek(at, false));
  byId("log").onpointerenter = () => (isPointerOnLog = true);
  byId("log").onpointerleave = () => (isPointerOnLog = false);
  byId("events").onpointerdown = ({ target }) => target.closest("button") && pause();
  byId("scrub").max = lines.length - 1;
  byId("scrub").oninput = (event) => seek(event.target.valueAsNumber);
  byId("back").onclick = () => seek(step - 1);
  byId("next").onclick = () => seek(step + 1);
  byId("play").onclick = playOrPause;
  document.onkeydown = onKey;
  show(0);
}

start();
