#!/bin/sh
# Puts Grafana's npm packages (600 MB) in .tools/grafana, for checking and previewing the boards. Needs Node.js 20+.
# With --update, resolves tests/boards/preview/package.json again and rewrites the lock file beside it.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
source=$root/tests/boards/preview
target=$root/.tools/grafana
# Grafana's packages disagree about their peers' versions, and the lock file must not name a registry.
options="--legacy-peer-deps --omit-lockfile-registry-resolved --ignore-scripts --no-audit --no-fund --loglevel=error"

command -v npm >/dev/null || {
    echo "npm is not installed: see https://nodejs.org" >&2
    exit 1
}

if [ "${1:-}" = --update ]; then
    (cd "$source" && npm install --package-lock-only $options)
fi

wanted=$(cat "$source/package.json" "$source/package-lock.json" | cksum)
[ "$wanted" = "$(cat "$target/node_modules/.installed" 2>/dev/null)" ] && exit

echo "Downloading Grafana's packages"
mkdir -p "$target"
cp "$source/package.json" "$source/package-lock.json" "$target"
(cd "$target" && npm ci $options)
echo "$wanted" >"$target/node_modules/.installed"
