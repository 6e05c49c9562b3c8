# bash completion for fendex. Commands and options come from the program's own help.
_fendex() {
    local word=${COMP_WORDS[COMP_CWORD]} choices=
    case ${COMP_WORDS[COMP_CWORD - 1]} in
    --ep) choices="legal pseudo written" ;;
    --symmetry) choices="flip mirror all" ;;
    --ignore) choices="ep castling turn" ;;
    --from) choices="lines csv json plain pgn" ;;
    --format) choices="text json csv html" ;;
    --keep) choices="first last max min" ;;
    --order) choices="id count" ;;
    *)
        if ((COMP_CWORD == 1)); then
            choices=$(fendex --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
        elif [[ $word == -* ]]; then
            choices=$(fendex help "${COMP_WORDS[1]}" 2>/dev/null | sed -n 's/^  \(--[a-z0-9-]*\).*/\1/p')
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _fendex fendex
