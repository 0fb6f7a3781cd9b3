"""Passwords given to well-known programs by a flag, or in a place, that says nothing by itself."""

from muse_exporter.privacy.rule import VALUE, Rule, secret_value

_ARGUMENTS = r"""(?:[^\n;&|"']|\\\n|"[^"\n]{0,300}"|'[^'\n]{0,300}')"""
_SECRET = f"(?P<secret>{VALUE})"
_USER_AND_GROUP = r"""["']?(?:\d+:\d+(?![^\s"'])|\$\(id |root:root\b)"""
_USER_AND_PASSWORD = r"""(?P<quote>["'])?[^\s:"']{0,100}:(?!//)(?P<secret>(?(quote)[^"'\n]+|[^\s"']+))"""


def _flag(programs: str, flag: str, value: str = _SECRET, *, subcommand: str = "") -> Rule:
    names = "|".join(programs.split())
    return Rule(programs, rf"\b(?:{names}){subcommand}{_ARGUMENTS}{{0,300}}?[ \t](?:{flag}){value}", secret_value)


RULES = (
    _flag("mysql mariadb 7z unrar", "-p"),
    _flag("sshpass mongo mosquitto_ cqlsh twine", "-p ?"),
    _flag("docker podman buildah skopeo helm oras oc az cf nerdctl", "-p[ =]?", subcommand=r" (?:registry )?login\b"),
    _flag("redis-cli valkey-cli", "-a |(?i:auth) "),
    _flag("sqlcmd bcp zip unzip mosquitto_ ipmitool", "-P ?"),
    _flag("ldap", "-w ?"),
    _flag("security", "-[pwP] ", subcommand=" (?:add-|unlock-|create-|import)"),
    _flag("openssl", "-k |-K "),
    _flag("ssh-keygen", "-[NP] "),
    _flag("gh", "-b |--body[ =]", subcommand=" secret set"),
    _flag("smbclient rpcclient lftp", r"-[uU] ?[^\s%,]{1,100}[%,]"),
    _flag("sqlplus", r"\w{1,100}/", r"(?P<secret>[^\s@]+)"),
    _flag("nuget", "-k "),
    _flag("aws", "--value[ =]|--secret-string[ =]", subcommand=" (?:ssm|secretsmanager)"),
    _flag("curl", "-b |--cookie[ =]"),
    _flag("curl http xh", "-[A-Za-z]{0,5}[uU] ?|-a |--auth[ =]", _USER_AND_PASSWORD, subcommand="s?(?= )"),
    Rule("-u", rf"(?<!\S)(?:-u|--user|--proxy-user)[ =](?!{_USER_AND_GROUP}){_USER_AND_PASSWORD}", secret_value),
    Rule("htpasswd", rf"\bhtpasswd -\w{{0,5}}b\w{{0,5}}(?: [^\s;&|]{{1,200}}){{1,2}} {_SECRET}", secret_value),
    Rule("--from-literal", rf"--from-literal[ =][\w.-]{{1,100}}={_SECRET}", secret_value),
    Rule("vault", rf"\bvault login (?!-){_SECRET}", secret_value),
    Rule(
        "-stdin --with-token sudo chpasswd secret",
        r"""\b(?:echo(?: -n)?|printf(?: ["']?%s["']?)?) (?P<secret>"[^"\n]{1,500}"|'[^'\n]{1,500}'|[^\s|]{1,500})"""
        r" ?\| ?(?:sudo -S|(?:sudo )?chpasswd|gh secret set|[^\n|;]{0,200}--(?:password-stdin|with-token))",
        secret_value,
    ),
)
