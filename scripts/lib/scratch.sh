# shellcheck shell=bash
# Sourced by the scripts beside this folder: a scratch folder, and servers that stop when the script ends.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d "${TMPDIR:-/tmp}/daylake.XXXXXX")

clean_up() {
    for pid in "$scratch"/*/pid; do
        [[ -f $pid ]] && "$root/scripts/server" stop "$(dirname "$pid")"
    done
    rm -rf "$scratch"
}
trap clean_up EXIT
trap 'exit 130' INT TERM

# Builds with a profile (dev or release) and any further flags, and prints the binary's path.
build() {
    (cd "$root" && cargo build --locked --message-format json-render-diagnostics --profile "$@") |
        sed -n 's/.*"executable":"\([^"]*\)".*/\1/p' | tail -n 1
}

# Prints the bin folder of a Python environment, kept in the cache, that has the file's requirements.
python_with() {
    local environment=${XDG_CACHE_HOME:-$HOME/.cache}/daylake/python
    if [[ ! -x $environment/bin/pip ]]; then
        echo "Creating a Python environment in $environment" >&2
        python3 -m venv "$environment" || return
    fi
    "$environment/bin/pip" install --quiet --disable-pip-version-check -r "$1" >&2 && echo "$environment/bin"
}
