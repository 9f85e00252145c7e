# Six heuristics on six small Ludii games, for two minutes. Needs Java and Ludii's jar.
#   rcp-run --config configs/ludii-demo.yaml --set jar=Ludii.jar
framework: ludii
time: 2m

games:
  - Breakthrough; Board Size/6x6
  - Domineering
  - Hex; Board Size/5x5; Swap Rules/Off
  - Kalah
  - Teeko
  - Yavalath

agents:
  - CentreProximityPos
  - LineCompletionHeuristicPos
  - MaterialPos
  - MobilityAdvancedPos
  - NullHeuristicPos
  - PlayerSiteMapCountPos

settings:
  move_seconds: 0.02
