# The campaign behind the held-out table: see docs/evidence/ludii-table.md.
framework: ludii
allocator: uniform
matches: 24000

settings:
  opponent: UCT:iterations=20
  rotate_seats: true
  max_moves: 200

agents:
  - mcts:iterations=20
  - mcts:exploration=0.3,iterations=20
  - mcts:selection=ucb1tuned,iterations=20
  - mcts:selection=ucb1grave,exploration=0.6,iterations=20
  - mcts:selection=progressivehistory,exploration=0.6,iterations=20
  - mcts:playout=mast,iterations=20
  - mcts:score_bounds=true,exploration=0.6,iterations=20
  - Flat MC:iterations=20
  - alphabeta:depth=2
  - alphabeta:CentreProximity=1,depth=2
  - alphabeta:LineCompletionHeuristic=1,depth=2
  - alphabeta:MobilitySimple=1,depth=2

games:
  - 3D Tic-Tac-Toe
  - A Simple Game
  - Connect Four
  - Cram
  - Domineering
  - Driesticken
  - Dris at-Talata
  - Engijn Zirge
  - Epelle
  - Fanorona Telo
  - Game of Dwarfs
  - Katsela
  - Les Pendus
  - Lewthwaite's Game
  - Liu Tsi
  - Moxie
  - Nim
  - Nine Holes
  - Niranchy
  - Picaria
  - Ratio
  - Ring
  - Round Merels
  - San-Noku-Narabe
  - Shisima
  - Spava
  - Spline
  - Squava
  - T'mbl
  - TacTix
  - Tant Fant
  - Tapatan
  - Three Men's Morris
  - Tic-Tac-Chess
  - Tsoro Yemutatu
  - Tsoro Yemutatu (Triangle)
  - Tuk Tak
  - Wagner
  - Wure Dune
  - Yavalath
