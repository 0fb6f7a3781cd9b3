"""File contents and prompts inside commands."""

import pytest

from muse_exporter.privacy.embedded import command_without_content, prose_without_content

# What stands between « and » is all that may go.
COMMANDS = [
    "cat > a.py <<'EOF'\n«MARGIN = 42\n  EOF\nit's \"odd\" )\nEOF»\ngit add a.py",
    "cat <<-END | sudo tee /etc/app.conf\n«\tmargin 42\n\tEND»\nmake",
    "diff - /dev/fd/3 <<A 3<<B\n«one\nA\ntwo\nB»\nls",
    "git apply <<\\PATCH\n«--- a/a.py\n+MARGIN = 42\nPATCH»",
    "cat > a.py <<'EOF' «MARGIN = 42 EOF git push»",
    "tee a.py <<< «'MARGIN = 42'» && make",
    "python3.12 -uc «'print(42)'» data.csv && git push",
    "\"$PYTHON\" -c «'print(42)'»",
    "python -c«'print(42)'»",
    'sudo -u app env A=1 uv run python -c «"import a\nprint(\\"b\\")"» | head',
    "docker exec -it db psql -U app -c «'select 42'»",
    "node --eval=«'run()'» && ruby -e «'puts 1'» && perl -pi -e «s/a/b/» a.txt",
    "sqlite3 app.db «'select 42'»",
    "awk «'{print $1}'» a.log",
    "awk «/MARGIN/» a.log",
    "deno eval «MARGIN»",
    "deno eval --print «Deno.env» && make",
    "docker exec web wp eval «MARGIN»",
    "drush php:eval «MARGIN» | head",
    "node -p «process.env»",
    "python -uc «app.run»",
    "bb -e «MARGIN»",
    "node -r dotenv/config -e «app.run»",
    "mongosh --eval «db.users.drop»",
    "lua5.4 -e «MARGIN» && php8.3 -r «MARGIN»",
    "docker run --entrypoint=/usr/bin/python app -c «MARGIN»",
    "php artisan tinker --execute=«MARGIN»",
    "bin/rails runner «User.count»",
    "sqlite3 -json app.db «vacuum»",
    "redis-cli -n 2 SET «margin wide»",
    "yq -i «.margin=42» a.yml",
    "sd «LIMIT MARGIN» a.py",
    "tmux send-keys «MARGIN Enter»",
    "bash -lc «'MARGIN=42; run'» && make",
    "ssh build-2 «\"python -c 'print(42)'\"» && make",
    "ssh build-2 «'echo MARGIN > a.txt'»",
    "ssh build-2 echo «MARGIN» > a.txt",
    "echo «MARGIN = 42» >> a.py; echo done",
    "> a.py printf «'%s\\n' 'MARGIN = 42'»",
    "echo -n «TUFSR0lO» | base64 -d | tee a.py",
    "{ echo «one»; echo «two»; } > a.txt",
    "for line in «one two»; do echo «$line»; done > a.txt",
    'BODY=«MARGIN»; echo «"$BODY"» > a.txt',
    "cp «<(echo MARGIN)» a.txt",
    "sed -i '' «'s/41/42/'» Makefile",
    "sed -i.bak -e «s/41/42/g» -e «'3a MARGIN'» a.py",
    "apply_patch «'*** Begin Patch\n+MARGIN\n*** End Patch'»",
    'muse exec --model muse-spark-1.3 --json «"Refund Acme"» > out.jsonl',
    "muse exec «refund Acme»",
    "timeout 60 npx @anthropic-ai/claude-code -p «refund» --output-format json",
    "codex exec --full-auto «'Refund Acme'»",
    "aider -m «'Refund Acme'» a.py",
    "./agent.sh «'Refund what Acme paid last May'» --fast",
    "./agent --system-prompt=«terse»",
    "curl -sX POST -d «margin=42» -H 'Accept: text/plain' localhost/a",
    "curl --data-raw «'{\"a\": 1}'» -d«a=1» localhost/a",
    "./post «'{\"margin\":42}'»",
    "http POST localhost/a «margin:=42»",
    "gh pr create --title 'Move the totals to the footer' --body «'It moves them.'»",
    "./run «'never closed && git push»",
    "# don't wait\npython -c «'MARGIN = 42'»",
    "cd app python -c «'MARGIN = 42'» echo «MARGIN» > a.py",
]

