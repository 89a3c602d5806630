"use strict";
// Everything that was recorded reaches the page through `append` or `textContent`, as text.

const LOG_REACH = 60; // lines of the log on each side of the present
const byId = (id) => document.getElementById(id);
const stored = (id) => byId(id).content.textContent;
const bytesOf = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
const images = stored("images").split(" ");

let lines, rate, shots, events, shownEvents;
let step = 0;
let player = null; // the animation frame that is awaited, while playing
let drawing = Promise.resolve();
let drawnShot = null;

function element(tag, children = [], properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) made.append(child);
  return made;
}

/** How many of some entries, sorted by their step, are at or before the present. */
function countUpToNow(entries) {
  let [low, high] = [0, entries.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (entries[middle][0] <= step) low = middle + 1;
    else high = middle;
  }
  return low;
}

const captionOf = (at) => JSON.parse(lines[at])[0];
const currentShot = () => shots[countUpToNow(shots) - 1];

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
  byId("pictures").dataset.step = shot[0];
  drawnShot = shot;
}

function table(rows) {
  const cells = (row, at) => row.map((cell) => element(at ? "td" : "th", [cell]));
  return element("table", rows.map((row, at) => element("tr", cells(row, at))));
}

/** Sections are reused, so that each stays scrolled as the reader left it. */
function showPanels(panels) {
  const sections = byId("panels");
  while (sections.children.length > panels.length) sections.lastChild.remove();
  panels.forEach(([heading, body], at) => {
    if (at === sections.children.length) {
      sections.append(element("section", [element("h2"), element("div", [], { className: "body" })]));
    }
    const [title, holder] = sections.children[at].children;
    title.textContent = heading;
    holder.replaceChildren(typeof body === "string" ? element("pre", [body]) : table(body));
  });
}

function showLog() {
  const past = countUpToNow(shownEvents);
  const first = Math.max(past - LOG_REACH, 0);
  const entries = shownEvents.slice(first, past + LOG_REACH).map(([at, , text]) =>
    element("button", [element("span", [captionOf(at), "  "]), text], {
      className: at === step ? "now" : at > step ? "later" : "",
      onclick: () => seek(at),
    }),
  );
  const log = byId("log");
  log.replaceChildren(...entries);
  log.scrollTop = (entries[past - first - 1]?.offsetTop ?? 0) - log.clientHeight / 2;
}

function show(wanted) {
  step = Math.min(Math.max(wanted, 0), lines.length - 1);
  const [caption, panels] = JSON.parse(lines[step]);
  const [pictured] = currentShot();
  byId("scrub").value = step;
  byId("caption").textContent = caption;
  byId("note").textContent = pictured === step ? "" : `Picture: ${captionOf(pictured)}`;
  showPanels(panels);
  showLog();
  drawing = drawing.then(drawPictures);
}

function pause() {
  cancelAnimationFrame(player);
  player = null;
  byId("play").textContent = "Play";
}

function seek(wanted) {
  pause();
  show(wanted);
}

function playOrPause() {
  if (player !== null) return pause();
  if (step === lines.length - 1) show(0);
  let [position, before] = [step, null];
  const tick = (now) => {
    const seconds = Math.min((now - (before ?? now)) / 1000, 0.25); // a hidden tab gets no frames
    position += seconds * rate * byId("speed").value;
    before = now;
    if (Math.floor(position) !== step) show(Math.floor(position));
    if (step === lines.length - 1) pause();
    else player = requestAnimationFrame(tick);
  };
  byId("play").textContent = "Pause";
  player = requestAnimationFrame(tick);
}

function offerKinds() {
  const kinds = new Set(events.map(([, kind]) => kind));
  for (const kind of kinds) {
    const box = element("input", [], { type: "checkbox", checked: true });
    box.onchange = () => {
      if (box.checked) kinds.add(kind);
      else kinds.delete(kind);
      shownEvents = events.filter((event) => kinds.has(event[1]));
      showLog();
    };
    byId("kinds").append(element("label", [box, " ", kind]));
  }
  shownEvents = events;
  byId("kinds").hidden = kinds.size < 2;
  byId("events").hidden = kinds.size === 0;
}

function onKey(event) {
  const action = {
    ArrowLeft: () => seek(step - 1),
    ArrowRight: () => seek(step + 1),
    Home: () => seek(0),
    End: () => seek(lines.length),
    " ": playOrPause,
  }[event.key];
  const isTaken = event.target.matches("select, [type=checkbox]") || event.altKey || event.metaKey;
  if (!action || isTaken) return;
  event.preventDefault();
  action();
}

async function start() {
  const packed = new Blob([bytesOf(stored("steps"))]).stream();
  const text = await new Response(packed.pipeThrough(new DecompressionStream("gzip"))).text();
  lines = text.trimEnd().split("\n");
  ({ rate, shots, events } = JSON.parse(lines.pop()));
  byId("scrub").max = lines.length - 1;
  byId("scrub").oninput = (event) => seek(event.target.valueAsNumber);
  byId("back").onclick = () => seek(step - 1);
  byId("next").onclick = () => seek(step + 1);
  byId("play").onclick = playOrPause;
  document.onkeydown = onKey;
  offerKinds();
  show(0);
}

start();
