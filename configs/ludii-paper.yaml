# The Ludii set-up of the RCP paper: Alpha-Beta with each of 29 heuristics, as player 1 against UCT.
#   rcp-run --config configs/ludii-paper.yaml --set jar=Ludii.jar --time 8h
# With no `games` or `agents`, it plays every game that Alpha-Beta supports, with each heuristic
# that applies: about 27,000 pairs, at seconds to minutes a match. It runs until stopped.
# The paper used Ludii 1.3.9 and does not name its heuristics, so this is not an exact replica.
framework: ludii
allocator: rcp

settings:
  opponent: UCT
  move_seconds: 0.5
  max_turns: 500
  rotate_seats: false
