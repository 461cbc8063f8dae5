#!/bin/sh
# Installs the test runners that the tests drive in .cache/runners: the newest and the oldest
# supported version of each, as the folders beside this script pin them, and Go.
# Usage: install.sh PYTHON [tasks]
# With `tasks`, it installs the task runners that `make test-tasks` needs instead.
set -eu
python=$1
here=$(cd "$(dirname "$0")" && pwd)
top="$here/../../.."
cache="$top/.cache/runners"
mkdir -p "$cache"

has() { command -v "$1" >/dev/null 2>&1; }
from_conda() {
    has micromamba && micromamba create --yes --quiet --prefix "$cache/$1" --channel conda-forge "$2"
}

if ! has go && [ ! -x "$cache/go/bin/go" ]; then
    from_conda go go-nocgo || sh "$top/.ci/system-package" go golang-go || true
fi

# Compiling and vetting the standard library takes as long as the downloads below, so it runs
# beside them and not in the first tests that need it.
warm_go() (
    export PATH="$PATH:$cache/go/bin" GOCACHE="$(cd "$cache" && pwd)/go-build" CGO_ENABLED=0
    [ -d "$GOCACHE" ] || go test -run=NONE unicode/utf16 >/dev/null 2>&1 || true
)
warm_go &

# Python 3.12 changed how calls are watched, so the newest pytest gets a recent Python.
recent_python() {
    for candidate in "$cache/python/bin/python" python3.14 python3.13 python3.12; do
        "$candidate" -c 'import ensurepip' 2>/dev/null && echo "$candidate" && return
    done
    from_conda python python=3.13 >&2 && echo "$cache/python/bin/python" || echo "$python"
}

for age in ${2:-newest oldest}; do
    folder="$cache/$age"
    mkdir -p "$folder"
    if ! cmp -s "$here/$age/requirements.txt" "$folder/installed.txt"; then
        if [ $age != oldest ]; then interpreter=$(recent_python); else interpreter=$python; fi
        "$interpreter" -m venv --clear "$folder/venv"
        "$folder/venv/bin/pip" install --quiet --disable-pip-version-check \
            --requirement "$here/$age/requirements.txt"
        cp "$here/$age/requirements.txt" "$folder/installed.txt"
    fi
    if has npm && ! cmp -s "$here/$age/package.json" "$folder/installed.json"; then
        cp "$here/$age/package.json" "$folder/package.json"
        (cd "$folder" && npm install --ignore-scripts --no-package-lock --no-audit --no-fund \
            --no-update-notifier --loglevel=error)
        cp "$folder/package.json" "$folder/installed.json"
    fi
done
if [ "${2:-}" = tasks ] && [ ! -x "$cache/pixi/bin/pixi" ]; then from_conda pixi pixi || true; fi
wait
