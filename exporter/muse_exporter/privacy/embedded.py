"""Takes out the file contents and prompts that a command holds. Where it cannot tell, it takes out more."""

import re
from collections.abc import Iterator

from muse_exporter.privacy.content_arguments import content_of, may_take_content
from muse_exporter.privacy.rule import replaced
from muse_exporter.privacy.shell_words import SimpleCommand, Word, simple_commands

OMITTED = "[omitted]"

_LONGEST_TEXT = 20_000
_DEEPEST_NESTING = 4
_LONGEST_PHRASE = 4
"""More words than this in one argument of an unknown program may be a prompt."""

_HEREDOC = re.compile(r"""(?<!<)<<(?P<dash>[-~]?)[ \t]*(?P<name>(?:'[^'\n]*'|"[^"\n]*"|[^\s;&|<>()'"])+)""")
_SHIFT_COUNT = re.compile(r"\d+\b|[a-z_]+ ?\)")
_ENDS_UNQUOTED = re.compile(r"""(?:[^"'#]|"[^"]*"|'[^']*')*""")
_TARGET = re.compile(r"(?: *(?:>>?|\| *tee(?: -a)?) *\S+(?=\n))?")
_FENCE = re.compile(r"(?ms)^[ \t]*```(?P<language>\w*)[^\n`]*\n(?P<code>.*?)(?:^[ \t]*```|\Z)")
_FENCES_THAT_STAY = frozenset({"", "sh", "bash", "zsh", "shell", "console", "text"})
_SHELL_WITH_SCRIPT = re.compile(r"(?:^|[ /])(?:(?:ba|z|da|k|a|fi)?sh|su)(?: \S+){0,4} -[a-z]*c(?: --)?\Z")
_PLAIN_SCRIPT = re.compile(r"""(?!.*\b(?:echo|printf)\b)["']?[\w ./:@&|,+-]*["']?""")
_ASSIGNMENT = re.compile(r"(?P<name>[A-Za-z_]\w*)\+?=")
_QUOTE_OR_SPACE = re.compile(r"""[\s"'`]""")
_PRINTERS = frozenset({"echo", "printf", "print", "yes", "Write-Output"})
_TAKE_PHRASES = frozenset(
    {"git", "gh", "glab", "grep", "egrep", "rg", "ag", "pytest", "jq", "ssh", "sh", "bash", "zsh"}
)
"""Their long arguments are titles, patterns or commands."""
_GROUP_ENDS = frozenset({"}", "done", "fi", "esac", "exec"})


def command_without_content(command: str) -> str:
    """A command line with `[omitted]` for each heredoc, inline program, patch, body, prompt and text to be written."""
    if _is_plain(command):
        return command
    return _without_arguments(_without_heredocs(command), is_prose=False, depth=0)


def prose_without_content(text: str) -> str:
    """The same for the commands that a question or a note quotes. Blocks of source code go too."""
    pieces, position = [], 0
    for fence in _FENCE.finditer(text):
        code = command_without_content(fence["code"]) if fence["language"] in _FENCES_THAT_STAY else f"{OMITTED}\n"
        pieces += [_prose(text[position : fence.start()]), text[fence.start() : fence.start("code")], code]
        pieces.append(text[fence.end("code") : fence.end()])
        position = fence.end()
    return "".join([*pieces, _prose(text[position:])])


def _is_plain(command: str) -> bool:
    """Whether a line is bare words of which none takes content, as most are. That is quicker told than split."""
    if re.search(r"""["'`$<(=\\]""", command):
        return False
    words = re.split(r"[\s;&|>)]+", command)
    return not any(word.rpartition("/")[2] in _PRINTERS or may_take_content(word) for word in words)


def _prose(text: str) -> str:
    return _without_arguments(_without_heredocs(text), is_prose=True, depth=0)


def _without_heredocs(text: str) -> str:
    """Heredocs go first, since their bodies may hold any quote. One without an end takes the rest of the text."""
    pieces: list[str] = []
    position, text = 0, f"{text}\n"
    lines = set(map(str.strip, text.split("\n")))

    def heredocs(start: int, stop: int) -> Iterator[re.Match[str]]:
        found = _HEREDOC.finditer(text, start, stop)
        return (each for each in found if each["name"] in lines or not _SHIFT_COUNT.match(text, each.start("name")))

    while first := next(heredocs(position, len(text)), None):
        line_end = end = text.index("\n", first.end())
        carriage_return = r"\r?" if text[line_end - 1] == "\r" else ""
        # One that is quoted may only be mentioned, and then its end may lie inside a real one.
        is_doubtful = not _ENDS_UNQUOTED.fullmatch(text, text.rfind("\n", 0, first.start()) + 1, first.start())
        for heredoc in heredocs(first.start(), line_end):
            indent, name = r"\t*" if heredoc["dash"] else "", re.sub(r"""["'\\]""", "", heredoc["name"])
            last_line = re.compile(rf"\n{indent}{re.escape(name)}{carriage_return}(?=\n)").search(text, end)
            if not last_line or (is_doubtful and any(heredocs(end, last_line.start()))):
                target = _TARGET.match(text, first.end()) or first
                return "".join([*pieces, text[position : target.end()], f" {OMITTED}"])
            end = last_line.end()
        pieces += [text[position:line_end], f"\n{OMITTED}"]
        position = end
    return "".join([*pieces, text[position:-1]])


