// Follows a match. Whatever a client chose, such as its name, goes into the page only as text.

import { Rink, teamOf } from "./rink.js";

const VERSION = 1;
const RETRY_MS = 2000;
const SILENCE_MS = 4000; // a server that lives sends a state every second
const SHORTEST_LAP_SHOWN = 0.02;
const FILES = ["./", "viewer.css", "viewer.js", "rink.js"];

const element = (id) => document.getElementById(id);

let match, rink, state, explanation;
let inspect; // asks the server for the chosen player's explanations
let lastWords; // the result or a refusal, which stays on view until another match begins
let callsListed;
let isDrawDue = false;

function write(id, text) {
  if (element(id).textContent !== String(text)) element(id).textContent = text;
}

function minutes(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds) % 60).padStart(2, "0")}`;
}

function connect() {
  const socket = new WebSocket(`${location.protocol.replace("http", "ws")}//${location.host}/`);
  const send = (message) => socket.send(JSON.stringify(message));
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  // A frozen server would not answer the request to close, so nothing waits for that.
  const retry = () => {
    clearTimeout(watchdog);
    socket.onmessage = socket.onclose = inspect = null;
    socket.close();
    write("status", lastWords ?? "no connection; trying again");
    setTimeout(connect, RETRY_MS);
  };
  let watchdog = setTimeout(retry, SILENCE_MS);
  socket.onclose = retry;
  socket.onopen = () => send({ type: "hello", version: VERSION, token });
  socket.onmessage = ({ data }) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(retry, SILENCE_MS);
    const message = JSON.parse(data);
    if (message.type === "welcome") {
      begin(message);
      send({ type: "watch" });
      inspect = () => send({ type: "inspect", seat: element("seat").value || null });
      inspect();
      sessionStorage.removeItem("result");
      keepPage().catch(() => {}); // the server may leave at any moment
    } else if (message.type === "explanation") {
      explanation = message;
      redraw();
    } else if (message.type === "state") {
      update(message);
    } else if (message.type === "end" || message.type === "error") {
      lastWords = message.type === "end" ? verdict(message.score) : message.message;
      if (message.type === "end") {
        sessionStorage.setItem("result", JSON.stringify({ match, state, lastWords }));
      }
      retry();
    }
  };
}

/** Keep a copy of this page for `offline.js`. A browser allows that only on localhost or HTTPS. */
async function keepPage() {
  if (!isSecureContext) return;
  await navigator.serviceWorker.register("offline.js");
  await (await caches.open("viewer")).addAll(FILES);
}

/** After a reload, show how the last match ended, until another begins. */
function recallResult() {
  const result = JSON.parse(sessionStorage.getItem("result"));
  if (!result) return;
  begin(result.match);
  ({ state, lastWords } = result);
  write("status", lastWords);
  redraw();
}

function choose() {
  inspect?.();
  redraw();
}

function verdict({ blue, red }) {
  return blue === red ? "a draw" : `${blue > red ? "blue" : "red"} wins`;
}

function begin(welcome) {
  [match, state, lastWords, callsListed] = [welcome, undefined, undefined, 0];
  explanation = undefined;
  rink = new Rink(element("rink"), match.rink);
  const list = element("seat");
  const options = match.seats.map((seat) => new Option(seat, seat, false, seat === list.value));
  list.replaceChildren(list.options[0], ...options);
}

function update(message) {
  state = message;
  const status = state.waiting_for_judge ? "waiting for the judge" : "live";
  write("status", state.waiting_for ? `waiting for players: ${state.waiting_for} more` : status);
  redraw();
}

/** States may come faster than frames, or while the tab is hidden. Only the latest is drawn. */
function redraw() {
  if (isDrawDue) return;
  isDrawDue = true;
  requestAnimationFrame(() => {
    isDrawDue = false;
    if (!state) return;
    const chosen = state.players.find((player) => player.seat === element("seat").value);
    const told = chosen && explanation?.seat === chosen.seat ? explanation : undefined;
    rink.draw(state, chosen, told);
    write("thoughts", told && told.text !== chosen.goal ? told.text : "");
    showScore();
    showCalls();
    showTexts();
    showPlayer(chosen);
  });
}

function showScore() {
  write("clock", minutes(state.cycle * match.cycle_s + 1e-6));
  for (const [team, points] of Object.entries(state.score)) {
    const lap = Math.abs(state.lap[team]);
    const notes = [
      lap >= SHORTEST_LAP_SHOWN && `lap ${Math.floor(100 * lap)}%`,
      !state.may_score[team] && "must clear the ball",
    ];
    write(`${team}-score`, points);
    write(`${team}-note`, notes.filter(Boolean).join(", "));
  }
}

function showCalls() {
  const calls = state.waiting_for || state.waiting_for_judge ? [] : state.calls;
  if (callsListed === state.calls_made && calls.length) return;
  callsListed = calls.length && state.calls_made;
  element("calls").replaceChildren(...calls.map(callItem).reverse());
}

function showTexts() {
  const line = ({ cycle, from, to, text }) =>
    `${minutes(cycle * match.cycle_s + 1e-6)} ${from}${to ? ` to ${to}` : ""}: ${text}`;
  write("judge", state.judge ? `The judge: ${state.judge}` : "The judge");
  write("said", state.said.map(line).reverse().join("\n"));
}

function callItem({ time_s, event, team, player, points }) {
  const item = document.createElement("li"), time = document.createElement("time");
  time.textContent = minutes(time_s);
  item.className = team ?? "";
  item.append(time, ` ${event.replace("_", " ")}${team ? ` by ${player}, +${points}` : ""}`);
  return item;
}

function showPlayer(player) {
  element("player").hidden = !player;
  element("seat").className = player ? teamOf(player.seat) : "";
  if (!player) return;
  const last = player.last_heard;
  const ago = last && ((state.cycle - last.cycle) * match.cycle_s).toFixed(1);
  write("name", player.name ?? "the server");
  write("goal", player.goal ?? "not told");
  write("target", player.target ? `(${player.target.map(Math.round).join(", ")}) m` : "not told");
  write("heard", last ? `word ${last.word} from ${last.from}, ${ago} s ago` : "nothing yet");
}

element("rink").addEventListener("click", ({ offsetX, offsetY }) => {
  if (state) element("seat").value = rink.seatAt(state, offsetX, offsetY);
  choose();
});
element("seat").addEventListener("change", choose);
addEventListener("resize", redraw);
addEventListener("hashchange", () => location.reload());
recallResult();
connect();
