"""Programs and subcommands that stay on this machine. The longest phrase that a command starts with decides."""

from muse_exporter.shell.rules import actions
from muse_exporter.shell.rules.actions import Action, Role

RUNNERS = {
    "pytest": "pytest|py.test",
    "unittest": "unittest|nose2|nosetests, manage.py|django-admin|django test",
    "jest": "jest, react-scripts|craco test",
    "vitest": "vitest, vitest run|related",
    "mocha": "mocha|_mocha|ts-mocha, hardhat test",
    "cargo": "cargo|cross test|t",
    "nextest": "cargo nextest run|r, cargo-nextest nextest run",
    "go": "go|richgo test",
    "ctest": "ctest",
    "tap": "tap|tape|bats|prove",
    "rspec": "rspec|parallel_rspec",
}

PROGRAMS = {
    **{Action(Role.TESTS, runner): text for runner, text in RUNNERS.items()},
    actions.TESTS: """
        tox|nox|ava|jasmine|phpunit|pest|behave|cucumber|cucumber-js|gotestsum|ginkgo|trial|stestr|busted|testthat
        bun|deno|dotnet|swift|mix|dart|flutter|zig|stack|cabal|meson|bazel|bazelisk|lein|forge|ng|rails test
        playwright|hatch|rye|artisan|setup.py|terraform|tofu test, cypress run, karma start, cargo llvm-cov|tarpaulin
    """,
    actions.CHECKS: """
        mypy|pyright|basedpyright|pyre|ty|flake8|pylint|pycodestyle|pydocstyle|bandit|ruff|lint-imports|pre-commit
        ruff check, py_compile|compileall|build|sphinx-build|pip-audit|codespell|semgrep, twine check
        tsc|vue-tsc|eslint|oxlint|stylelint|biome|svelte-check|webpack|rollup|esbuild|tsup|swc|knip|prettier
        markdownlint, shellcheck|hadolint|yamllint|actionlint|rubocop|golangci-lint|staticcheck|phpstan|clang-tidy
        gcc|g++|cc|c++|clang|clang++|rustc|javac|kotlinc|cmake|meson|configure|xcodebuild|msbuild|promtool|tflint
        cargo build|b|check|c|clippy|doc|bench|audit|deny|package, go build|vet, deno check|lint, mix compile
        vite|next|nuxt|astro|ng|parcel|react-scripts|mkdocs|jekyll|uv|poetry|hatch|pdm|flit|maturin|gem build
        dotnet|swift|zig|stack|cabal|bazel|bazelisk|flutter|forge|bun|goreleaser|tauri build, next|ng|helm lint
        docker|podman build, docker buildx|compose|image build, docker-compose build, dotnet publish, npm|pnpm pack
        terraform|tofu|terragrunt plan|validate, pulumi preview, cdk synth|diff, helm template, manage.py check
    """,
    actions.SERVES: """
        uvicorn|gunicorn|hypercorn|daphne|http.server|http-server|live-server|serve|nodemon|puma|webpack-dev-server
        watch|watchexec|entr|ptw|pytest-watch|pytest-watcher|cargo-watch|bacon|air|ts-node-dev|ngrok|storybook
        redis-server|postgres|mysqld|mongod|nginx|vite, vite|next|nuxt|astro|remix|wrangler|vercel|netlify|fastapi dev
        vite|astro|nuxt preview, next|react-scripts|expo start, vitest watch|dev, cargo|dotnet|tsx|webpack watch
        vite|webpack|ng|mkdocs|jekyll|artisan|ollama|muse-exporter serve, hugo|rails server, rails s, mix phx.server
        manage.py|django-admin runserver, flask|streamlit|fastapi run, jupyter lab|notebook, cypress open, tauri dev
        docker compose up|watch, docker-compose up, kubectl port-forward|proxy, muse-exporter demo, celery worker
    """,
    actions.COMMITS: "git commit|merge|cherry-pick|revert|am, hg|jj commit",
    actions.INTEGRATES: "git add|rebase|pull|tag",
    actions.EDITS: """
        patch|rm|mv|cp|touch|ln|truncate|install|unzip|apply_patch|dos2unix
        git apply|restore|checkout|switch|reset|stash|clean|mv|rm
        black|isort|autopep8|yapf|rustfmt|gofmt|goimports|clang-format|shfmt
        ruff|biome|dotnet|mix|dart format, cargo|go|deno|terraform fmt, cargo fix, go generate
        manage.py makemigrations, alembic revision, rails generate|g|destroy|d, goreleaser init
    """,
    actions.LOCAL: """
        muse-exporter ask
        pip|pipx|uv|poetry|pdm|pipenv|conda|mamba|micromamba|venv|virtualenv|apt|apt-get|dpkg|dnf|yum|apk|brew
        pip|uv|poetry|pdm|pipenv|npm|pnpm|yarn|bun|bundle|gem|cargo|go|composer|apt|apt-get|brew|playwright install
        npm|pnpm|yarn|bun i|ci|add|remove|uninstall|update|upgrade|init|link|audit|config|cache|version|dedupe
        uv|poetry|pdm|cargo add|remove|sync|lock|update|init|new|clean|fetch, uv pip|venv, go mod|get|clean
        kill|pkill|killall|tar|zip|gzip|gunzip|chown|mktemp|rustup|nvm|pyenv|corepack|duckdb|coverage
        mkdir|rmdir|chmod|service|notify-send, systemctl start|stop|restart|reload|enable|disable
        git fetch|clone|init|config|worktree|submodule|branch|remote|gc|bisect, gh pr checkout, gh repo clone
        git stash drop|clear
        gh run|release download, gh auth login|setup-git, aws eks update-kubeconfig, gcloud components
        docker|podman pull|tag|start|stop|rm|rmi|kill|restart|cp|login|run|exec, terraform|tofu init
        docker compose down|stop|start|restart|pull|rm|run|exec, docker-compose down|stop|start|restart|pull|rm
    """,
    actions.READS: """
        cat|head|tail|less|more|bat|nl|tac|ls|tree|find|fd|grep|egrep|fgrep|rg|ag|ack|wc|stat|file|du|df|diff|cmp
        sed|awk|gawk|jq|yq|sort|uniq|cut|tr|column|comm|paste|xxd|od|hexdump|strings|zcat|zgrep|base64|json.tool
        md5sum|sha1sum|sha256sum|shasum|ps|pgrep|lsof|ss|netstat|free|uptime|man|dig|nslookup|journalctl
        lsb_release, systemctl status|is-active, goreleaser check, aws logs start-query, kubectl apply view-last-applied
        git status|log|show|diff|blame|grep|ls-files|ls-tree|ls-remote|rev-parse|rev-list|describe|shortlog|reflog
        git cat-file|merge-base|show-ref|for-each-ref|check-ignore|diff-tree, git stash list|show, git worktree list
        gh pr|issue|release|run|repo|workflow|gist view|list|status|diff|checks|watch, gh search|status, gh auth status
        gh label|secret|variable|cache list
        glab mr|issue|release view|list, pip list|show|freeze|check, npm|pnpm|yarn ls|list|view|info|outdated|why
        cargo tree|metadata, cargo nextest list, go list|env|doc|version, vitest list, coverage report
        docker|podman ps|images|logs|inspect|info|version, docker compose ps|logs|config, docker-compose ps|logs|config
        kubectl|oc get|describe|logs|top|diff|explain|version, kubectl rollout status|history
        helm list|ls|status|get|history|show|diff, terraform|tofu show|output|version, terraform|tofu state list|show
        alembic current|history|heads|show|check, manage.py showmigrations|sqlmigrate, prisma migrate status|diff
        flyway info|validate, liquibase status, sqlx migrate info, diesel migration list|pending, goose|dbmate status
        vercel ls|list|logs|inspect|whoami, fly|flyctl status|logs, muse-exporter status|trace|doctor|recover
    """,
    actions.UNKNOWN: "go|cargo run, git bisect run",
    actions.HARMLESS: """
        cd|pushd|popd|pwd|echo|printf|true|false|:|test|[|sleep|wait|exit|return|set|unset|shift|read|trap|break
        continue|export|alias|umask|ulimit|shopt|which|type|whereis|date|whoami|id|hostname|uname|nproc|printenv|env
        basename|dirname|realpath|readlink|seq|yes|clear|tee|expr|jobs|disown|activate|deactivate, muse-exporter beat
        .env|.envrc|.profile|.bashrc|.zshrc|nvm.sh
    """,
}

