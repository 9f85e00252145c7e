# One match of Nim: take 1 to 3 stones, and whoever takes the last wins.
#   awk -f nim.awk GAME AGENT SEED NUMBER [OPPONENT]
# GAME is the size of the pile. AGENT and OPPONENT are perfect, greedy or random (the default).
# The agent moves first if NUMBER is even. In a tournament, give the seat as NUMBER.

function take(player, pile,    most) {
    most = pile < 3 ? pile : 3
    if (player == "greedy") return most
    if (player == "perfect" && pile % 4) return pile % 4
    return 1 + int(rand() * most) % most
}

BEGIN {
    pile = ARGV[1]; agent = ARGV[2]; opponent = ARGC > 5 ? ARGV[5] : "random"
    known = "^(perfect|greedy|random)$"
    if (pile !~ /^[1-9][0-9]*$/ || agent !~ known || opponent !~ known) {
        print "unknown game or agent: " pile ", " agent ", " opponent > "/dev/stderr"
        exit 1
    }
    srand(ARGV[3] + 0)  # Some AWKs ignore a seed that is text.
    for (turn = ARGV[4] % 2; pile > 0; turn = 1 - turn)
        pile -= take(turn == 0 ? agent : opponent, pile + 0)
    print (turn == 1 ? 1 : 0)
}
