import base64
import random

import pytest

from muse_exporter.privacy import redact

# Put together here, so that secret scanners find nothing in this file.
BODY = "Zq7x" * 10
TOKENS = [
    *(f"{prefix}{BODY}" for prefix in ("ghp_", "gho_", "github_pat_11A_", "glpat-", "glsa_", "xoxb-12-", "xapp-1-")),
    *(f"{prefix}{BODY}" for prefix in ("sk-", "sk-ant-api03-", "sk-proj-", "sk_live_", "whsec_", "AIza", "ya29.")),
    *(f"{prefix}{BODY}" for prefix in ("npm_", "hf_", "pypi-AgE", "dckr_pat_", "hvs.", "SG.", "LLM|123456789|")),
    *(f"{prefix}{'a' * 36}" for prefix in ("ghp_", "sk-", "npm_", "dop_v1_")),
    "AKIA" + "EXAMPLE7" * 2,
    f"123456789:AA{BODY}",
    f"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{BODY}",
    f"$2b$12${BODY}",
]

# Each § stands for a secret, and is all that may go.
PLACES = r"""
TOKEN=§ ./upload.sh --target figures
export AWS_SECRET_ACCESS_KEY=§; make
PGPASSWORD='§' psql -h db
DB_PASS="§" MYSQL_PWD=§ STRIPE_KEY=§ GITHUB_TOKEN_RO=§ run
docker run -e POSTGRES_PASSWORD=§ -p 5432:5432 -u 1000:1000 postgres
$env:ApiKey = "§"
os.environ["API_KEY"] = "§"
password: str = "§"
connect(user="app", passwd="§")
apiKey := "§"
'secret' => '§',
java -Dspring.datasource.password=§ -jar app.jar
helm install app --set db.auth.password=§
//registry.example.test/:_authToken=§
Server=db;User Id=sa;Pwd=§;Database=app
grant_type=password&client_secret=§&scope=all
deploy --password § --force
deploy --api-key=§ --token "§"
keytool -storepass § -list
["deploy", "--password", "§"]
ENV NPM_TOKEN §
aws configure set aws_secret_access_key §
npm config set //registry.example.test/:_authToken §
mysql -u root -p§ app
mysqldump -e "select 1; select 2" -p'§' app
sshpass -p § ssh build-2
docker login -u dev -p § registry.example.test
redis-cli -h cache -a § ping
sqlcmd -U sa -P §
openssl rsa -passin pass:§
echo § | docker login --password-stdin
echo "§" | sudo -S true
gh secret set DEPLOY --body §
docker login -u dev --password-stdin registry.example.test <<< "§"
sudo -k -S apt-get update <<<§
printf '%s\n' '§' | sudo -u root -S true
echo -e "§" | base64 | helm registry login --password-stdin
redis-server --requirepass § --port 6380
redis-cli config set requirepass §
user.set_password('§'); user.save()
keyring.set_password("app", "dev", "§")
vault kv put -mount=secret app db=§ "other=§" ttl=1h cert=@cert.pem
echo -n § | vault kv put secret/app db=-
echo § | npx wrangler secret put DB
printf %s § | gcloud secrets versions add db --data-file=-
gh secret set DEPLOY <<< '§'
aws --profile prod ssm put-parameter --name /db --value '§'
aws secretsmanager put-secret-value --secret-id db --secret-string §
kubectl create secret generic app --from-literal='db=§'
az keyvault secret set --vault-name prod --name db --value §
op item create --category login db=§
security add-generic-password -a dev -s db -w §
fly secrets set DB=§ --app api
dotnet user-secrets set Db §
echo '§' | sudo chpasswd
echo § | htpasswd -i users dev
echo § | pass insert -e db
pulumi config set db § --secret
htpasswd -bc users dev §
vault login §
twine upload -u __token__ -p § dist/*
smbclient -U dev%§ //files/share
sqlplus scott/§@db
kubectl create secret generic app --from-literal=db=§
deploy --pass § --oauth2-bearer §
CHAT_WEBHOOK_URL=§
next=password%3D§
**Password:** § and `api_key`: `§`
unlock it with the passphrase "§"
curl -u dev:§ localhost
curl -su 'dev:§' localhost
curl --user dev:§ localhost
curl -H "Authorization: Bearer §" localhost
curl -H 'authorization: Basic §' -d x
curl -H "X-Api-Key: §" -H "PRIVATE-TOKEN: §" localhost
curl -H "Cookie: §" localhost
{"Authorization": "token §", "accept": "json"}
{"user": "dev", "password": "§", "port": 5432}
{\"client_secret\":\"§\",\"a\":1}
  password: §
+  api_key: "§"
{"name": "DB_PASSWORD", "value": "§"}
<password>§</password>
machine example.test login dev password §
The password is § for now
the password for staging is §
Log in with the API key § please
CREATE USER dev IDENTIFIED BY '§';
git push https://§@example.test/app.git
postgres://§@db:5432/app
app:§@tcp(db:3306)/app
https://example.test/file?§ and then
myapp://callback#§
https://hooks.slack.com/services/§
https://discord.com/api/webhooks/§
""".strip().splitlines()

