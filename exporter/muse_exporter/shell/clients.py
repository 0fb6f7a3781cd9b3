"""Programs that read or write depending on their arguments: clients of HTTP, databases, clouds and remote files."""

import re
from collections.abc import Callable
from functools import partial
from itertools import pairwise

from muse_exporter.shell.arguments import Arguments, unbundled
from muse_exporter.shell.rules.actions import LOCAL, READS, UNKNOWN, Action, effect
from muse_exporter.shell.rules.effect_programs import CLOUD_READS, CLOUD_VERBS, ENDPOINTS
from muse_exporter.shell.rules.notation import phrases, word_set

_CURL_BODY = word_set(
    "-d --data --data-raw --data-binary --data-ascii --data-urlencode --json -F --form --form-string -T --upload-file"
)
_CURL_WITH_VALUE = _CURL_BODY | word_set(
    "-X --request -H --header -o --output -u --user -A --user-agent -b --cookie -c --cookie-jar -e -m --max-time -w "
    "--write-out -x --proxy -D --dump-header -K -E --cert --key --cacert --connect-timeout --retry --retry-delay "
    "--retry-max-time --resolve --url --oauth2-bearer --unix-socket"
)
_WGET_BODY = word_set("--post-data --post-file --body-data --body-file")
_READING_METHODS = word_set("GET HEAD OPTIONS PROPFIND")
_WRITING_METHODS = word_set("POST PUT PATCH DELETE")

_SQL_TEXT = re.compile(r"'[^']*'|--[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_SQL_WRITE = re.compile(
    r"(?:^|[;()]|\banalyze )\s*+(?:insert|update|delete|merge|create|alter|drop|truncate|grant|revoke|call|do|"
    r"replace(?= into)|rename|load|source|\\ir?|\\?copy [^;\n]{0,200} from)\s",
    re.IGNORECASE,
)
_SQL_WITH_VALUE = word_set("-c --command -e --execute -q --query -Q -f --file --eval")
_MONGO_WRITE = re.compile(r"\.(?:insert|update|delete|replace|remove|drop|create|bulkWrite|findOneAnd|findAndModify)")
_REDIS_WRITES = word_set("set mset setex del unlink hset hdel lpush rpush sadd srem zadd incr flushall flushdb publish")
_REMOTE_PATH = re.compile(r"[\w.@${}-]+:")


def _request(method: str, url: str, body: list[str]) -> Action:
    method = method.upper()
    if method in _READING_METHODS or ("graphql" in url and _is_graphql_query(body)):
        return READS
    kind = next((kind for kind, pattern in ENDPOINTS.items() if re.search(pattern, url)), "http_write")
    return effect("deletion" if method == "DELETE" else kind, method, url, *sorted(filter(None, body)))


def _is_graphql_query(body: list[str]) -> bool:
    text = " ".join(body)
    return "{" in text and "mutation" not in text


def _curl(arguments: Arguments, stdin: str | None) -> Action:
    arguments = Arguments(unbundled(arguments.words, _CURL_WITH_VALUE), _CURL_WITH_VALUE)
    body = arguments.values(*_CURL_BODY)
    implied = "POST" if body and not arguments.has(("-G", "--get")) else "GET"
    method = (arguments.values("-X", "--request") or [implied])[-1]
    action = _request(method, " ".join(arguments.operands + arguments.values("--url")), [*body, stdin or ""])
    saves = arguments.has(("-O", "--remote-name")) or set(arguments.values("-o", "--output")) - {"/dev/null", "-"}
    return LOCAL if action is READS and saves else action


def curl_reports_http_errors(words: tuple[str, ...]) -> bool:
    return not {"-f", "--fail", "--fail-with-body"}.isdisjoint(unbundled(words, _CURL_WITH_VALUE))


def _wget(arguments: Arguments, stdin: str | None) -> Action:
    arguments = Arguments(arguments.words, _WGET_BODY | {"--method", "--header", "-O"})
    body = arguments.values(*_WGET_BODY)
    method = (arguments.values("--method") or ["POST" if body else "GET"])[-1]
    action = _request(method, " ".join(arguments.operands), body)
    return LOCAL if action is READS else action


def _httpie(arguments: Arguments, stdin: str | None) -> Action:
    operands = Arguments(arguments.words, ("-a", "--auth", "-A", "-o", "--timeout")).operands
    stated = operands.pop(0) if operands and operands[0].upper() in _READING_METHODS | _WRITING_METHODS else None
    body = [item for item in operands[1:] if re.match(r"[\w\[\].-]+(?::=|=(?!=)|@)", item)]
    method = stated or ("POST" if body or stdin is not None else "GET")
    return _request(method, "".join(operands[:1]), [*body, stdin or ""])


