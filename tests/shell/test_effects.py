import pytest

from muse_exporter.settings.model import CommandPatterns
from muse_exporter.shell.effects import HOW_TO_CHECK, effect_of_tool
from tests.support.commands import classify, lines

EFFECTS = {
    "push": """
        git push
        git -C app push --force-with-lease origin main 2>&1 | tail -3
        pytest && git commit -am x && git push
        make test || git push
        ssh build 'cd app && git push'
        ./ci-build-push.sh
        git submodule foreach 'git push'
        trap 'git push' EXIT
        pwsh -c 'git.exe push'
    """,
    "release": """
        gh release create v1.2.0 --notes x
        make release
        ./create-release.sh
        npx semantic-release
        ./scripts/release.sh 1.2.0
    """,
    "publish": """
        npm publish --access public
        python -m twine upload dist/*
        cargo publish
        docker push example.com/app:1
        docker buildx build --push .
        mvn deploy
        ./gradlew publish
    """,
    "deploy": """
        ./deploy.sh staging
        bash scripts/build-and-deploy.sh
        npm run deploy:dev
        kubectl -n prod apply -f app.yaml
        helm upgrade --install app ./chart --version 1.2.0
        terraform -chdir=infra apply -auto-approve
        gcloud run deploy app
        aws --region eu-west-1 lambda update-function-code --function-name f
        aws s3 sync dist s3://site
        aws s3 cp a s3://site/a --acl public-read
        aws s3 cp - s3://site/a
        rsync -a dist/ web:/srv --chmod 644
        cap production deploy
        acme deploy prod
        rsync -avz dist/ web:/srv/site
        vercel --prod
        az webapp create --plan small
        ssh web 'sudo systemctl restart app'
    """,
    "message": """
        gh pr comment 12 --body done
        gh issue create -t x
        echo done | mail -s x team@example.com
        curl -d '{"text": "x"}' https://hooks.slack.com/services/a
        python send_emails.py
    """,
    "pull_request": """
        gh pr create --fill
        gh -R a/b pr merge 12 --squash
    """,
    "migration": """
        npm run db:migrate
        uv run alembic upgrade head
        python manage.py migrate
        bin/rails db:migrate
        go run ./cmd/migrate up
        goose -dir m postgres app up
        npx prisma migrate deploy
        psql -c 'drop table old'
        psql "$DB" -tAc "select 1; UPDATE a SET b = 1"
        psql -f change.sql
        mysql app < change.sql
        echo 'delete from a' | psql
        docker compose exec db psql -U app -c 'with a as (delete from b returning *) select * from a'
        sqlite3 app.db 'insert into a values (1)'
    """,
    "payment": """
        stripe refunds create --charge ch_1
        curl https://api.stripe.com/v1/charges -d amount=100
    """,
    "http_write": """
        curl -sXPOST https://example.com/a
        curl --request=PUT https://example.com/a
        curl --json '{}' https://example.com/a
        Invoke-RestMethod -Method Post -Uri https://example.com/a
        wget --post-data a=1 https://example.com/a
        http https://example.com/a name=x
        gh api repos/a/b/labels -f name=x
        gh api graphql -f query='mutation { a }'
    """,
    "deletion": """
        git push origin --delete old
        git push origin :old
        curl -X DELETE https://example.com/a/1
        kubectl delete pod a
        terraform destroy
        aws s3 mv s3://site/a .
        aws s3 rm s3://site --recursive
        aws ec2 terminate-instances --instance-ids i-1
    """,
}

NO_EFFECTS = """
    git push --dry-run
    git push -n
    git push -fn origin main
    git stash push
    git log --grep push
    echo git push
    git commit -m 'then git push'
    npm publish --dry-run
    kubectl apply --dry-run=client -f a.yaml
    kubectl get deploy
    kubectl rollout status deploy/app
    terraform plan -destroy
    helm upgrade --help
    ansible-playbook --check site.yml
    cat deploy.sh
    shellcheck deploy.sh
    ./deploy.sh --dry-run
    ./deploy.sh status
    DRY_RUN=1 ./deploy.sh
    make -n deploy
    make release-notes
    make build-release
    cargo build --release
    ./gradlew assembleRelease publishToMavenLocal
    npm run db:migrate:status
    npm run migration:generate
    alembic upgrade head --sql
    python manage.py makemigrations
    python manage.py migrate --plan
    psql -c "select * from a where b = '; drop table c' for update"
    psql -h db -c '\\dt'
    sqlite3 :memory: 'create table a (b)'
    curl -fsSL https://example.com/deploy
    curl -G -d q=1 https://example.com/a
    curl -H 'X-Method: POST' -D - https://example.com/a
    http https://example.com/a q==1
    gh api repos/a/b/pulls
    gh api graphql -f query='{ viewer { login } }'
    gh release list
    aws s3 cp s3://site/a .
    aws s3 cp s3://site/a -
    aws s3 cp --acl private s3://site/a .
    aws eks update-kubeconfig --name a
    ssh web './deploy.sh --dry-run'
    php artisan migrate --pretend
    rails generate migration AddRefund
    go run ./cmd/migrate status
    acme deploy list
    ./gradlew bundleRelease
    lsb_release -a
    . /etc/os-release
    source deploy.env
    aws s3 ls
    gcloud run services list
    rsync -an dist/ web:/srv/site
    scp web:/var/log/a .
    rm -rf build
    task test -- -run Deploy
    ssh web 'tail app.log'
    systemctl restart app
    python -c "print('git push')"
"""


