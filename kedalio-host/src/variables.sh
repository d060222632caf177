# Gives a command its project's variables. Bash reads this first, as BASH_ENV. It holds no value.
# A bash that runs a file may be an engine's launcher, which must not get them.
if [[ $- == *c* ]]; then
    # That address is the meter's, which a project's own key cannot use.
    unset BASH_ENV PROJECT_VARIABLES_SCRIPT ANTHROPIC_BASE_URL
    kedalio_values=()
    for kedalio_carrier in "${!PROJECT_VARIABLE_@}"; do
        kedalio_values+=("${!kedalio_carrier}")
        unset "$kedalio_carrier"
    done
    for kedalio_carrier in "${kedalio_values[@]}"; do
        export "$kedalio_carrier"
    done
    unset kedalio_carrier kedalio_values
fi
