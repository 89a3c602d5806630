// Draws a state on the canvas. The server's places are [x, y] in metres, with y pointing up.

const TEAMS = { blue: "#54a8ff", red: "#ff6961" };
const TRACK = "#3a3c4c", LANE = "#4a4d60", BOARDS = "#b0b6c8", CHALK = "#a8ccbc";
const GRASS = ["#225444", "#265c4a"];
const WHITE = "#f6f7fa", INK = "#101218", BALL = "#ffdd57", BASKET = "#ffa02e";
const MARK = "#ff6edc";
const MARGIN_PX = 14, REACH_PX = 24;
const STRIPES = 6; // in each half
const TRAIL_S = 0.35;

export const teamOf = (seat) => seat.split("_")[0];

export class Rink {
  constructor(canvas, sizes) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
    this.sizes = sizes;
    this.fit();
  }

  fit() {
    const { canvas, sizes } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    const pixels = [width, height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) {
      [canvas.width, canvas.height] = pixels;
    }
    this.centre = [width / 2, height / 2];
    const room = this.centre.map((half, axis) => (half - MARGIN_PX) / sizes.edge[axis]);
    this.scale = Math.max(0.1, Math.min(...room));
    this.radius = Math.min(5 + this.scale, 14);
    this.pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.pen.clearRect(0, 0, width, height);
  }

  at([x, y]) {
    return [this.centre[0] + x * this.scale, this.centre[1] - y * this.scale];
  }

  /** The seat of the player nearest to a point of the canvas, if one is near. */
  seatAt(state, x, y) {
    let seat = "", nearest = REACH_PX;
    for (const player of state.players) {
      const [px, py] = this.at(player.position);
      const gap = Math.hypot(px - x, py - y);
      if (gap < nearest) [seat, nearest] = [player.seat, gap];
    }
    return seat;
  }

  draw(state, chosen, explanation) {
    this.fit();
    this.drawScenery();
    const places = new Map(state.players.map((player) => [player.seat, player.position]));
    for (const player of state.players) {
      this.drawTrail(player, TEAMS[teamOf(player.seat)], TRAIL_S);
      if (player.heard) this.circle(places.get(player.heard.from), 2 * this.radius, null, WHITE);
    }
    for (const { seat, name, position, is_down } of state.players) {
      this.pen.globalAlpha = is_down ? 0.4 : 1;
      this.circle(position, this.radius, TEAMS[teamOf(seat)], name === null ? INK : WHITE);
      this.writeNumber(seat.split("_")[1], position);
    }
    this.pen.globalAlpha = 1;
    this.drawBall(state.ball, state.players);
    if (explanation) this.drawMarks(chosen, explanation);
    if (chosen) this.drawIntent(chosen);
  }

  drawScenery() {
    const { pen, scale } = this;
    const { edge, field, goal_x, goal_area, goal_width, basket_width } = this.sizes;
    this.ellipse(edge, TRACK, BOARDS, 3);
    for (const share of [1 / 3, 2 / 3]) {
      this.ellipse(field.map((half, axis) => half + share * (edge[axis] - half)), null, LANE, 1);
    }
    this.ellipse(field, GRASS[0]);
    pen.save();
    pen.clip();
    pen.fillStyle = GRASS[1];
    const stripe = field[0] / STRIPES;
    for (let index = -STRIPES; index < STRIPES; index += 2) {
      pen.fillRect(...this.at([index * stripe, field[1]]), stripe * scale, 2 * field[1] * scale);
    }
    const goals = [[-goal_x, TEAMS.blue], [goal_x, TEAMS.red]];
    for (const [x, defenders] of goals) {
      this.circle([x, 0], goal_area * scale, `${defenders}40`, defenders); // cut off at the track
    }
    pen.restore();
    this.ellipse(field, null, CHALK);
    this.line([0, -field[1]], [0, field[1]], CHALK);
    this.circle([0, 0], 3, CHALK);
    for (const [x] of goals) {
      this.line([x, -goal_width / 2], [x, goal_width / 2], WHITE, 3);
      this.line([x, -basket_width / 2], [x, basket_width / 2], BASKET, 7);
    }
  }

  drawTrail({ position: [x, y], velocity: [vx, vy] }, colour, seconds) {
    this.line([x, y], [x - vx * seconds, y - vy * seconds], colour);
  }

  /** A carried ball is drawn in front of its carrier, so that it hides nothing. */
  drawBall(ball, players) {
    let [x, y] = ball.position;
    if (ball.carrier) {
      const [vx, vy] = players.find((player) => player.seat === ball.carrier).velocity;
      const ahead = Math.atan2(vy, vx), reach = (this.radius * 1.5) / this.scale;
      this.circle(ball.position, this.radius + 2, null, BALL, 2.5);
      [x, y] = [x + reach * Math.cos(ahead), y + reach * Math.sin(ahead)];
    } else {
      this.drawTrail(ball, BALL, TRAIL_S / 2);
    }
    this.circle([x, y], this.radius * 0.6, BALL, INK);
  }

  writeNumber(number, place) {
    const [x, y] = this.at(place), size = this.radius * 1.2;
    const font = `600 ${size}px system-ui, sans-serif`;
    Object.assign(this.pen, { font, textAlign: "center", fillStyle: INK });
    this.pen.fillText(number, x, y + size * 0.36);
  }

  drawIntent({ position, target, goal }) {
    const { pen } = this;
    this.circle(position, this.radius + 9, null, WHITE, 2.5);
    if (target) {
      pen.setLineDash([5, 4]);
      this.line(position, target, WHITE);
      pen.setLineDash([]);
      this.circle(target, 4, null, WHITE);
    }
    if (goal) this.write(goal, position, this.radius + 25);
  }

  drawMarks({ position }, { route, labels }) {
    route.forEach((place, at) => {
      this.line(route[at - 1] ?? position, place, MARK, 2.5);
      this.circle(place, 4, MARK);
    });
    for (const [x, y, label] of labels) this.write(label, [x, y], 4);
  }

  write(text, place, downPx) {
    const { pen } = this;
    Object.assign(pen, { font: "600 13px system-ui, sans-serif", textAlign: "center" });
    Object.assign(pen, { fillStyle: WHITE, strokeStyle: INK, lineWidth: 3, lineJoin: "round" });
    const [x, y] = this.at(place), half = pen.measureText(text).width / 2 + 2;
    const [width, height] = this.centre.map((side) => 2 * side);
    const corner = [Math.max(half, Math.min(x, width - half)), Math.min(y + downPx, height - 4)];
    pen.strokeText(text, ...corner);
    pen.fillText(text, ...corner);
  }

  ellipse([a, b], fill, stroke, width) {
    this.pen.beginPath();
    this.pen.ellipse(...this.centre, a * this.scale, b * this.scale, 0, 0, 2 * Math.PI);
    this.paint(fill, stroke, width);
  }

  circle(place, radiusPx, fill, stroke, width) {
    this.pen.beginPath();
    this.pen.arc(...this.at(place), radiusPx, 0, 2 * Math.PI);
    this.paint(fill, stroke, width);
  }

  line(from, to, stroke, width) {
    this.pen.beginPath();
    this.pen.moveTo(...this.at(from));
    this.pen.lineTo(...this.at(to));
    this.paint(null, stroke, width);
  }

  paint(fill, stroke, width = 1.5) {
    if (fill) Object.assign(this.pen, { fillStyle: fill }).fill();
    if (stroke) Object.assign(this.pen, { strokeStyle: stroke, lineWidth: width }).stroke();
  }
}