OPTIONS_WITH_VALUE = {
    "git": "-C -c --git-dir --work-tree -o --push-option --repo -m --message",
    "gh|glab": "-R --repo --json -q --jq -t --template --title -b --body -F --body-file -n --notes --notes-file "
    "-X --method -H --header -f --field --raw-field --input -B --base --head -l --label",
    "cargo|cross": "--color --config -Z -C --manifest-path --bin",
    "go": "-C",
    "npm|pnpm|yarn|bun": "--prefix -C --dir --cwd --filter -F --workspace --registry --loglevel --reporter",
    "npm": "-w",
    "uv|poetry|pdm": "--directory --project -C -P",
    "make|gmake|ninja": "-C -f -I -o -W --directory --file",
    "just|task|rake": "-f --justfile -d --dir --working-directory -t --taskfile",
    "fab": "-H --hosts",
    "mvn": "-f --file -pl --projects -P -s --settings -T -rf",
    "gradle": "-p --project-dir -x --exclude-task --tests --console",
    "turbo|nx|lerna": "--filter -F --scope -p --projects",
    "docker|podman|docker-compose": "-H --host --context -f --file -p --project-name --profile --env-file "
    "--project-directory",
    "kubectl|oc|helm": "-n --namespace --context --kube-context --kubeconfig -f --filename -l -o",
    "aws|gcloud|az": "--profile --region --endpoint-url --output --project --query --subscription --exclude --include",
    "alembic": "-c --config -n --name -x",
    "flask|celery": "--app -A",
    "migrate": "-path -database -source",
    "goose": "-dir",
    "redis-cli": "-h -p -a -n -u --user --pass",
    "rsync|scp": "-e -i -P -o -F --exclude --include --rsh",
    "ssh": "-o -i -l -J -L -R",
    "stripe": "--api-key",
    "sed|perl": "-e -M -I",
}
"""Where an option's value could be mistaken for a subcommand or a target."""

