import pytest

from muse_exporter.model.vocabulary import Phase
from muse_exporter.settings.model import CommandPatterns
from muse_exporter.shell.classifier import Classifier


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
