#!/bin/sh
# Puts Gitea and GitHub's OpenAPI description in .tools, for testing the GitHub output. Needs micromamba and npm.
set -eu

tools=$(cd "$(dirname "$0")/.." && pwd)/.tools
description=$tools/github/api.github.com-24.0.0.json
mkdir -p "$tools/bin" "$tools/github"

if [ ! -x "$tools/bin/gitea" ] && ! command -v gitea >/dev/null; then
    command -v micromamba >/dev/null || {
        echo "Put gitea or micromamba on PATH: see https://docs.gitea.com/installation/install-from-binary" >&2
        exit 1
    }
    echo "Downloading Gitea"
    micromamba create --quiet --yes --prefix "$tools/gitea" --channel conda-forge 'gitea=1.25' >/dev/null
    ln -sf "$tools/gitea/bin/gitea" "$tools/bin/gitea"
fi

if [ ! -f "$description" ]; then
    echo "Downloading GitHub's OpenAPI description"
    cd "$tools/github"
    archive=$(npm pack --loglevel=error @octokit/openapi@24.0.0)
    tar -xzOf "$archive" package/generated/api.github.com.json >partial
    mv partial "$description"
    rm "$archive"
fi
