#!/bin/sh
# Starts the backends in containers, then the exporter on this machine, where it sees processes and workspaces.
# Arguments go to `muse-exporter serve`.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)

for program in docker muse-exporter; do
    command -v "$program" >/dev/null || { echo "$program is not on PATH." >&2; exit 2; }
done
engine=$(docker info --format '{{.OperatingSystem}}' 2>/dev/null) || { echo "Docker is not running." >&2; exit 2; }

# An engine in a VM forwards to the host's loopback. One that runs on the host reaches it only at the bridge's address.
if [ "$(uname)" = Darwin ] || [ "$engine" = "Docker Desktop" ]; then
    address=127.0.0.1
else
    address=$(docker network inspect bridge --format '{{(index .IPAM.Config 0).Gateway}}')
    [ -n "$address" ] || { echo "Docker's bridge has no gateway address. Use 'docker compose up'." >&2; exit 2; }
fi

# Compose runs in the stack's folder to find .env; the exporter stays where the user is, for relative paths.
(
    cd "$root"
    docker compose stop exporter
    docker compose -f docker-compose.yml -f docker-compose.native.yml up --detach
)

grafana=${MUSE_GRAFANA_URL:-http://localhost:3000}
explore='/explore?schemaVersion=1&panes=%7B%22a%22:%7B%22datasource%22:%22tempo%22,%22queries%22:%5B%7B%22refId%22:%22A%22,%22queryType%22:%22traceql%22,%22query%22:%22{trace_id}%22%7D%5D%7D%7D'
echo "Boards: $grafana"
echo "Ctrl-C stops the exporter, which pages as down until you run 'docker compose down' in $root."

export MUSE_EXPORTER_LISTEN="${MUSE_EXPORTER_LISTEN:-$address:19477}"
export MUSE_EXPORTER_OTLP_ENDPOINT="${MUSE_EXPORTER_OTLP_ENDPOINT:-http://127.0.0.1:4318}"
export MUSE_EXPORTER_TRACE_URL="${MUSE_EXPORTER_TRACE_URL:-$grafana$explore}"
exec muse-exporter serve "$@"