ORDINARY = r"""
git checkout 4d2e9f1c8b7a6d5e4f3a2b1c0d9e8f7a6b5c4d3e
0199a3f2-7c4e-7b21-9d3a-5e6f7a8b9c0d 0199A3F2-7C4E-7B21-9D3A-5E6F7A8B9C0D 0199a3f27c4e7b219d3a5e6f7a8b9c0d
call_9fKq2LmZx8Rt4VbN7cWy1HsD toolu_01A9fKq2LmZx8Rt4VbN7cWy1 chatcmpl-9fKq2LmZx8Rt4VbN7cWy1HsD
muse-spark-1.3 meta-llama/Llama-4-Maverick-17B-128E-Instruct-FP8 Qwen/Qwen3-Coder-480B-A35B-Instruct
feat/PROJ-1234-rotate-api-token-before-expiry fix/task-scheduler-risk-assessment-2026
/Users/Dev/Library/Caches/MyApp/v2/0199a3f2-7c4e-7b21-9d3a-5e6f7a8b9c0d/session.jsonl
src/main/java/com/acme/OAuth2AuthorizationServerConfiguration.java getUserByIdAndTypeOrNameV2
pytest tests/auth/test_token.py::test_password_reset -k "token and not secret" -p no:cacheprovider
src/auth/token.py:12: error: secrets.py:40:1: E501
--- PASS: TestLogin2 (0.00s)
mkdir -p build && ssh -p 2222 build-2 && mysql -u root -p app
docker run -u 1000:1000 -p 8080:80 app:1.2@sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08
git push -u origin main:main && git clone git@github.com:acme/app.git ssh://git@example.test/app
npm install @types/node@20.1.0 react@latest logo@2x.png
git commit -m "auth: reject an expired token" -m "fix(token): the password is required"
llm --max-tokens 4096 max_tokens=100 token_count=12 --token-file /run/token --password-stdin
TOKEN=$GITHUB_TOKEN PASSWORD="${DB_PASSWORD}" KEY_FILE=id.pem PWD=/home/dev use_token=true
curl -H "Authorization: Bearer $TOKEN" http://localhost:8080/health
sort --key 2 && sorted(rows, key=len) if token == other
Missing secret: NPM_TOKEN. The password is wrong. Which key is it? Bearer authentication failed.
echo "$TOKEN" | docker login --password-stdin && echo ok | sudo tee /etc/passwd.d/a && wc -w <<< "two words"
vault kv get -field=db secret/app && gh secret list && kubectl get secret app -o name -l app=api
echo checking | grep secret; user.set_password(password); gh secret set DEPLOY < key.pem
mcp__github__create_pull_request_review_comment
Überprüfung läuft: 日本語のテスト 84 / 127 ✓
""".strip().splitlines()


