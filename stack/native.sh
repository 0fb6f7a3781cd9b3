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
trace_panel='/d/muse-run?viewPanel=100&var-session={session_id}&var-trace={trace_id}'
echo "Boards: $grafana"
echo "Ctrl-C stops the exporter, which alerts as down until you run 'docker compose down' in $root."

export MUSE_EXPORTER_LISTEN="${MUSE_EXPORTER_LISTEN:-$address:19477}"
export MUSE_EXPORTER_OTLP_ENDPOINT="${MUSE_EXPORTER_OTLP_ENDPOINT:-http://127.0.0.1:4318}"
export MUSE_EXPORTER_TRACE_URL="${MUSE_EXPORTER_TRACE_URL:-$grafana$trace_panel}"
exec muse-exporter serve "$@"
