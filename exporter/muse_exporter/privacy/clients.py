"""Passwords given to well-known programs by a flag, or in a place, that says nothing by itself."""

from muse_exporter.privacy.rule import VALUE, Rule, secret_value

ARGUMENTS = r"""(?:[^\n;&|"']|\\\n|"[^"\n]{0,300}"|'[^'\n]{0,300}')"""
_SECRET = f"(?P<secret>{VALUE})"
_STRING = r"""(?:'[^'\n]{1,200}'|"[^"\n]{1,200}"|\\"[^"\n]{1,200}\\")"""
_USER_AND_GROUP = r"""["']?(?:\d+:\d+(?![^\s"'])|\$\(id |root:root\b)"""
_USER_AND_PASSWORD = r"""(?P<quote>["'])?[^\s:"']{0,100}:(?!//)(?P<secret>(?(quote)[^"'\n]+|[^\s"']+))"""


def flag(programs: str, option: str, value: str = _SECRET, *, subcommand: str = "") -> Rule:
    """A rule for the value of an option of one of `programs`."""
    names = "|".join(programs.split())
    return Rule(programs, rf"\b(?:{names}){subcommand}{ARGUMENTS}{{0,300}}?[ \t](?:{option}){value}", secret_value)


RULES = (
    flag("mysql mariadb 7z unrar", "-p"),
    flag("sshpass mongo mosquitto_ cqlsh twine", "-p ?"),
    flag("docker podman buildah skopeo helm oras oc az cf nerdctl", "-p[ =]?", subcommand=r" (?:registry )?login\b"),
    flag("redis-cli valkey-cli", "-a |(?i:auth) "),
    flag("sqlcmd bcp zip unzip mosquitto_ ipmitool", "-P ?"),
    flag("ldap", "-w ?"),
    flag("openssl", "-k |-K "),
    flag("ssh-keygen", "-[NP] "),
    flag("smbclient rpcclient lftp", r"-[uU] ?[^\s%,]{1,100}[%,]"),
    flag("sqlplus", r"\w{1,100}/", r"(?P<secret>[^\s@]+)"),
    flag("nuget", "-k "),
    flag("curl", "-b |--cookie[ =]"),
    flag("curl http xh", "-[A-Za-z]{0,5}[uU] ?|-a |--auth[ =]", _USER_AND_PASSWORD, subcommand="s?(?= )"),
    Rule("-u", rf"(?<!\S)(?:-u|--user|--proxy-user)[ =](?!{_USER_AND_GROUP}){_USER_AND_PASSWORD}", secret_value),
    Rule("htpasswd", rf"\bhtpasswd -\w{{0,5}}b\w{{0,5}}(?: [^\s;&|]{{1,200}}){{1,2}} {_SECRET}", secret_value),
    flag("mysqladmin", "password "),
    Rule(
        "requirepass masterauth",
        rf"""(?i)(?:--|\bset |^[ \t]{{0,9}}|(?<=\n))(?:requirepass|masterauth)["']?,?[ =]{_SECRET}""",
        secret_value,
    ),
    Rule(
        "pass secret token key",
        r"(?i)(?:(?:set|check|make|hash|change|update|reset|with|verify)_?(?:pass(?:word|wd|phrase)|secret|token|api_?key)"
        rf"|password_hash|hashpw)\((?:[\w.]{{1,40}}, ?|{_STRING}, ?(?=\\?[\"'])){{0,2}}b?(?P<secret>{_STRING})",
        secret_value,
    ),
)
