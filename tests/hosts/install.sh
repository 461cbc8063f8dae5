#!/bin/sh
# Installs the agent hosts that package.json pins, and a Node.js that runs them, in .cache/hosts.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
cache="$here/../../.cache/hosts"
mkdir -p "$cache"
cd "$cache"
PATH="$PWD/node/bin:$PATH"

recent='const [a, b] = process.versions.node.split(".").map(Number); process.exit(a * 100 + b < 2219 ? 1 : 0)'
if ! node -e "$recent" 2>/dev/null; then
    if ! command -v micromamba >/dev/null; then
        echo "Pi needs Node.js 22.19 or newer. Put it, or micromamba, on PATH." >&2
        exit 1
    fi
    micromamba create --yes --quiet --prefix "$PWD/node" --channel conda-forge nodejs=24
    hash -r
fi

if ! cmp -s "$here/package.json" installed.json; then
    cp "$here/package.json" package.json
    npm install --ignore-scripts --no-package-lock --no-audit --no-fund --no-update-notifier
    cp package.json installed.json
fi
