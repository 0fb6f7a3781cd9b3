import pytest

from muse_exporter.model.vocabulary import Phase
from tests.support.commands import classify, lines


@pytest.mark.parametrize(
    "line",
    [
        *lines(r"""
            pytest
            cd api && uv run pytest 2>&1
            CI=1 PYTHONPATH=src .venv/bin/python3.12 -u -X dev -m pytest -q
            env -u HOME A=1 timeout -k 5 10m nice -n 5 nohup pytest > out.log 2>&1
            sudo -u ci -E poetry run pytest
            uv --directory api run --with pytest-cov --frozen pytest
            uvx --from pytest pytest
            coverage run --source app -m pytest && coverage report
            conda run -n app pytest
            RUN="python -m pytest"; $RUN -x
            run=(pytest -q); "${run[@]}"
            export PY=.venv/bin/python && "$PY" -m pytest
            ${PYTHON:-python3} -m pytest
            $VENV/bin/pytest
            bash -lc 'cd api && pytest'
            sh -c "bash -euo pipefail -c 'pytest | tee log'"
            (cd api; pytest) | tail -20
            { time pytest; } 2>&1
            for n in 1 2 3; do pytest || break; done
            while ! pytest; do sleep 1; done
            if pytest -q; then echo ok; fi
            out=$(pytest -q 2>&1); echo "$out"
            echo "$(pytest -q)"
            check() { pytest; }; check
            git ls-files 'tests/*.py' | xargs -n 5 pytest
            find tests -name 'test_*.py' -exec pytest {} +
            docker compose -f ci.yml run --rm -e CI=1 web pytest
            docker exec -it -w /app web sh -c pytest
            kubectl -n ci exec runner -- pytest
            ssh -p 2222 ci@build 'cd app && pytest'
            source .venv/bin/activate && pytest -k "not slow" --maxfail=1
            pip install -e . && pytest --version && pytest
            muse-exporter test -- pytest -q
            uvicorn app:app & sleep 2; pytest; kill %1
            \pytest
        """),
        "bash <<'EOF'\ncd api\npytest\nEOF",
        "cat > test_a.py <<'EOF'\ndef test_a(): pass\nEOF\npytest",
        "cat > big.py <<'EOF'\n" + "x = 1\n" * 20_000 + "EOF\npytest",
        "# run them\npytest \\\n  -q",
        " && ".join(["true"] * 300 + ["pytest 2>&1"]),
    ],
    ids=lambda line: line[:60],
)
def test_sees_pytest_through(line):
    command = classify(line)
    assert (command.runner, command.runs_tests, command.phase) == ("pytest", True, Phase.TESTING)
    assert command.ends_by_itself
    assert not command.effects


@pytest.mark.parametrize(
    ("line", "runner"),
    [
        ("python -m unittest discover", "unittest"),
        ("python manage.py test app", "unittest"),
        ("npx --yes jest@29 --watchAll=false", "jest"),
        ("node --experimental-vm-modules node_modules/jest/bin/jest.js", None),
        ("yarn jest", "jest"),
        ("pnpm --filter web exec vitest run", "vitest"),
        ("npx c8 mocha", "mocha"),
        ("node --import tsx --test", "node"),
        ("cargo +nightly test --workspace", "cargo"),
        ("cargo nextest run", "nextest"),
        ("go test -run TestDeploy ./...", "go"),
        ("ctest --test-dir build", "ctest"),
        ("cmake --build build --target test", "ctest"),
        ("perl -Ilib t/app.t", "tap"),
        ("bundle exec rspec", "rspec"),
        ("./mvnw -pl core clean verify", "surefire"),
        ("./gradlew :app:test --tests Deploy", "gradle"),
        *[
            (line, None)
            for line in lines("""
                make test
                make -C api -j 4 lint test-unit
                npm test
                npm t
                npm run test:unit -- --bail
                npm --prefix web run e2e
                yarn workspace web test
                pnpm -r test
                bun test
                just test
                docker compose run --rm tests
                turbo run test
                tox -e py311,lint
                nox
                hatch run test
                ./gradlew integrationTest
                ./run_tests.sh
                ./test.sh
                ./run.sh test
                scripts/test
                bash scripts/run-tests.sh
                sh tests/run.sh
                python tests/test_deploy.py
                node parser.test.js
                muse-exporter test -- ./acceptance
            """)
        ],
    ],
)
def test_other_ways_to_run_tests(line, runner):
    command = classify(line)
    assert (command.runs_tests, command.runner, command.effects) == (True, runner, ())


