# The GVGAI set-up of the RCP paper: its 108 games, on all five levels. It runs until stopped.
#   rcp-run --config configs/gvgai-paper.yaml --set home=GVGAI --time 8h
# For the paper's first-level variant, add:  --set levels=0 --campaign gvgai-first-level
#
# Most of the paper's 27 agents are competition entries, which do not come with GVGAI. The agents
# below are the planners that do. To add an entry, put its jar or folder of classes in `classpath`
# and its class, such as MaastCTS2.Agent, in `agents`. More can be added on resuming.
framework: gvgai
allocator: rcp

agents: [greedyTreeSearch, olets, sampleGA, sampleMCTS, sampleRHEA, sampleRS]

settings:
  levels: [0, 1, 2, 3, 4]
  classpath: []

games: [
  aliens, angelsdemons, assemblyline, avoidgeorge, bait, beltmanager, blacksmoke, boloadventures,
  bomber, bomberman, boulderchase, boulderdash, brainman, butterflies, cakybaky, camelRace,
  catapults, chainreaction, chase, chipschallenge, chopper, clusters, colourescape, cookmepasta,
  cops, crossfire, decepticoins, deceptizelda, defem, defender, deflection, digdug, donkeykong,
  doorkoban, dungeon, eggomania, eighthpassenger, enemycitadel, escape, factorymanager,
  firecaster, fireman, firestorms, flower, freeway, frogs, garbagecollector, ghostbuster,
  gymkhana, hungrybirds, iceandfire, ikaruga, infection, intersection, invest, islands, jaws,
  killBillVol1, labyrinth, labyrinthdual, lasers, lasers2, lemmings, mirrors, missilecommand,
  modality, overload, pacman, painter, plants, plaqueattack, pokemon, portals, racebet, racebet2,
  realportals, realsokoban, rivers, roadfighter, roguelike, run, seaquest, sheriff, shipwreck,
  sistersavior, sokoban, solarfox, superman, surround, survivezombies, tercio, thecitadel,
  themole, theshepherd, thesnowman, vortex, waferthinmints, waitforbreakfast, watergame, waves,
  whackamole, wildgunman, witnessprotected, witnessprotection, wrapsokoban, x-racer, zelda,
  zenpuzzle
]
