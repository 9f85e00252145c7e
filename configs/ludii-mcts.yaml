# 72 MCTS variants against UCT, in Ludii's two-player line games without chance.
#   rcp-run --config configs/ludii-mcts.yaml --set jar=Ludii.jar --time 1h
# No move is on a clock, so the results do not depend on the machine. It runs until stopped.
framework: ludii
allocator: pooled-cost

where:
  - category=board/space/line*
  - players=2
  - stochastic=false

sweeps:
  - mcts:selection=ucb1|ucb1tuned|ucb1grave|progressivehistory,exploration=0.1|0.6|1.41,playout=random|mast|nst,score_bounds=false|true,iterations=500

settings:
  opponent: UCT:iterations=500
  rotate_seats: true
