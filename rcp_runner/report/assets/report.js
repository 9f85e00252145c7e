// Names reach the page only as text nodes, never as markup.

const MOST_NAMED_GAMES = 60;
const MOST_NAMED_CELLS = 3000;
const MOST_LINES = 4096;
const OVERVIEW = { width: 580, height: 640, narrowestColumn: 14, widestColumn: 44 };

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const bodies = [...byId("standings").tBodies];
const games = data.games.map((game, number) => {
  const pairs = game.pairs.map(([column, matches, mean, lower, upper, forfeits, cost, aside]) => (
    { agent: data.agents[column], column, matches, mean, lower, upper, forfeits, cost, aside }
  ));
  const best = game.verdict === "unplayed" ? null : pairs[0];
  const text = `${game.name}\n${best?.agent ?? ""}`.toLowerCase();
  return { ...game, pairs, best, text, body: bodies[number] };
});

const thousands = new Intl.NumberFormat("en").format;
const compact = new Intl.NumberFormat("en", { notation: "compact" }).format;
const fixed = (value, digits) => value?.toFixed(digits) ?? "–";
const interval = (pair) => `${fixed(pair.lower, 2)}–${fixed(pair.upper, 2)}`;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

// Tables

const collator = new Intl.Collator("en", { numeric: true });

function sortBy(heading) {
  const table = heading.closest("table");
  const rows = [...table.tBodies].map((body) => {
    const cell = body.rows[0].cells[heading.cellIndex];
    return { body, key: cell.dataset.value ? Number(cell.dataset.value) : cell.textContent };
  });
  const numeric = typeof rows[0]?.key === "number";
  const falling = heading.ariaSort ? heading.ariaSort === "ascending" : numeric;
  const compare = numeric ? (a, b) => a - b : collator.compare;
  rows.sort((a, b) => (falling ? -1 : 1) * compare(a.key, b.key));
  for (const { body } of rows) table.append(body);
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = falling ? "descending" : "ascending";
}

function agentRow(pair) {
  const range = element("span", "range");
  range.style.cssText = `--lower: ${pair.lower}; --upper: ${pair.upper}`;
  return element(
    "tr", "",
    element("td", "", pair.agent, pair.aside ? element("i", "", " (set aside)") : ""),
    element("td", "number", fixed(pair.mean, 3)),
    pair.matches ? element("td", "", range, interval(pair)) : element("td", "", "–"),
    ...[thousands(pair.matches), thousands(pair.forfeits), pair.cost ?? "–"].map(
      (text) => element("td", "number", text),
    ),
  );
}

function setOpen(game, open) {
  game.body.rows[1]?.remove();
  game.body.querySelector("button").ariaExpanded = open;
  if (!open) return;
  const headings = ["Agent", "Mean", "95% interval", "Matches", "Forfeits", "Cost a match"].map(
    (text, column) => element("th", column === 0 || column === 2 ? "" : "number", text),
  );
  const cell = element("td", "agents", element(
    "table", "",
    element("thead", "", element("tr", "", ...headings)),
    element("tbody", "", ...game.pairs.map(agentRow)),
  ));
  game.body.append(element("tr", "", cell));
}

// Heat maps

const maps = [
  {
    figure: byId("mean-map"),
    shades: data.meanShades,
    level: (pair) => pair.mean,
    text: (pair) => fixed(pair.mean, 2),
    isDark: (level) => level < 0.45,
  },
  {
    figure: byId("match-map"),
    shades: data.matchShades,
    level: (pair) => Math.log(pair.matches) / Math.log(data.mostMatches),
    text: (pair) => compact(pair.matches),
    isDark: (level) => level > 0.45,
  },
];

const shade = (map, pair) => map.shades[Math.round(map.level(pair) * (map.shades.length - 1))];
const played = (game) => game.pairs.filter((pair) => pair.matches);

function label(name, className = "") {
  return Object.assign(element("span", `label ${className}`, name), { title: name });
}

