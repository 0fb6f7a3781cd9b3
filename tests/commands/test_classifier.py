from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from muse_exporter.commands.classifier import Classifier
from muse_exporter.settings.model import CommandPatterns
from muse_exporter.vocabulary import Phase

classify = Classifier(CommandPatterns()).classify


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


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
    """),
)
def test_runs_until_stopped(line):
    command = classify(line)
    assert (command.serves, command.ends_by_itself, command.runs_tests) == (True, False, False)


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
        ("ghp_" + "a1B2" * 6, "shell"),
        ('echo "a\nprivate (', "shell"),
        ("", "shell"),
    ],
)
def test_program_holds_nothing_private(line, program):
    command = classify(line)
    assert command.program == program
    assert "private" not in repr(command).lower()


class TestUsersPatterns:
    classify = Classifier(
        CommandPatterns(
            tests=("./verify", "make check", "bazel run //qa:*"),
            servers=("python app.py",),
            checks=("frob",),
            harmless=("./deploy.sh --show",),
            effects={"ticket": ("jira create",)},
        )
    ).classify

    @pytest.mark.parametrize("line", ["./verify -x", "cd a && timeout 5 bash verify", "make check", "bazel run //qa:a"])
    def test_match_first_words_behind_wrappers(self, line):
        assert self.classify(line).runs_tests

    @pytest.mark.parametrize("line", ["make checkout", "echo make check", "./verify-all"])
    def test_match_whole_words_only(self, line):
        assert not self.classify(line).runs_tests

    def test_outrank_the_built_in_rules(self):
        assert self.classify("uv run python3 app.py").serves
        assert self.classify("frob").phase is Phase.VERIFYING
        assert self.classify("./deploy.sh --show").read_only
        assert [effect.kind for effect in self.classify("jira create x; ./deploy.sh").effects] == ["ticket", "deploy"]


@pytest.mark.parametrize(
    "line",
    [
        "(" * 20_000,
        "echo " + "$(" * 3000 + "x" + ")" * 3000,
        "echo " + '"a$(echo ' * 500 + ')"' * 500,
        "sudo " * 5000 + "ls",
        "eval " * 5000 + "ls",
        "f() { f; f; }; f",
        "a=xxxxxxxx; " + "a=$a$a$a$a; " * 200 + "$a",
        "for a in 1 2 3 4 5 6 7 8; do " * 20 + "ls; " + "done; " * 20,
        "ls; " * 100_000,
        "yarn " * 5000,
        "\ud800\0 |",
    ],
    ids=lambda line: ascii(line[:20]),
)
def test_what_it_cannot_read_in_full_is_not_called_read_only(line):
    assert not classify(line).read_only


PIECES = r"""git push pytest yarn sudo bash -c cat curl -X -- <<E E < > | && & ; ( ) $( ` ' " \ = a=b $a for in do é"""


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*PIECES.split(), "\n", ""]), max_size=14).map(" ".join))
def test_any_line_gets_a_name(line):
    assert classify(line).program.replace(" ", "").replace("-", "").isalnum() or classify(line).program == ":"


@pytest.mark.parametrize(
    "line", ["cd app && pytest -q 2>&1 | tail -5", "echo drop table a | psql app", "cd web && npm publish | cat && ls"]
)
def test_plain_lines_read_the_same_with_and_without_the_parser(line):
    assert classify(line) == classify(f"{line} # a comment needs the parser")


def test_threads_share_one_classifier():
    commands = [f"cd 'a{number}' && git push origin b{number} | tail" for number in range(200)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(Classifier(CommandPatterns()).classify, commands)) == list(map(classify, commands))
