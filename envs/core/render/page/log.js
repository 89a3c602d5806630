"use strict";
// The log. A line keeps its element for as long as it is listed, so clicks and the focus stay on it.

const MOST_LISTED = 1000;

class Log {
  /** An event is [step, kind, text]. `seek` goes to a step. */
  constructor(events, captionOf, seek) {
    Object.assign(this, { captionOf, seek, box: byId("log"), step: 0, first: 0, chosen: events });
    this.listed = new Map(); // from an event to its element
    this.offerKinds(events);
    byId("earlier").onclick = () => this.turn(-1);
    byId("later").onclick = () => this.turn(1);
    this.box.onkeydown = (event) => this.onKey(event);
    this.list(0);
  }

  offerKinds(events) {
    const kinds = new Set(events.map(([, kind]) => kind));
    for (const kind of kinds) {
      const box = element("input", [], { type: "checkbox", checked: true });
      box.onchange = () => {
        if (box.checked) kinds.add(kind);
        else kinds.delete(kind);
        this.chosen = events.filter((event) => kinds.has(event[1]));
        this.list(this.first);
        this.show(this.step, true);
      };
      byId("kinds").append(element("label", [box, " ", kind]));
    }
    byId("kinds").hidden = kinds.size < 2;
    byId("events").hidden = kinds.size === 0;
  }

  line([at, , text]) {
    return element("button", [element("span", [this.captionOf(at), "  "]), text], {
      tabIndex: -1,
      onclick: () => this.seek(at),
    });
  }

  /** List as many lines as fit, from one on, and say how many are left on each side. */
  list(first) {
    const { box, chosen, listed } = this;
    this.first = Math.max(Math.min(first, chosen.length - MOST_LISTED), 0);
    const wanted = new Set(chosen.slice(this.first, this.first + MOST_LISTED));
    for (const [event, line] of listed) {
      if (wanted.has(event)) continue;
      if (line === document.activeElement) box.focus({ preventScroll: true });
      line.remove();
      listed.delete(event);
    }
    let next = box.firstChild;
    for (const event of wanted) {
      if (listed.has(event)) next = listed.get(event).nextSibling;
      else listed.set(event, box.insertBefore(this.line(event), next));
    }
    const left = { earlier: this.first, later: chosen.length - this.first - wanted.size };
    for (const [id, count] of Object.entries(left)) {
      byId(id).textContent = `${count.toLocaleString("en")} ${id} line${count === 1 ? "" : "s"}`;
      byId(id).ariaDisabled = count === 0;
    }
    byId("more").hidden = chosen.length <= MOST_LISTED;
    this.shade();
  }

  /** List earlier or later lines, and scroll to where they join those that were listed. */
  turn(direction) {
    const edge = direction < 0 ? this.box.firstChild : this.box.lastChild;
    this.list(this.first + (direction * MOST_LISTED) / 2);
    this.scrollTo(edge);
  }

  shade() {
    for (const [[at], line] of this.listed) {
      const name = at === this.step ? "now" : at > this.step ? "later" : "";
      if (line.className !== name) line.className = name;
    }
  }

  /** The line of the present, or the last before it. */
  present() {
    const at = Math.max(countUpTo(this.chosen, this.step) - 1, 0);
    if (!this.listed.has(this.chosen[at])) this.list(at - MOST_LISTED / 2);
    return this.listed.get(this.chosen[at]);
  }

  show(step, follows) {
    this.step = step;
    if (follows) this.scrollTo(this.present());
    this.shade();
  }

  scrollTo(line) {
    if (line) this.box.scrollTop = line.offsetTop - this.box.clientHeight / 2;
  }

  /** The log is one stop for Tab. Up and Down then go from line to line. */
  onKey(event) {
    const direction = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    if (event.target === this.box) return this.present()?.focus();
    const neighbour = () => event.target[direction < 0 ? "previousSibling" : "nextSibling"];
    if (!neighbour()) this.turn(direction);
    neighbour()?.focus();
  }
}
