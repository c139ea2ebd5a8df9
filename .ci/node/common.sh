# What .ci/ghost and .ci/bluesky share. Node 22 comes from conda-forge, since Debian 12's is too
# old for both. Installs are kept in the user's cache folder; the servers' data is not.
set -euo pipefail

if [ "${1:-}" != run ]; then
    sed -n '2,/^[^#]/s/^# \?//p' "$0" >&2
    exit 2
fi
shift

here=$(cd "$(dirname "$0")" && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/topicsite-ci
if [ ! -x "$cache/node/bin/node" ]; then
    if ! command -v micromamba >/dev/null; then
        echo "Install micromamba first: it fetches Node from conda-forge." >&2
        exit 1
    fi
    micromamba create --yes --quiet --prefix "$cache/node" --channel conda-forge nodejs=22
fi

folder=$(mktemp -d "/tmp/topicsite-$(basename "$0").XXXXXX")
servers=()
stop_more() { :; }
trap 'kill "${servers[@]}" 2>/dev/null || true; wait; stop_more; rm -rf "$folder"' EXIT

free_port() {
    python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# install_once FOLDER FUNCTION. The packages' own install scripts download binaries, so none is run.
install_once() {
    if [ -e "$1/installed" ]; then return; fi
    rm -rf "$1"
    mkdir -p "$1"
    (
        cd "$1"
        PATH=$cache/node/bin:$PATH
        "$2"
        cd node_modules/better-sqlite3
        # Unoptimised, which builds several times faster.
        CFLAGS=-O0 CXXFLAGS=-O0 npm_config_nodedir=$cache/node npm run build-release >build.log 2>&1 ||
            { cat build.log >&2; exit 1; }
    )
    touch "$1/installed"
}

# start_node FOLDER SCRIPT
start_node() {
    (cd "$1" && NODE_OPTIONS="--require \"$here/node/offline.cjs\"" exec "$cache/node/bin/node" "$2") \
        >"$folder/node.log" 2>&1 &
    servers+=($!)
}

# Waits for a line in the log of the server that was started last.
wait_for() {
    for _ in $(seq 900); do
        if grep --quiet "$1" "$folder/node.log" 2>/dev/null; then return; fi
        kill -0 "${servers[-1]}" 2>/dev/null || break
        sleep 0.2
    done
    cat "$folder/node.log" >&2
    exit 1
}
