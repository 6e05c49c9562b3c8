#compdef fendex
# Commands, options and their choices come from the program.
local -a choices
if ((CURRENT == 2)); then
    choices=(${(f)"$(fendex --complete)"})
elif [[ $PREFIX == -* ]]; then
    choices=(${(f)"$(fendex --complete $words[2])"})
else
    choices=(${(f)"$(fendex --complete $words[2] $words[CURRENT-1])"})
fi
if (($#choices)); then
    _describe fendex choices
else
    _files
fi