@pytest.mark.parametrize("token", TOKENS)
def test_a_token_is_known_by_its_shape(token):
    assert redact(f'got {token}, then "a\\n{token}"').replace("\\n", "\\") == 'got [redacted], then "a\\[redacted]"'


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("secret", ["hunter2", "S3cr3t!x+y"])
def test_a_secret_is_known_by_its_place(place, secret):
    expected = place.replace("§", "[redacted]")
    assert redact(place.replace("§", secret)) == expected
    assert redact(expected) == expected


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('PASSWORD="correct horse \\" battery" run', 'PASSWORD="[redacted]" run'),
        ("PASSWORD='never closed\nnext line", "PASSWORD='[redacted]\nnext line"),
        ("PASSWORD=a\\ b&c run", "PASSWORD=[redacted] run"),
        ("PASSWORD=[redacted]tail", "PASSWORD=[redacted]"),
        ("password: correct horse battery", "password: [redacted]"),
        ("PASSWORD=$(echo abc) TOKEN=$(cat token) x", "PASSWORD=[redacted] TOKEN=$(cat token) x"),
        ('{"token": {"value": "abc"}, "password": ["a", "b"]}', '{"token": [redacted], "password": [redacted]}'),
        ('{"auth": "dXNlcjpwYXNz"}', '{"auth": "[redacted]"}'),
        ("https://x-access-token:abc@example.com/a", "https://[redacted]@example.com/a"),
        ("sudo chpasswd <<EOF\ndev:abc\nEOF\nls", "sudo chpasswd <<EOF\n[redacted]\nEOF\nls"),
        ("my password is swordfish", "my password is [redacted]"),
        ("Set-Cookie: a=1; sid=2", "Set-Cookie: [redacted]"),
        ("https://dev:hunter2@example.com/app.git", "https://[redacted]@example.com/app.git"),
        ("amqp://dev:p@ss/word@mq.example.com/", "amqp://[redacted]@mq.example.com/"),
        ("amqp://dev:pass#w?rd@mq.example.com/", "amqp://[redacted]"),
        ("redis://:hunter2@cache:6379", "redis://[redacted]@cache:6379"),
        ("GET /callback?code=abc&state=1 HTTP/1.1", "GET /callback?[redacted] HTTP/1.1"),
        ("Zoë <zoë.o+ci@mail.example.co.uk>, mailto:a@b.io.", "Zoë <[redacted]>, mailto:[redacted]."),
        ("- name: API_TOKEN\n  value: abc", "- name: API_TOKEN\n  value: [redacted]"),
        ("secret: |\n  one\n  two\nnext: 1", "secret: [redacted]\n  [redacted]\n  [redacted]\nnext: 1"),
    ],
)
def test_where_a_secret_ends(text, expected):
    assert redact(text) == expected


@pytest.mark.parametrize("kind", ["RSA PRIVATE KEY", "OPENSSH PRIVATE KEY", "PRIVATE KEY", "PGP PRIVATE KEY BLOCK"])
def test_a_private_key_in_a_patch_keeps_its_lines_and_marks(kind):
    patch = "+-----BEGIN {0}-----\r\n+{1}\r\n+{2}\r\n+-----END {0}-----\r\n context\r\n"
    assert redact(patch.format(kind, "abcd" * 16, "ef==")) == patch.format(kind, "[redacted]", "[redacted]")
    assert redact(f"-----BEGIN {kind}-----\\nabcd\\nef") == f"-----BEGIN {kind}-----[redacted]"


@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode])
@pytest.mark.parametrize(("size", "share"), [(24, 0.95), (32, 0.98), (64, 0.995)])
def test_nearly_all_random_keys_go_without_any_hint(encode, size, share):
    chance = random.Random(size)
    keys = [encode(chance.randbytes(size)).decode() for _ in range(1000)]
    assert sum(redact(key) == "[redacted]" for key in keys) >= share * len(keys)


def test_an_aws_key_after_its_id_goes_however_much_it_looks_like_a_path():
    assert redact(f"login AKIA{'EXAMPLE7' * 2} {'some/words' * 4} now") == "login [redacted] [redacted] now"


def test_a_long_run_of_capitals_is_searched_once():
    zeros_in_base64 = "UEsDBBQ" + "A" * 200_000
    assert redact(zeros_in_base64) == zeros_in_base64
