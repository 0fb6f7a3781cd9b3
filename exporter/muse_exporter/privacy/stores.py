"""Secrets on their way into a secret store or a login: as an argument, through a pipe or as a here-document."""

import re

from muse_exporter.privacy.clients import ARGUMENTS, flag
from muse_exporter.privacy.rule import VALUE, Extent, Rule, secret_value

_READERS = (
    r"--(?:password|passphrase|token|secret)-(?:stdin|fd)\b|--with-(?:token|api-key)\b"
    r"|\bsudo(?: -[ugp] \S+| -\w+){0,4} (?:-[a-zA-Z]{0,3}S|--stdin)"
    r"|\b(?:chpasswd|htpasswd|smbpasswd|kinit|cryptsetup)\b|(?<![\w/])passwd\b|\bvault (?:kv|write|login|operator)\b"
    r"|\bsecrets?(?: versions)?[ :](?:set|put|add|create|import|bulk)\b|\bcreate secret\b"
    r"|\b(?:ssm put-parameter|secretsmanager (?:create|put|update)-secret)\b"
    r"|\b(?:go)?pass insert\b|\bop (?:item|signin|document)\b|\bsecret-tool store\b|\bkeyring set\b|\bvercel env add\b"
    r"|\bansible-vault encrypt_string\b|\bsecurity (?:add-|unlock-)|\bsystemd-creds encrypt\b"
)
_HINTS = "stdin -fd --with- sudo pass kinit cryptsetup vault secret ssm keyring vercel security creds signin item"
_PRINTED = r"""(?:"(?:[^"\\]|\\.){0,2000}+"|'[^']{0,2000}+'|[^\s|;&"'<>]{1,500}+)"""
_FORMAT = r"""["']?%[sb](?:\\{1,2}n)?["']? """
_COMMAND_END = r"[\n;]|&&|\|\|"
_LONGEST_COMMAND = 400

_PAIR = rf"""(?<!\S)(?P<quote>["'])?\w[\w.\[\]-]{{0,100}}=(?P<secret>(?(quote)[^"'\n]+|(?![@-]){VALUE}))"""
_SETTINGS = r"""["']?(?:ttl|max_ttl|policies|role|username|method|type|common_name)="""
_TAKES_PAIRS = (
    r"\b(?:(?:vault|bao) (?:kv (?:put|patch)|write)|secrets?[ :]set|op item (?:create|edit)|heroku config:set)\b"
)


def _piped(match: re.Match[str]) -> Extent | None:
    following = match.string[match.end() : match.end() + _LONGEST_COMMAND].replace("\\\n", " ")
    return secret_value(match) if re.search(_READERS, re.split(_COMMAND_END, following)[0]) else None


def _line_around(match: re.Match[str]) -> str:
    start = match.start()
    before = match.string[max(start - _LONGEST_COMMAND, 0) : start].replace("\\\n", " ")
    return re.split(_COMMAND_END, before)[-1]


def _here_string(match: re.Match[str]) -> Extent | None:
    following = re.split(_COMMAND_END, match.string[match.end() : match.end() + _LONGEST_COMMAND])[0]
    return secret_value(match) if re.search(_READERS, _line_around(match) + following) else None


def _heredoc(match: re.Match[str]) -> Extent | None:
    if not re.search(_READERS, _line_around(match) + match["rest"]):
        return None
    body = re.compile(rf"(?s)(?P<secret>.*?)(?:\n\t*{match['name']}(?!\S)|\Z)").match(match.string, match.end())
    return body and secret_value(body)


def _pair(match: re.Match[str]) -> Extent | None:
    is_stored = re.search(_TAKES_PAIRS, _line_around(match)) and not re.match(_SETTINGS, match[0])
    return secret_value(match) if is_stored else None


def _after_name(hints: str, command: str) -> Rule:
    """For a command that takes a secret's name and then its value."""
    options = r"(?: --?\w[\w=-]{0,40}){0,4}"
    return Rule(
        hints, rf"\b(?:{command}){options} [\w\"'][^\s=;&|]{{0,100}} (?![-<>#]|\d>)(?P<secret>{VALUE})", secret_value
    )


RULES = (
    Rule(
        _HINTS,
        rf"\b(?:echo(?: -[neE]{{1,2}})?|printf(?: --)?|yes) (?:{_FORMAT})?"
        rf"(?P<secret>{_PRINTED}(?: ?{_PRINTED}){{0,5}}+)"
        r"(?: |\\\n){0,20}\|(?!\|)\s{0,20}",
        _piped,
    ),
    Rule("<<<", rf"<<<[ \t]{{0,20}}(?P<secret>{VALUE})", _here_string),
    Rule("<<", r"""(?<!<)<<-? ?["'\\]?(?P<name>\w{1,50}+)(?P<rest>[^\n]{0,400}+)\n""", _heredoc),
    Rule("vault bao secret item heroku", _PAIR, _pair),
    _after_name("secret", r"(?:doppler|infisical|dotnet user-|modal|encore|sst) ?secrets? set"),
    _after_name("rabbitmqctl", r"rabbitmqctl (?:add_user|change_password)"),
    _after_name("netlify", r"netlify env:set"),
    Rule("chamber", rf"\bchamber write \S{{1,100}} \S{{1,100}} (?!-)(?P<secret>{VALUE})", secret_value),
    Rule("pulumi", rf"\bpulumi config set --secret \S{{1,100}} (?!-)(?P<secret>{VALUE})", secret_value),
    Rule("pulumi", rf"\bpulumi config set [^\s-]\S{{0,100}} (?!-)(?P<secret>{VALUE})(?= --secret)", secret_value),
    Rule(
        "vault",
        rf"\b(?:vault (?:login|(?:operator )?unseal)|ansible-vault encrypt_string) "
        rf"(?!-)(?P<secret>{VALUE})",
        secret_value,
    ),
    Rule(
        "--from-literal",
        rf"""--from-literal[ =](?P<quote>["'])?[\w.-]{{1,100}}=(?P<secret>(?(quote)[^"'\n]+|{VALUE}))""",
        secret_value,
    ),
    flag("gh", "-b ?|--body[ =]", subcommand=" secret set"),
    flag(
        "aws", "--value[ =]|--secret-(?:string|binary)[ =]", subcommand=rf"{ARGUMENTS}{{0,80}}? (?:ssm|secretsmanager)"
    ),
    flag("az", "--value[ =]", subcommand=" keyvault secret"),
    flag("security", "-[pwP] ", subcommand=" (?:add-|unlock-|create-|import)"),
)
