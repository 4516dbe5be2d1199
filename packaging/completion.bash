# shellcheck shell=bash
# Completion for blockprof. Verbs, options and choices are read from --help as they are needed.

_blockprof_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
}

# Prints a line for each option of a verb: its names, then a comma and what its value may be.
_blockprof_options() {
    "$1" "$2" --help 2>/dev/null |
        sed -nE '/^Options:/,/^$/s/^  ((-.), |    )(--[a-z-]+)( [^ ]+)?.*/\3 \2,\4/p'
}

# Completes the profiled command, which starts at the word with that index.
_blockprof_command() {
    if declare -F _command_offset >/dev/null; then
        _command_offset "$1"
    elif ((COMP_CWORD == $1)); then
        mapfile -t COMPREPLY < <(compgen -c -- "${COMP_WORDS[$1]}")
    fi
}

_blockprof() {
    local program=${1/#\~/$HOME} word=$2 previous=$3 verb=${COMP_WORDS[1]} index choices
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        _blockprof_offer "--help --version $("$program" --help |
            sed -n '/^Verbs:/,/^$/s/^  \([a-z-]*\) .*/\1/p')" "$word"
        return
    fi
    for ((index = 2; index < COMP_CWORD; index++)); do
        if [[ ${COMP_WORDS[index]} == -- ]]; then
            _blockprof_command $((index + 1))
            return
        fi
    done
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    choices=$(_blockprof_options "$program" "$verb" | awk -v option="$previous" '
        ($1 == option || $2 == option ",") && gsub(/\|/, " ") { $1 = $2 = ""; print }')
    if [[ $choices ]]; then
        _blockprof_offer "$choices" "$word"
    elif [[ $word == -* ]]; then
        _blockprof_offer "$(_blockprof_options "$program" "$verb" | cut -d ' ' -f 1)" "$word"
    fi
}

complete -o default -F _blockprof blockprof
