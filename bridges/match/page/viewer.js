// Follows a match. Whatever a client chose, such as its name, goes into the page only as text.

import { Rink, teamOf } from "./rink.js";

const VERSION = 1;
const RETRY_MS = 2000;
const SHORTEST_LAP_SHOWN = 0.02;

const element = (id) => document.getElementById(id);

let match, rink, state;
let heard; // by seat: the last word, which a state holds for one cycle only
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
  let isFinished = false;
  socket.onopen = () => send({ type: "hello", version: VERSION, token });
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (message.type === "welcome") {
      begin(message);
      send({ type: "watch" });
    } else if (message.type === "state") {
      update(message);
    } else if (message.type === "end" || message.type === "error") {
      isFinished = true;
      socket.close();
      write("status", message.type === "end" ? verdict(message.score) : message.message);
    }
  };
  socket.onclose = () => {
    if (isFinished) return;
    write("status", "no connection; trying again");
    setTimeout(connect, RETRY_MS);
  };
}

function verdict({ blue, red }) {
  return blue === red ? "a draw" : `${blue > red ? "blue" : "red"} wins`;
}

function begin(welcome) {
  [match, state, heard, callsListed] = [welcome, undefined, new Map(), 0];
  rink = new Rink(element("rink"), match.rink);
  const list = element("seat");
  list.replaceChildren(list.options[0], ...match.seats.map((seat) => new Option(seat, seat)));
}

function update(message) {
  state = message;
  for (const player of state.players) {
    if (player.heard) heard.set(player.seat, { ...player.heard, cycle: state.cycle });
  }
  write("status", state.waiting_for ? `waiting for players: ${state.waiting_for} more` : "live");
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
    rink.draw(state, chosen);
    showScore();
    showCalls();
    showPlayer(chosen);
  });
}

function showScore() {
  write("clock", minutes(Math.ceil((match.cycles - state.cycle) * match.cycle_s - 1e-6)));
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
  const calls = state.waiting_for ? [] : state.calls;
  if (callsListed === state.calls_made && calls.length) return;
  callsListed = calls.length && state.calls_made;
  element("calls").replaceChildren(...calls.map(callItem).reverse());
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
  const last = heard.get(player.seat);
  const ago = last && ((state.cycle - last.cycle) * match.cycle_s).toFixed(1);
  write("name", player.name ?? "the server");
  write("goal", player.goal ?? "not told");
  write("target", player.target ? `(${player.target.map(Math.round).join(", ")}) m` : "not told");
  write("heard", last ? `word ${last.word} from ${last.from}, ${ago} s ago` : "nothing yet");
}

element("rink").addEventListener("click", ({ offsetX, offsetY }) => {
  if (state) element("seat").value = rink.seatAt(state, offsetX, offsetY);
  redraw();
});
element("seat").addEventListener("change", redraw);
addEventListener("resize", redraw);
addEventListener("hashchange", () => location.reload());
connect();
