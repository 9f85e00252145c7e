# From the folder that holds examples/:
#   rcp-run --config examples/command/nim.yaml
framework: command
matches: 100
games: ["10", "21"]
agents: [perfect, greedy, random]
settings:
  command: awk -f examples/command/nim.awk {game} {agent} {seed} {number}
  repeatable: true
