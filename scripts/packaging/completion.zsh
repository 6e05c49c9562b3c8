#compdef fendex
# Commands and options come from the program's own help.
local -a choices
case $words[CURRENT-1] in
--ep) compadd legal pseudo written ;;
--symmetry) compadd flip mirror all ;;
--ignore) _values -s , field ep castling turn ;;
--from) compadd lines csv json plain pgn ;;
--format) compadd text json csv html ;;
--keep) compadd first last max min ;;
--order) compadd id count ;;
*)
    if ((CURRENT == 2)); then
        choices=(${(f)"$(fendex --help | sed -n 's/^  \([a-z]*\)  */\1:/p')"})
        _describe command choices
    elif [[ $PREFIX == -* ]]; then
        choices=(${(f)"$(fendex help $words[2] 2>/dev/null | sed -En 's/^  (--[a-z0-9-]+) [^ ]* +/\1:/p')"})
        _describe option choices
    else
        _files
    fi
    ;;
esac
