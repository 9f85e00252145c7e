# One match of Nim against a random player: take 1 to 3 stones, and whoever takes the last wins.
#   awk -f nim.awk GAME AGENT SEED NUMBER
# GAME is the size of the pile. AGENT is perfect, greedy or random.

function take(player, pile,    most) {
    most = pile < 3 ? pile : 3
    if (player == "greedy") return most
    if (player == "perfect" && pile % 4) return pile % 4
    return 1 + int(rand() * most) % most
}

BEGIN {
    pile = ARGV[1]; agent = ARGV[2]
    if (pile !~ /^[1-9][0-9]*$/ || agent !~ /^(perfect|greedy|random)$/) {
        print "unknown game or agent: " pile ", " agent > "/dev/stderr"
        exit 1
    }
    srand(ARGV[3] + 0)  # Some AWKs ignore a seed that is text.
    # The agent moves first in even matches.
    for (turn = ARGV[4] % 2; pile > 0; turn = 1 - turn)
        pile -= take(turn == 0 ? agent : "random", pile + 0)
    print (turn == 1 ? 1 : 0)
}
