# Scid's import into a new database: tkscid scid_peer.tcl GAMES.pgn BASE. Prints the number of games.
set base [sc_base create [lindex $argv 1]]
sc_base import $base [lindex $argv 0]
puts [sc_base numGames $base]
sc_base close $base
exit
