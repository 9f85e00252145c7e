# The campaign behind the held-out table: see docs/evidence/ludii-table.md.
framework: ludii
allocator: uniform
matches: 24000

settings:
  opponent: UCT:iterations=50
  rotate_seats: true
  max_moves: 200

agents:
  - mcts:iterations=50
  - mcts:exploration=0.3,iterations=50
  - mcts:selection=ucb1tuned,iterations=50
  - mcts:selection=ucb1grave,exploration=0.6,iterations=50
  - mcts:selection=progressivehistory,exploration=0.6,iterations=50
  - mcts:playout=mast,iterations=50
  - mcts:score_bounds=true,exploration=0.6,iterations=50
  - Flat MC:iterations=50
  - alphabeta:depth=2
  - alphabeta:CentreProximity=1,depth=2
  - alphabeta:LineCompletionHeuristic=1,depth=2
  - alphabeta:MobilitySimple=1,depth=2
