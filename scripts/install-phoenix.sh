#!/bin/sh
# Installs Phoenix, a real OTLP backend, under .tools/phoenix for `make test-peers`. Run again, it does nothing.
set -eu

# Phoenix fails on import with a newer SDK, which is why it cannot share the project's environment.
packages="arize-phoenix==20.26.1 opentelemetry-sdk==1.45.3"
venv="$(cd "$(dirname "$0")/.." && pwd)/.tools/phoenix"

if [ "$(cat "$venv/installed" 2>/dev/null)" = "$packages" ] && "$venv/bin/python" -c ""; then
    exit 0
fi

echo "Installing Phoenix (about 900 MB) in $venv"
"${PYTHON:-python3}" -m venv --clear "$venv"
"$venv/bin/python" -m pip install --quiet --disable-pip-version-check uv==0.14.0
# shellcheck disable=SC2086
"$venv/bin/uv" pip install --quiet --system-certs --python "$venv/bin/python" $packages
echo "$packages" >"$venv/installed"
