# Completion for pencil in bash. The commands, flags and choices come from pencil's own help.
# shellcheck shell=bash

_pencil() {
    local pencil=$1 word=$2 previous=$3 words help value
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word == = ]] && word=
    COMPREPLY=()
    # What follows -- is the program's. With no reply, bash completes the names of files.
    [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]] && return
    if ((COMP_CWORD == 1)) || [[ $previous == help ]]; then
        words=$(NO_COLOR=1 "$pencil" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\).*/\1/p')
        [[ $word == -* ]] && words="--help --version"
    else
        help=$(NO_COLOR=1 "$pencil" help "${COMP_WORDS[1]}" 2>/dev/null)
        value=$(awk -F '  +' -v flag="$previous " 'index($2, flag) == 1 { print substr($2, length(flag) + 1) }' <<<"$help")
        if [[ $previous != -* || -z $value ]]; then
            [[ $word == -* ]] && words=$(sed -n 's/^  -O.*/-O0 -O2 -Os/p; s/^  \(-[-a-z]*\) .*/\1/p' <<<"$help")
        elif [[ $value == PASS* || $value == STAGE ]]; then
            words=$("$pencil" passes | awk '{ print $1 }')
            [[ $value == STAGE ]] && words+=" cil import regalloc asm all"
        elif [[ $value == [a-z]*\|* ]]; then
            words=${value//|/ }
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _pencil pencil
