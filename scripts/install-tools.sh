#!/bin/sh
# Puts the programs that the tests run in .tools/bin. Needs no root, starts no service, and is quick once they are there.
set -eu

tools=$(cd "$(dirname "$0")/.." && pwd)/.tools
unpacked=$tools/debian/usr
mkdir -p "$tools/bin"
scratch=$(mktemp -d "$tools/download.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

# adopt NAME CANDIDATE...: links the first candidate that exists, as a path or on PATH, unless NAME is there already.
adopt() {
    link=$tools/bin/$1
    shift
    [ -x "$link" ] && return
    for candidate; do
        if found=$(command -v "$candidate") && [ -x "$found" ]; then
            ln -sf "$found" "$link"
            return
        fi
    done
    return 1
}

private_apt() {
    apt-get -qq -o Dir::State::Lists="$scratch/lists" -o Dir::Cache="$scratch/cache" "$@"
}

# Falls back on package lists of its own, since the system's may be empty or stale and only root can update them.
unpack_debian_package() {
    command -v apt-get >/dev/null && command -v dpkg >/dev/null || return 1
    echo "Downloading $1"
    (
        cd "$scratch"
        apt-get -qq download "$1" 2>/dev/null && exit
        mkdir -p lists/partial cache
        private_apt update && private_apt download "$1"
    ) && dpkg -x "$scratch/$1"_*.deb "$tools/debian"
}

# from_debian PACKAGE NAME
from_debian() {
    adopt "$2" "$2" "$unpacked/bin/$2" || { unpack_debian_package "$1" && adopt "$2" "$unpacked/bin/$2"; }
}

# from_conda_forge PACKAGE FOLDER
from_conda_forge() {
    command -v micromamba >/dev/null || return 1
    echo "Downloading $1"
    micromamba create --quiet --yes --prefix "$2" --channel conda-forge "$1" >/dev/null
}

# Debian's build reads its default templates from a fixed path under /usr/share. Our copy is relocated: it gets a path
# of the same length, which leads through a descriptor to the unpacked folder.
install_alertmanager() {
    adopt alertmanager alertmanager prometheus-alertmanager && return
    unpack_debian_package prometheus-alertmanager || return 1
    LC_ALL=C sed 's|/usr/share/prometheus/alertmanager|/proc/self/fd/9/././././././././//|g' \
        "$unpacked/bin/prometheus-alertmanager" >"$unpacked/bin/relocated-alertmanager" || return 1
    cat >"$tools/bin/alertmanager" <<'WRAPPER'
#!/bin/sh
unpacked=$(dirname "$0")/../debian/usr
exec "$unpacked/bin/relocated-alertmanager" "$@" 9<"$unpacked/share/prometheus/alertmanager"
WRAPPER
    chmod +x "$unpacked/bin/relocated-alertmanager" "$tools/bin/alertmanager"
}

install_compose() {
    adopt docker-compose docker-compose "$tools/conda/bin/docker-compose" \
        "$HOME/.docker/cli-plugins/docker-compose" /usr/libexec/docker/cli-plugins/docker-compose \
        /usr/local/lib/docker/cli-plugins/docker-compose /usr/lib/docker/cli-plugins/docker-compose && return
    from_conda_forge docker-compose "$tools/conda" &&
        adopt docker-compose "$tools/conda/bin/docker-compose" "$tools/conda/lib/docker/cli-plugins/docker-compose"
}

# install_from_conda_forge NAME: for a package that is named after its program.
install_from_conda_forge() {
    adopt "$1" "$1" "$tools/$1/bin/$1" && return
    from_conda_forge "$1" "$tools/$1" && adopt "$1" "$tools/$1/bin/$1"
}

missing=
from_debian prometheus prometheus || missing="$missing prometheus"
from_debian prometheus promtool || from_debian promtool promtool || missing="$missing promtool"
install_alertmanager || missing="$missing alertmanager"
from_debian prometheus-alertmanager amtool || missing="$missing amtool"
install_compose || missing="$missing docker-compose"
install_from_conda_forge ntfy || missing="$missing ntfy"
install_from_conda_forge actionlint || missing="$missing actionlint"

if [ -n "$missing" ]; then
    cat >&2 <<MESSAGE
Could not install:$missing
Put them on PATH or in .tools/bin; until then the tests that need them are skipped.
See https://prometheus.io/download/, https://docs.docker.com/compose/install/, https://docs.ntfy.sh/install/
and https://github.com/rhysd/actionlint.
MESSAGE
    [ -z "${CI:-}" ]
fi