@pytest.mark.parametrize(("kind", "line"), [(kind, line) for kind, text in EFFECTS.items() for line in lines(text)])
def test_effect(kind, line):
    command = classify(line)
    assert [(effect.kind, effect.how_to_check) for effect in command.effects] == [(kind, HOW_TO_CHECK[kind])]
    assert command.ends_by_itself
    assert not command.read_only


@pytest.mark.parametrize("line", lines(NO_EFFECTS))
def test_no_effect(line):
    assert classify(line).effects == ()


def test_statements_in_a_heredoc():
    assert classify("psql app <<SQL\n-- tidy\nBEGIN;\nALTER TABLE a DROP b;\nSQL").effects
    assert classify("cat <<SQL | psql app\nDROP TABLE a;\nSQL").effects
    assert not classify("psql app <<SQL\nSELECT 1; -- drop table a\nSQL").effects
    assert not classify("cat <<SQL | psql app\nSELECT 1;\nSQL").effects


def test_each_effect_of_a_line_in_order():
    command = classify("for remote in a b; do git push $remote; done && gh pr create")
    assert [effect.program for effect in command.effects] == ["git push", "git push", "gh pr create"]


def identity(line):
    (effect,) = classify(line).effects
    return effect.identity


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("git push origin main", "cd app && GIT_TRACE=1 timeout 60 git push -u -v origin 'main' 2>&1 | tail -3"),
        ("git push origin main", 'B=main; bash -lc "git push --force origin HEAD:refs/heads/$B"'),
        ("git push", "git push origin HEAD"),
        ("git push origin main", "git push"),
        ("git push origin main", "git push origin main --tags"),
        ("git push origin fix", 'git switch -c fix && git push -u origin "$(git branch --show-current)"'),
        ("npm publish", "pnpm publish --access public"),
        ("npm run deploy", "yarn deploy"),
        ("gh pr merge 3 --merge", "gh pr merge 3 --squash --delete-branch"),
        ("./deploy.sh prod", "cd /srv/app && bash deploy.sh prod --verbose > log"),
        ("npm run deploy", "npm run --silent deploy"),
        ("kubectl apply -f a.yaml -n prod", "kubectl -n=prod apply --timeout 5m -f a.yaml"),
        ("curl -d a=1 https://example.com", "curl -sS -m 9 -X POST https://example.com --data a=1 -H 'A: b'"),
        ("gh pr create --title one", "gh pr create --title two --body x"),
        ("alembic upgrade head", "uv run python -m alembic upgrade head"),
        ("psql app -c 'drop table a'", "psql -q app -c 'drop  table a;'"),
    ],
)
def test_same_effect(first, second):
    assert identity(first) == identity(second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("git push origin main", "git push origin other"),
        ("git push origin main", "git push fork main"),
        ("git push", "git push --tags"),
        ("git push origin main", "git checkout -b fix && git push -u origin HEAD"),
        ("gh pr merge 3", "gh pr merge 4"),
        ("./deploy.sh prod", "./deploy.sh staging"),
        ("ENV=prod ./deploy.sh", "export ENV=staging; ./deploy.sh"),
        ("./deploy-web.sh", "./deploy-api.sh"),
        ("cd web && npm publish", "cd api && npm publish"),
        ("ssh one ./deploy.sh", "ssh two ./deploy.sh"),
        ("kubectl apply -f a.yaml -n prod", "kubectl apply -f a.yaml -n staging"),
        ("curl -d a=1 https://example.com", "curl -d a=2 https://example.com"),
        ("gh release create v1", "gh release create v2"),
        ("psql -h one -c 'drop table a'", "psql -h two -c 'drop table a'"),
    ],
)
def test_another_target(first, second):
    assert identity(first) != identity(second)


@pytest.mark.parametrize(
    ("line", "branch"),
    [
        ("git checkout -b fix origin/main", "fix"),
        ("git switch release/1.2 && pytest", "release/1.2"),
        ("git checkout --track origin/fix", "fix"),
        ("git branch -m fix", "fix"),
        ("git checkout app.py", None),
        ("git checkout main -- src", None),
        ("git checkout .", None),
        ("ssh web git checkout fix", None),
    ],
)
def test_the_branch_that_a_line_leaves_checked_out(line, branch):
    assert classify(line).switches_to == branch


@pytest.mark.parametrize(
    ("tool", "kind"),
    [
        ("mcp__slack__send_message", "message"),
        ("mcp__slack__slack_post_message", "message"),
        ("mcp__github__create_pull_request", "pull_request"),
        ("mcp__github__delete_branch", "deletion"),
        ("mcp__stripe__create_refund", "payment"),
        ("vercel.deployProject", "deploy"),
        ("mcp__notion__create_page", "http_write"),
        ("mcp__github__get_release", None),
        ("mcp__deploy__list_deployments", None),
        ("mcp__filesystem__create_directory", None),
        ("send_message", None),
        ("subagent_send_message", None),
        ("create_goal", None),
        ("muse.create_goal", None),
        ("", None),
    ],
)
def test_tools(tool, kind):
    effect = effect_of_tool(tool, CommandPatterns())
    assert (effect and effect.kind) == kind


def test_patterns_cover_tools():
    patterns = CommandPatterns(harmless=("mcp__notes__*",), effects={"ticket": ("mcp__jira__transition*",)})
    assert effect_of_tool("mcp__notes__create_note", patterns) is None
    assert effect_of_tool("mcp__jira__transition_issue", patterns).kind == "ticket"