function namedMap(map, shown) {
  const rows = shown.map((game) => {
    const cells = data.agents.map(() => element("td"));
    for (const pair of played(game)) {
      const cell = cells[pair.column];
      cell.append(map.text(pair));
      cell.style.background = shade(map, pair);
      cell.classList.toggle("dark", map.isDark(map.level(pair)));
      cell.classList.toggle("best", pair === game.best);
    }
    return element("tr", "", element("th", "", label(game.name)), ...cells);
  });
  const headings = data.agents.map((agent) => element("th", "", label(agent, "upright")));
  const body = element("tbody", "", ...rows);
  respond(body, (event) => {
    const cell = event.target.closest("td");
    return cell && [shown[cell.parentElement.sectionRowIndex], cell.cellIndex - 1];
  });
  const head = element("thead", "", element("tr", "", element("th"), ...headings));
  return [element("table", "", head, body)];
}

// One pixel a pair, stretched.
function overviewMap(map, shown) {
  const columns = data.agents.length;
  const lines = Math.min(shown.length, MOST_LINES);
  const canvas = Object.assign(element("canvas"), { width: columns, height: lines, role: "img" });
  canvas.ariaLabel = map.figure.querySelector("b").textContent;
  const pen = canvas.getContext("2d");
  shown.forEach((game, row) => {
    for (const pair of played(game)) {
      pen.fillStyle = shade(map, pair);
      pen.fillRect(pair.column, Math.floor((row * lines) / shown.length), 1, 1);
    }
  });
  const fitting = Math.floor(OVERVIEW.width / columns);
  const across = Math.min(Math.max(fitting, OVERVIEW.narrowestColumn), OVERVIEW.widestColumn);
  canvas.style.width = `${columns * across}px`;
  canvas.style.height = `${lines * Math.min(Math.max(Math.round(OVERVIEW.height / lines), 1), 16)}px`;
  respond(canvas, (event) => [
    shown[Math.floor((event.offsetY / canvas.clientHeight) * shown.length)],
    Math.floor(event.offsetX / across),
  ]);
  const headings = element("div", "columns", ...data.agents.map((name) => label(name, "upright")));
  headings.style.lineHeight = `${across}px`;
  return [headings, canvas];
}

// `locate` gives the game and the agent's column under the pointer.
function respond(area, locate) {
  const tip = byId("tip");
  area.onpointerleave = () => { tip.hidden = true; };
  area.onpointermove = (event) => {
    const [game, column] = locate(event) ?? [];
    tip.hidden = !game;
    if (!game) return;
    const pair = played(game).find((candidate) => candidate.column === column);
    const result = pair
      ? `mean ${fixed(pair.mean, 3)} (${interval(pair)}), matches ${thousands(pair.matches)}`
      : "no matches";
    tip.textContent = `${game.name}\n${data.agents[column]}\n${result}`;
    const room = document.documentElement.clientWidth - tip.offsetWidth;
    tip.style.left = `${Math.min(event.clientX + 14, room)}px`;
    tip.style.top = `${Math.max(event.clientY - tip.offsetHeight - 8, 0)}px`;
  };
  area.onclick = (event) => {
    const [game] = locate(event) ?? [];
    if (!game) return;
    setOpen(game, true);
    game.body.scrollIntoView({ block: "start" });
  };
}

function showMatching() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const verdict = byId("verdict").value;
  for (const game of games) {
    const fits = words.every((word) => game.text.includes(word));
    game.body.hidden = !fits || (verdict !== "" && game.verdict !== verdict);
  }
  const shown = games.filter((game) => !game.body.hidden).sort((a, b) => a.place - b.place);
  byId("shown").value = shown.length < games.length
    ? `${thousands(shown.length)} of ${thousands(games.length)} games`
    : "";
  const cells = shown.length * data.agents.length;
  const named = shown.length <= MOST_NAMED_GAMES && cells <= MOST_NAMED_CELLS;
  byId("named-note").hidden = !named;
  byId("overview-note").hidden = named;
  for (const map of maps) {
    const drawn = cells ? (named ? namedMap : overviewMap)(map, shown) : ["No games to show."];
    map.figure.lastElementChild.replaceChildren(...drawn);
  }
}

for (const button of document.querySelectorAll(".sortable thead button")) {
  button.parentElement.onclick = () => sortBy(button.parentElement);
}
for (const game of games) {
  game.body.rows[0].onclick = () => setOpen(game, game.body.rows.length === 1);
}
for (const map of maps) {
  map.figure.querySelector(".scale").style.background = `linear-gradient(to right, ${map.shades})`;
}
byId("search").oninput = byId("verdict").oninput = showMatching;
showMatching();