@pytest.mark.parametrize(
    "line",
    [
        *lines("""
            cat old.log
            grep -rn pytest .
            echo 'pytest: 12 passed'
            pip install pytest
            uv add --dev pytest
            npm install jest
            which pytest
            command -v pytest
            pytest --collect-only -q
            pytest --version
            python -m pytest --help
            cargo test --no-run
            cargo test -- --list
            go test -c
            ctest -N
            make -n test
            test -f x
            /usr/bin/test -d tests
            [ -f test.sh ] && ls tests
            git commit -m "run pytest; fix make test"
            chmod +x run_tests.sh
            bash -n run_tests.sh
            python scripts/generate_test_data.py
            ./latest.sh
            make build-tests
            mvn verify -DskipTests
            ./gradlew build -x test
            tox -e lint
            unused() { pytest; }
            # pytest
        """),
        "cat > notes.md <<EOF\npytest\nEOF",
        "python - <<'EOF'\npytest\nEOF",
    ],
)
def test_not_a_test_run(line):
    assert not classify(line).runs_tests


@pytest.mark.parametrize(
    "line",
    lines("""
        npm run dev
        npm run build && npm start
        yarn test:watch
        npm test -- --watch
        jest --watchAll
        vitest watch
        pytest -f
        tsc -w
        cargo watch -x test
        python -m http.server 8000
        nohup uv run uvicorn app:app > server.log 2>&1 &
        docker compose up
        tail -fn 20 server.log
        make serve
        sleep infinity
        ssh -fNL 5433:db.internal:5432 bastion
        ssh -i key -NT -R 9000:localhost:9000 bastion
        tail -f /var/log/app.log
        kubectl -n shop port-forward svc/db 5433:5432
        docker run postgres
        docker run --rm -itp 5432:5432 -e POSTGRES_DB=shop postgres:16-alpine -c fsync=off
        podman run docker.io/library/redis@sha256:0a1b
        docker compose -f staging.yml logs -f web
        pnpm --filter desktop tauri dev
        ./seed.py && npm run dev &
    """),
)
def test_runs_until_stopped(line):
    command = classify(line)
    assert (command.serves, command.ends_by_itself, command.runs_tests) == (True, False, False)


@pytest.mark.parametrize(
    "line",
    [
        "sleep 600",
        "docker compose -f staging.yml logs web --tail 30",
        "docker run -dp 5432:5432 postgres && ./load_orders.sh",
        "docker run --name postgres importer",
        "docker run postgres pg_dump shop",
        "ssh -oNumberOfPasswordPrompts=0 bastion",
        "ssh -fNL 5433:db.internal:5432 bastion && python export_orders.py",
        "kubectl port-forward svc/db 5433:5432 & sleep 2; python export_orders.py",
    ],
)
def test_a_job_is_not_taken_for_the_server_that_it_resembles_or_uses(line):
    assert not classify(line).serves


@pytest.mark.parametrize("line", ["git stash drop", "git rm --cached notes.md"])
def test_tidying_git_edits_no_file(line):
    assert not classify(line).edits_files


