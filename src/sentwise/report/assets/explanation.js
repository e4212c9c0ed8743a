// Paints the heat maps, and names the tokens of the cell that is pointed at.
"use strict";

const { tokens, sentences, decades } = JSON.parse(
  document.getElementById("explanation-data").textContent,
);
const size = tokens.length;
const tip = document.getElementById("tip");

// Nine even steps of viridis (van der Walt and Smith, CC0), whose lightness rises evenly.
const VIRIDIS = [
  [68, 1, 84], [71, 45, 123], [59, 82, 139], [44, 114, 142], [33, 145, 140],
  [40, 174, 128], [94, 201, 98], [173, 220, 48], [253, 231, 37],
];
const LEVELS = Array.from({ length: 256 }, (_, level) => level);
const COLOURS = LEVELS.map((level) => {
  const place = (level / 255) * (VIRIDIS.length - 1);
  const [low, high] = [VIRIDIS[Math.floor(place)], VIRIDIS[Math.ceil(place)]];
  return [...low.map((value, channel) => value + (high[channel] - value) * (place % 1)), 255];
});
const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

function paint(canvas, levels) {
  const image = new ImageData(canvas.width, canvas.height);
  levels.forEach((level, cell) => image.data.set(COLOURS[level], 4 * cell));
  canvas.getContext("2d").putImageData(image, 0, 0);
}

function weight(level) {
  const value = 10 ** (decades * (level / 255 - 1));
  return level ? value.toPrecision(2) : `≤ ${value.toPrecision(1)}`;
}

function clear() {
  tip.hidden = true;
  for (const cursor of document.querySelectorAll(".cursor")) cursor.removeAttribute("d");
  for (const item of document.querySelectorAll(".pointed")) item.classList.remove("pointed");
}

function point(canvas, levels, [row, column]) {
  clear();
  [row, column].forEach((position, line) => {
    const number = sentences[position];
    tip.querySelectorAll("bdi")[line].textContent = tokens[position];
    tip.querySelectorAll("span")[line].textContent = number ? `in sentence ${number}` : "";
    document.getElementById(`sentence-${number}`)?.classList.add("pointed");
  });
  tip.querySelector("output").textContent = weight(levels[row * size + column]);
  tip.hidden = false;

  const [x, y] = [(column + 0.5) / size, (row + 0.5) / size];
  // The same cell is marked on every map, so that they can be compared.
  for (const cursor of document.querySelectorAll(".cursor")) {
    cursor.setAttribute("d", `M${100 * x} 0V100M0 ${100 * y}H100`);
  }
  const box = canvas.getBoundingClientRect();
  const beside = (at, length, room) => Math.max(0, at + 14 + length < room ? at + 14 : at - 14 - length);
  tip.style.left = `${beside(box.left + x * box.width, tip.offsetWidth, innerWidth)}px`;
  tip.style.top = `${beside(box.top + y * box.height, tip.offsetHeight, innerHeight)}px`;
}

function setUp(canvas) {
  const levels = Uint8Array.from(atob(canvas.dataset.levels), (byte) => byte.charCodeAt(0));
  paint(canvas, levels);
  // Sharp cells would lose whole rows where there are fewer pixels than tokens.
  new ResizeObserver(() => {
    canvas.classList.toggle("enlarged", canvas.clientWidth * devicePixelRatio >= size);
  }).observe(canvas);

  let cell = [0, 0];
  const moveTo = (...position) => {
    cell = position.map((index) => Math.min(size - 1, Math.max(0, Math.floor(index))));
    point(canvas, levels, cell);
  };
  const follow = (event) => {
    const box = canvas.getBoundingClientRect();
    const scale = size / box.width;
    moveTo((event.clientY - box.top) * scale, (event.clientX - box.left) * scale);
  };
  canvas.addEventListener("mousemove", follow);
  canvas.addEventListener("mouseleave", clear);
  canvas.addEventListener("blur", clear);
  canvas.addEventListener("keydown", (event) => {
    const move = MOVES[event.key];
    if (!move) return;
    event.preventDefault();
    moveTo(cell[0] + move[0], cell[1] + move[1]);
  });
}

paint(document.querySelector("#legend canvas"), LEVELS);
document.querySelectorAll(".plot canvas").forEach(setUp);
