#!/bin/sh
# Usage: man-page.sh FENDEX. Prints the manual page.
set -eu

verbatim() {
    echo .nf
    "$@" | sed 's/\\/\\e/g; s/-/\\-/g; s/^/\\\&/'
    echo .fi
}

own_help() {
    "$1" "$2" --help | sed '/^Key options/,$d'
}

shared_help() {
    "$1" index --help | sed -n '/^Key options/,$p'
}

printf '%s\n' '.TH FENDEX 1' '.SH NAME' 'fendex \- index chess positions and find their duplicates' '.SH DESCRIPTION'
verbatim "$1" --help
echo '.SH COMMANDS'
for command in $("$1" --help | sed -n 's/^  \([a-z]*\) .*/\1/p'); do
    echo ".SS $command"
    verbatim own_help "$1" "$command"
done
echo '.SH SHARED OPTIONS'
verbatim shared_help "$1"
printf '%s\n' '.SH ENVIRONMENT' '.TP' '.B FENDEX_KERNEL' 'Forces the scalar, avx2, avx512 or neon kernel.' \
    '.TP' '.B TMPDIR' 'Where spill files go when there is no output file.' \
    '.SH SEE ALSO' 'The pages under share/doc/fendex.'