@pytest.mark.parametrize(
    ("phase", "text"),
    [
        (Phase.VERIFYING, "make|make all|make -j 8|./build.sh|npm run lint|ruff check .|cargo clippy|npx tsc --noEmit"),
        (Phase.VERIFYING, "black --check .|docker build .|go vet ./...|python -m build|terraform plan|mvn package"),
        (Phase.READING, "cat a|cd x && ls|git -C x log -5|sed -n 1,5p a|rg x 2>/dev/null|git branch|gh pr view"),
        (Phase.IMPLEMENTING, "sed -Ei s/a/b/ a|git apply a.patch|echo x > a.py|perl -pi -e s/a/b/ a|ruff format"),
        (Phase.INTEGRATING, "git add -A|git commit -m x|git merge main|git push|gh pr create --fill"),
        (None, "sleep 5|cd x|muse-exporter beat --phase TESTING|pip install x|./mystery|python x.py"),
    ],
)
def test_phases(phase, text):
    assert {line: classify(line).phase for line in text.split("|")} == dict.fromkeys(text.split("|"), phase)


def test_only_known_work_ends_by_itself():
    assert all(classify(line).ends_by_itself for line in ("make", "./build.sh", "mypy .", "git push"))
    assert not any(classify(line).ends_by_itself for line in ("./mystery", "python app.py", "sleep 100"))


@pytest.mark.parametrize(
    ("line", "read_only", "edits_files"),
    [
        ("git status && git diff | head", True, False),
        ("muse-exporter beat", True, False),
        ("cat a > b", False, True),
        ("> b", False, True),
        ("cat <<EOF > a.py\nx\nEOF", False, True),
        ("echo x | tee a.py", False, True),
        ("ls > /tmp/list", False, False),
        ("pytest > result.txt", False, False),
        ("find . -name '*.orig' -delete", False, True),
        ("find . -exec grep x {} + -exec rm {} +", False, False),
        ("rm -rf .pytest_cache /tmp/a", False, False),
        ("git checkout -b x", False, False),
        ("cat $(./mystery)", False, False),
        ("echo 'unclosed", False, False),
    ],
)
def test_what_it_changes(line, read_only, edits_files):
    assert (classify(line).read_only, classify(line).edits_files) == (read_only, edits_files)


def test_sees_the_commands_between_huge_heredocs():
    heredoc = "cat > a.py <<'EOF'\n" + "f(a[1])\n" * 9000 + "EOF\n"
    assert [effect.kind for effect in classify(f"{heredoc}git push\n{heredoc}").effects] == ["push"]


def test_text_outside_ascii_keeps_its_meaning():
    assert classify("git push origin 'é'").effects != classify("git push origin 'è'").effects


def test_commits():
    assert classify("git add -A && git -c user.name=x commit -m \"$(cat <<'EOF'\ngit push\nEOF\n)\"").commits
    assert not classify("git commit --dry-run").commits
    assert not classify("git merge --abort").commits


def test_names_the_programs_it_does_not_know():
    assert classify("ls; ./bin/frob a && python x.py | ./bin/frob").unknown_programs == ("frob", "python")


@pytest.mark.parametrize(
    ("line", "program"),
    [
        ("cd /srv/private && git -C private push private", "git push"),
        ("ls && git commit -m private && git push", "git push"),
        ("git private", "git"),
        ("make private", "make"),
        ("make test", "make test"),
        ("npm run private", "npm run"),
        ("TOKEN=private /opt/private/tool private", "tool"),
        ("python private.py", "python"),
        ("python -m private", "python"),
        ("bash private/deploy-private.sh", "bash"),
        ("sudo --unheard-of private ls", "sudo"),
        ("docker run --unheard-of a private ls", "docker"),
        ("sshpass -p private ssh private uptime", "uptime"),
        ("P=private; $P", "shell"),
        ("$PRIVATE", "shell"),
        ("'private words'", "shell"),
        ("https://example.com/private", "shell"),
        ('echo "a\nprivate (', "shell"),
        ("", "shell"),
    ],
)
def test_program_holds_nothing_private(line, program):
    command = classify(line)
    assert command.program == program
    assert "private" not in repr(command).lower()
