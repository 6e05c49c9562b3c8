# bash completion for fendex. Commands, options and their choices come from the program.
_fendex() {
    local word=${COMP_WORDS[COMP_CWORD]} choices
    if ((COMP_CWORD == 1)); then
        choices=$(fendex --complete)
    elif [[ $word == -* ]]; then
        choices=$(fendex --complete "${COMP_WORDS[1]}")
    else
        choices=$(fendex --complete "${COMP_WORDS[1]}" "${COMP_WORDS[COMP_CWORD - 1]}")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$(cut -d : -f 1 <<<"$choices")" -- "$word")
}
complete -o default -F _fendex fendex