def _without_arguments(text: str, *, is_prose: bool, depth: int, is_captured: bool = False) -> str:
    if len(text) > _LONGEST_TEXT:
        text = f"{text[:_LONGEST_TEXT].rpartition(' ')[0]} …"
    commands = list(simple_commands(text, is_prose=is_prose))
    # A redirection after a group takes what every command in it prints, and one may have been cut off.
    all_output_is_kept = (
        is_captured
        or text.endswith("…")
        or any(each.output_is_kept and (not each.words or each.words[0].text in _GROUP_ENDS) for each in commands)
    )
    omitted: list[Word] = []
    for command in commands:
        omitted += command.here_strings
        omitted += _printed(command) if command.output_is_kept or (all_output_is_kept and not is_prose) else ()
        omitted += (word for word in content_of(command.words) if not is_prose or _is_quoted(word))
        omitted += _holders(command, is_prose=is_prose, depth=depth)
    if not omitted:
        return text
    variables = {name for word in omitted for name in re.findall(r"\$\{?(\w+)", word.text)}
    omitted += (value for command in commands for value in _values_of(variables, command.words))
    text = replaced(text, ((word.start, word.end) for word in omitted), lambda _: OMITTED)
    return re.sub(rf"(?: {re.escape(OMITTED)}){{2,}}", f" {OMITTED}", text)


def _is_quoted(word: Word) -> bool:
    return word.text.startswith(("'", '"', "$'")) or "=" in word.text


def _printed(command: SimpleCommand) -> list[Word]:
    for position, word in enumerate(command.words, 1):
        if word.text.rpartition("/")[2] in _PRINTERS:
            return [each for each in command.words[position:] if each.text not in ("-n", "-e")]
    return []


def _holders(command: SimpleCommand, *, is_prose: bool, depth: int) -> Iterator[Word]:
    """The words that may be content by their shape, or that are themselves a command that holds some."""
    texts = [word.text for word in command.words]
    if not (command.comments or _QUOTE_OR_SPACE.search("".join(texts))):
        return
    programs = {text.rpartition("/")[2] for text in texts}
    takes_phrases = bool(programs & (_TAKE_PHRASES | _PRINTERS))
    is_commit = "git" in programs and not programs.isdisjoint(("commit", "tag"))
    for comment in command.comments:
        if _loses_content(comment.text, is_prose=True, depth=depth):
            yield comment
    for position, word in enumerate(command.words):
        if not _QUOTE_OR_SPACE.search(word.text) or (is_commit and word.is_closed and "$(" not in word.text):
            continue
        value = word.after(assignment) if (assignment := _ASSIGNMENT.match(word.text)) else word
        if _SHELL_WITH_SCRIPT.search(" ".join(text[-40:] for text in texts[max(position - 6, 0) : position])):
            is_content = not _PLAIN_SCRIPT.fullmatch(word.text)
        elif is_prose:
            is_content = not word.is_closed and word.text.startswith(("'", '"'))
        else:
            is_long = not takes_phrases and len(re.findall(r"\s+[^\s-]", value.text)) >= _LONGEST_PHRASE
            is_content = is_long or not word.is_closed or "\n" in word.text
        if is_content or _holds_content(value.text, is_prose=is_prose and "`" not in value.text, depth=depth):
            yield value


def _holds_content(word: str, *, is_prose: bool, depth: int) -> bool:
    """Whether what stands inside a word's outermost quotes or brackets is a command that holds content."""
    opening = re.search(r"""["'`(]""", word)
    if not opening or not re.search(r"\s", word):
        return False
    if opening[0] == '"' and word.startswith("$(", opening.end()):
        return _holds_content(word[opening.end() :], is_prose=False, depth=depth + 1)
    closing = word.rfind(")" if opening[0] == "(" else opening[0], opening.end())
    inner = word[opening.end() : closing if closing > 0 else None]
    inner = re.sub(r'\\(["$`\\])', r"\1", inner) if opening[0] == '"' else inner.replace("'\\''", "'")
    if not is_prose and re.search(r"""\w'\w""", inner) and inner.count("'") == 1:  # an apostrophe in a pattern or title
        is_prose = True
    return _loses_content(inner, is_prose=is_prose, depth=depth, is_captured=opening[0] != "`")


def _loses_content(inner: str, *, is_prose: bool, depth: int, is_captured: bool = False) -> bool:
    if depth >= _DEEPEST_NESTING:
        return True
    return _without_arguments(inner, is_prose=is_prose, depth=depth + 1, is_captured=is_captured) != inner


def _values_of(variables: set[str], words: list[Word]) -> Iterator[Word]:
    """What is assigned to the variables that omitted words use."""
    for position, word in enumerate(words):
        if (assignment := _ASSIGNMENT.match(word.text)) and assignment["name"] in variables:
            yield word.after(assignment)
        elif word.text in variables and position and words[position - 1].text == "for":
            yield from words[position + 2 :]
