"""Programs and subcommands whose effect lies outside the working tree, by kind."""

EFFECTS = {
    "push": "git|hg push, git subtree|lfs push, jj git push, svn commit|ci, gh repo sync, git review, gt submit",
    "release": """
        gh|glab release create|upload|edit, goreleaser|semantic-release|release-it, goreleaser|cargo release
        np, fastlane release|beta|deploy, eas submit
    """,
    "publish": """
        npm|pnpm|yarn|bun|cargo|poetry|uv|hatch|pdm|flit|maturin|lerna|changeset|vsce|deno|jsr publish
        yarn npm publish, npm deprecate, npm dist-tag add|rm, twine upload, gem|docker|podman|helm|nuget|oras push
        docker image|compose|manifest push, docker-compose push, dotnet nuget push, mix hex.publish, skopeo copy
        gh repo|gist create, gh repo fork, mkdocs gh-deploy, gh-pages, pod trunk push, dart|flutter pub publish
        crane push|copy
    """,
    "deploy": """
        kubectl|oc apply|create|replace|patch|scale|set|label|annotate|drain|cordon|uncordon|expose|run|edit|taint
        kubectl|oc rollout restart|undo|pause|resume, helm install|upgrade|rollback, helmfile apply|sync
        terraform|tofu|terragrunt apply|import, terraform|tofu state rm|mv|push, pulumi up|update, railway up
        fly|flyctl|vercel|netlify|firebase|wrangler|serverless|sls|cdk|sam|kamal|eb|skaffold|cap deploy
        vercel promote|rollback, wrangler publish, wrangler pages deploy, supabase functions deploy
        ansible-playbook, docker stack deploy, docker service update|create, argocd app sync, nomad job run
        gh workflow run, gh run rerun, heroku container:release|rollback|config:set, fly|flyctl secrets set
        fly|flyctl scale, heroku ps:scale|ps:restart|restart, flux reconcile, eksctl create|upgrade|scale
        terraform|tofu taint|untaint, terragrunt run-all apply, wrangler secret put, aws s3 mb
    """,
    "message": """
        mail|mailx|sendmail|mutt|msmtp|swaks|apprise, git send-email, ntfy publish|pub|send
        gh issue create|comment|close|reopen|edit, gh pr comment|review, glab issue create|note|close, glab mr note
        aws sns publish, aws ses|sesv2 send-email|send-raw-email, aws sqs send-message, gcloud pubsub topics publish
        twilio api:core:messages:create, slackcat, slack chat send, jira issue create|comment
    """,
    "pull_request": """
        gh pr create|new|merge|close|reopen|edit|ready|update-branch, hub pull-request
        glab mr create|merge|close|update|approve
    """,
    "migration": """
        alembic upgrade|downgrade|stamp, manage.py|django-admin migrate|flush|loaddata, flask db upgrade|downgrade
        prisma migrate deploy|dev|reset|resolve, prisma|supabase db push|execute|seed|reset, drizzle-kit push|migrate
        flyway migrate|clean|undo|repair, liquibase update|rollback, goose|dbmate|migrate up|down, dbmate migrate
        sqlx migrate run|revert, diesel migration run|revert|redo, dotnet ef database update, atlas migrate|schema apply
        knex migrate:latest|migrate:up|migrate:down|migrate:rollback, typeorm migration:run|migration:revert
        sequelize|sequelize-cli db:migrate|db:migrate:undo, pg_restore|mongorestore|mongoimport|createdb, dbt run
        dbt build|seed, yoyo apply|rollback, aerich upgrade|downgrade, supabase migration up, heroku pg:reset
        wrangler d1 migrations apply, console doctrine:migrations:migrate
    """,
    "payment": """
        stripe charges|payment_intents|refunds|payouts|transfers|subscriptions|invoices create|confirm|capture|pay
        stripe post, stripe payment_intents|subscriptions cancel
    """,
    "http_write": """
        gh secret|variable set, gh label create|edit, gh repo edit|rename|archive, gh run cancel, gh gist edit
        gh workflow enable|disable, gh issue transfer|lock, stripe customers|products|prices create|update
        vault write, vault kv put|patch
    """,
    "deletion": """
        kubectl|oc delete, helm uninstall|delete, terraform|tofu|terragrunt|pulumi|cdk destroy, serverless|sls remove
        gh repo|release|issue|secret|gist delete, npm unpublish, cargo|gem yank, aws s3 rm|rb, gsutil rm|rb, dropdb
        rclone delete|purge, fly|flyctl apps destroy, heroku apps:destroy, vercel remove|rm, eksctl delete, bq rm
        gh cache|label|variable|run delete, gh release delete-asset, stripe delete, stripe customers delete
        terragrunt run-all destroy, vault delete, vault kv delete
    """,
}

CLOUD_VERBS = {
    "deletion": "delete terminate destroy remove rm deregister purge",
    "deploy": "deploy create update put run start stop restart reboot modify set add apply attach detach enable "
    "disable register submit import resize scale up upload change restore",
    "message": "send publish",
    "http_write": "invoke call execute",
}
"""`aws`, `gcloud` and `az` have too many subcommands to list, so their verb decides."""

CLOUD_READS = "describe list ls get show head query scan wait read logs tail filter help version"

ENDPOINTS = {
    "payment": r"stripe\.com|paypal\.com|adyen\.com|/(?:charges?|payments?|refunds?|payouts?)\b",
    "message": r"slack\.com|discord(?:app)?\.com|api\.telegram\.org|twilio\.com|sendgrid\.com|mailgun\.net|ntfy\.sh",
}
"""An HTTP write to one of these is of that kind."""

COSMETIC_OPTIONS = """
    -v -vv -vvv -q -y --verbose --quiet --silent --yes --debug --progress --no-progress --color --no-color --force
    --no-verify --non-interactive --no-input --noinput -auto-approve --auto-approve -no-color --wait --atomic
    --skip-existing --no-cache --no-print-directory --provenance --no-git-checks --allow-dirty
"""
COSMETIC_OPTIONS_WITH_VALUE = """
    --timeout --request-timeout --retries --retry --log-level --loglevel --otp --token --password -input -lock-timeout
    --access
"""
"""Two attempts that differ only in these are the same effect."""

TARGET_VARIABLES = r"[^=]*(?:ENV|STAGE|TARGET|URL|HOST|PROFILE|REGION|CONTEXT|KUBECONFIG|NAMESPACE|DATABASE|VERSION)="
"""Variables that choose what an effect acts on."""
