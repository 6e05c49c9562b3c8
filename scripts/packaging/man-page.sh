#!/bin/sh
# Usage: man-page.sh FENDEX. Prints the manual page.
set -eu

verbatim() {
    echo .nf
    "$@" | sed 's/\\/\\e/g; s/-/\\-/g; s/^/\\\&/'
    echo .fi
}

printf '%s\n' '.TH FENDEX 1' '.SH NAME' 'fendex \- index chess positions and find their duplicates' '.SH DESCRIPTION'
verbatim "$1" --help
echo '.SH COMMANDS'
for command in $("$1" --complete | cut -d : -f 1); do
    echo ".SS $command"
    verbatim "$1" "$command" -h
done
echo '.SH OPTIONS'
verbatim "$1" help options
printf '%s\n' '.SH ENVIRONMENT' '.TP' '.B FENDEX_KERNEL' 'Forces the scalar, avx2, avx512 or neon kernel.' \
    '.TP' '.B TMPDIR' 'Where spill files go when there is no output file.' \
    '.SH SEE ALSO' 'The pages under share/doc/fendex.'