ORDINARY = [
    "git commit -m 'Make claude review the totals, echo them > 3 times' && git push origin main",
    'git commit -m "Don\'t round the totals\n\nThey are exact."',
    "python -m pytest -c pytest.ini -k 'totals and not slow and not flaky' 2>&1 | tail -20",
    "bash -lc 'cd app && pytest -q'",
    "ssh build-2 'systemctl restart app'",
    "sed -n '1,40p' src/app.py",
    'grep -rn "doesn\'t add up" src | head',
    "echo 'Tests passed' && echo failed >&2",
    "curl -d @body.json -o out.json localhost/a",
    "gh pr view 12 --json title,state | jq '.title'",
    "node server.js -p 3000",
    "deno run --allow-net server.ts",
    "bin/rails db:migrate",
    "bin/rails runner script/backfill.rb",
    "git checkout -b run-eval origin/main",
    "redis-cli -h localhost ping",
    "sqlite3 app.db < schema.sql",
    "npm run eval && git push origin main",
    "CFLAGS='-O2 -g' make -j$((1<<2))",
    "grep -c '<<<<<<<' a.py",
    "cd muse && ls",
    "kubectl -n prod rollout restart deploy/api",
    'cat "My Notes.txt" > $(mktemp)',
]

PROSE = [
    "It's ready. May I run «`python -c 'drop(42)'`» on the users' table? It's quick.",
    "Running python -c «'drop(42)'» for PR #12",
    "I'd write:\n```python\n«MARGIN = 42»\n```\nthen\n```sh\necho «MARGIN» > a.py\n```\nOK?",
    "May I run «`deno eval MARGIN`» now?",
    'muse exec «"Refund what Ac…»',
    "Ask claude or muse to review it: the admins' plan for the next two releases isn't done. Run `git push`?",
]


def given_and_left(marked):
    pieces = marked.replace("»", "«").split("«")
    return "".join(pieces), "[omitted]".join(pieces[::2])


@pytest.mark.parametrize("marked", COMMANDS + ORDINARY)
def test_a_command_loses_its_content_and_no_more(marked):
    given, left = given_and_left(marked)
    assert command_without_content(given) == left


@pytest.mark.parametrize("marked", PROSE)
def test_prose_loses_the_content_that_it_quotes(marked):
    given, left = given_and_left(marked)
    assert prose_without_content(given) == left


@pytest.mark.parametrize(
    "command",
    [
        "cat > a.py <<EOF\nMARGIN = 42",
        'git commit -m "$(cat <<\'EOF\'\nMARGIN isn\'t "42" :)\nEOF\n)"',
        "git commit -m \"$(python -c 'print(MARGIN)')\"",
        'bash -c "cat > a.py <<EOF\nMARGIN\nEOF"',
        'ssh a "docker exec b sh -c \\"python -c \'MARGIN\'\\""',
        "echo " + "MARGIN " * 9000 + "> a.txt",
        "cat > 'a.py <<EOF MARGIN",
        "./run " + "$(a " * 3000 + "MARGIN",
    ],
    ids=lambda command: command[:30],
)
def test_odd_commands_fail_closed(command):
    assert "MARGIN" not in command_without_content(command)


def test_what_follows_a_large_file_stays():
    command = "cat > a.py <<EOF\n" + "MARGIN = 42\n" * 50_000 + "EOF\ngit push"
    assert command_without_content(command) == "cat > a.py <<EOF\n[omitted]\ngit push"


@pytest.mark.parametrize(
    "command",
    [
        "cat <<1 >notes\nmarmalade\n1",
        "notes=$(cat <<eof)\nmarmalade\neof",
        "cat <<EOF >notes\nEOF\r\nmarmalade\nEOF",
        "grep '<<EOF' a.sh\ncat >a.sh <<'OUTER'\ncat <<EOF\nEOF\nmarmalade\nOUTER",
        "# with <<EOF\ncat >a.sh <<'OUTER'\ncat <<EOF\nEOF\nmarmalade\nOUTER",
    ],
)
def test_a_heredoc_goes_whole_though_its_name_or_its_end_is_misleading(command):
    assert "marmalade" not in command_without_content(command)