SERVER_IMAGES = """
    postgres postgis pgvector timescaledb mysql mariadb mongo redis redis-stack valkey memcached clickhouse-server
    cassandra neo4j influxdb elasticsearch opensearch qdrant rabbitmq kafka nats zookeeper nginx httpd caddy traefik
    haproxy localstack azurite dynamodb-local mailhog mailpit prometheus grafana jaeger registry ollama
"""

ALIASES = {"gradlew": "gradle", "mvnw": "mvn", "nodejs": "node", "pip3": "pip", "pytest-3": "pytest", "gsed": "sed"}

TASK_RUNNERS = """
    make|gmake|ninja|just|task|rake|rails|mage|invoke|inv|fab|poe|mvn|gradle|sbt|ant|gulp|grunt|turbo|nx|lerna
    run-s|run-p|npm-run-all
"""
"""Every operand is a target."""

SCRIPT_RUNNERS = """
    npm|pnpm|yarn|bun|composer|mix|artisan, npm|pnpm|yarn|bun|composer run|run-script, deno task, mise run
"""
"""The first operand is a script, and the rest is that script's."""

SWITCHES = (
    # The programs, the options, and what a command means with one of them.
    ("pytest|py.test", "--collect-only --co --fixtures --markers --setup-plan --setup-only -V", actions.READS),
    ("pytest|py.test", "-f --looponfail", actions.SERVES),
    ("jest", "--listTests --showConfig --clearCache --init", actions.READS),
    ("cargo|cross test|t, cargo nextest run", "--no-run", actions.CHECKS),
    ("cargo test|t, playwright test, tox|nox|just|task", "--list -l --listenvs --list-sessions", actions.READS),
    ("tox", "--notest", actions.LOCAL),
    ("go test", "-c", actions.CHECKS),
    ("go test", "-list", actions.READS),
    ("ctest", "-N --show-only --print-labels", actions.READS),
    ("dotnet test", "--list-tests -t", actions.READS),
    ("make|gmake|ninja|just|rake", "-n --just-print --recon", actions.READS),
    ("git push|clean, rsync, cargo publish, gsutil rsync, rclone copy|sync|move|delete|purge", "-n", actions.READS),
    ("semantic-release|release-it", "-d", actions.DRY_RUN),
    ("rake|rails|just|task", "-T --tasks --show --summary", actions.READS),
    ("pg_restore", "-l --list", actions.READS),
    ("git rm", "--cached", actions.INTEGRATES),
    ("git apply", "--check --stat", actions.READS),
    ("git merge|cherry-pick|revert|am", "--abort --no-commit --squash", actions.INTEGRATES),
    ("git branch|tag|remote|config", "-l --list -a -r -v -vv --show-current --contains --get", actions.READS),
    ("gh pr|issue create", "--web -w", actions.READS),
    ("ansible-playbook", "--check -C --syntax-check --list-tasks --list-hosts", actions.CHECKS),
    ("alembic upgrade|downgrade, manage.py|django-admin migrate", "--sql --plan --check --list", actions.READS),
    ("prisma migrate dev", "--create-only", actions.EDITS),
    ("goreleaser, goreleaser release", "--snapshot --skip-publish", actions.CHECKS),
    ("docker build, docker buildx|compose build", "--push", actions.effect("publish")),
    ("docker compose up, docker-compose up", "-d --detach --wait", actions.LOCAL),
    ("docker compose up, docker-compose up", "--abort-on-container-exit --exit-code-from", actions.CHECKS),
    ("tail|journalctl, docker|podman|kubectl logs, docker compose logs", "-f -F --follow", actions.SERVES),
    ("tsc|mocha|vitest|rollup|webpack, kubectl get", "-w", actions.SERVES),
    ("gradle", "-t --continuous", actions.SERVES),
    ("php", "-S", actions.SERVES),
    ("ssh", "-N", actions.SERVES),
    ("sed|yq|perl", "-i --in-place", actions.EDITS),
    ("find", "-delete", actions.EDITS),
    ("find", "-exec -execdir -ok", actions.UNKNOWN),
    ("git checkout|switch", "-b -B -c --create", actions.LOCAL),
    ("awk|gawk", "-i", actions.EDITS),
    ("git rebase", "-x --exec", actions.UNKNOWN),
    ("sort", "-o --output", actions.EDITS),
    ("ruff|eslint|biome|rubocop|stylelint|prettier, ruff check, cargo clippy", "--fix --write -a -A", actions.EDITS),
    ("black|isort|rustfmt, ruff format, cargo|deno fmt", "--check --check-only --diff", actions.CHECKS),
    ("gofmt|goimports", "-l -d", actions.CHECKS),
    ("gofmt|goimports", "-w", actions.EDITS),
    ("node|tsx", "--test", Action(Role.TESTS, "node")),
    ("node", "--check -c", actions.CHECKS),
    ("bash|sh|zsh", "-n", actions.CHECKS),
)
"""The last row that applies decides."""
