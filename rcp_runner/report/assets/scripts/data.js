// What page_data.py packed. Its numbers are already rounded, so that each is rounded only one way.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const columns = data.agents.slice(0, data.contenders);

function unpacked([column, role, matches, mean, lower, upper, forfeits, cost, estimate, chance, difference]) {
  const agent = data.agents[column];
  return { agent, column, role, matches, mean, lower, upper, forfeits, cost, estimate, chance, difference };
}

const bodies = [...byId("standings").tBodies];
const games = data.games.map((game, number) => (
  { ...game, pairs: game.pairs.map(unpacked), body: bodies[number] }
));
