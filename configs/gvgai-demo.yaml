# Three fast agents on seven GVGAI games, for two minutes. Needs Java and a compiled checkout.
#   rcp-run --config configs/gvgai-demo.yaml --set home=GVGAI
framework: gvgai
time: 2m

games: [aliens, camelRace, intersection, missilecommand, modality, pong, whackamole]
agents: [doNothing, simpleRandom, sampleonesteplookahead]