def _powershell_request(arguments: Arguments, stdin: str | None) -> Action:
    arguments = Arguments(arguments.words, ("-Method", "-Uri", "-Body", "-Headers", "-ContentType", "-OutFile"))
    url = " ".join(arguments.values("-Uri") or arguments.operands[:1])
    return _request((arguments.values("-Method") or ["GET"])[-1], url, arguments.values("-Body"))


def _forge_api(arguments: Arguments, stdin: str | None) -> Action:
    body = arguments.values("-f", "-F", "--field", "--raw-field", "--input")
    method = (arguments.values("-X", "--method") or ["POST" if body else "GET"])[-1]
    return _request(method, " ".join(arguments.operands[1:]), [*body, stdin or ""])


def _sql(arguments: Arguments, stdin: str | None) -> Action:
    words = [part for word in arguments.words for part in _split_bundle(word)]
    arguments = Arguments(words, _SQL_WITH_VALUE - {"-q"})
    statements = [*arguments.values("-c", "--command", "-e", "--execute", "--query", "-Q"), *filter(None, [stdin])]
    # A file of statements cannot be read from here, and is far more often a change than a query.
    from_file = arguments.values("-f", "--file") or (stdin == "" and not statements)
    if from_file or any(map(_is_sql_write, statements)):
        given = arguments.values("-f", "--file") + [" ".join(text.split()).rstrip("; ") for text in statements]
        return effect("migration", *arguments.operands, *arguments.values("--dbname", "--host", "--database"), *given)
    return READS


def _is_sql_write(statement: str) -> bool:
    return _SQL_WRITE.search(_SQL_TEXT.sub(" ", statement)) is not None


def _split_bundle(word: str) -> list[str]:
    return [word[:-1], f"-{word[-1]}"] if re.fullmatch(r"-[tAXqNBs1]+[cef]", word) else [word]


def _sqlite(arguments: Arguments, stdin: str | None) -> Action:
    statements = [*arguments.operands[1:], stdin or ""]
    if stdin == "" or any(map(_is_sql_write, statements)):
        database = "".join(arguments.operands[:1])
        return LOCAL if database in ("", ":memory:") or database.startswith("/tmp/") else effect("migration")
    return READS


def _mongo(arguments: Arguments, stdin: str | None) -> Action:
    return effect("migration") if _MONGO_WRITE.search(" ".join((*arguments.words, stdin or ""))) else UNKNOWN


def _redis(arguments: Arguments, stdin: str | None) -> Action:
    return effect("migration") if "".join(arguments.operands[:1]).lower() in _REDIS_WRITES else UNKNOWN


def _copy(subcommands: int, arguments: Arguments, stdin: str | None) -> Action:
    """Judges a copy by whether its destination is remote. `subcommands` operands come before the paths."""
    paths = arguments.operands[subcommands:]
    sources = 0 if "-" in arguments.words[:-1] else 1
    # Options may follow the destination, and the value of one that we do not know looks like another path.
    last_in_a_row = {word for word, following in pairwise((*arguments.words, "-")) if following.startswith("-")}
    if any(_REMOTE_PATH.match(path) and path in last_in_a_row for path in paths[sources:]):
        return effect("deploy")
    moves = not {"mv", "move"}.isdisjoint(arguments.operands[:subcommands])
    return effect("deletion") if moves and any(map(_REMOTE_PATH.match, paths[:1])) else LOCAL


def _cloud(arguments: Arguments, stdin: str | None) -> Action:
    # The first operand is a service, and may be spelled like a verb: `gcloud run services list`.
    for operand in arguments.operands[1:5]:
        verb = operand.partition("-")[0]
        if verb in CLOUD_READS.split():
            return READS
        if kind := next((kind for kind, verbs in CLOUD_VERBS.items() if verb in verbs.split()), None):
            return LOCAL if arguments.operands[0] in ("config", "configure", "auth", "account") else effect(kind)
    return UNKNOWN


def _vercel(arguments: Arguments, stdin: str | None) -> Action:
    return UNKNOWN if arguments.operands else effect("deploy")


_CLIENTS: dict[str, Callable[[Arguments, str | None], Action]] = {
    "curl": _curl,
    "wget": _wget,
    "http|https|xh": _httpie,
    "Invoke-RestMethod|Invoke-WebRequest|irm|iwr": _powershell_request,
    "gh|glab api": _forge_api,
    "psql|mysql|mariadb|sqlcmd|clickhouse-client|cqlsh": _sql,
    "sqlite3": _sqlite,
    "mongo|mongosh": _mongo,
    "redis-cli": _redis,
    "scp|rsync": partial(_copy, 0),
    "gsutil cp|rsync|mv, rclone copy|sync|move": partial(_copy, 1),
    "aws s3 cp|sync|mv, gcloud storage cp|rsync|mv": partial(_copy, 2),
    "aws|gcloud|az|doctl": _cloud,
    "vercel": _vercel,
}
CLIENTS = {phrase: client for text, client in _CLIENTS.items() for phrase in phrases(text)}
