"""Who may use the pages and the API, and the headers that keep log text from becoming code."""

import hmac
from email.utils import formatdate
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from muse_exporter.durations import DAY
from muse_exporter.settings.model import Settings
from muse_exporter.settings.values import is_loopback
from muse_exporter.web.rendering import Renderer, is_from_browser

OPEN_PATHS = frozenset({"/metrics", "/healthz", "/readyz"})
COOKIE_LIFETIME = 90 * DAY

SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    """Refuses a foreign host name, another site's request or a missing token, and adds the common headers."""

    def __init__(self, app: ASGIApp, settings: Settings, token: str | None, renderer: Renderer) -> None:
        self._app = app
        self._token = token
        self._checks_host = token is None or is_loopback(settings.listen.host)
        self._external = urlsplit(settings.external_url or "")
        self._renderer = renderer

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request = Request(scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Date"] = formatdate(usegmt=True)
                for name, value in SECURITY_HEADERS.items():
                    headers.setdefault(name, value)
                if self._is_token(request.query_params.get("token")):
                    headers.append("Set-Cookie", self._cookie(request))
            await send(message)

        answer = self._refusal(request) or self._app
        await answer(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        path = request.scope["path"]
        if path in OPEN_PATHS:
            return None
        if self._checks_host and not self._is_own_name(_host(request)[0]):
            message = "This host name is not allowed. Use localhost, or give the name in --external-url.\n"
            return PlainTextResponse(message, 403)
        if request.method not in ("GET", "HEAD") and self._is_from_another_site(request):
            return PlainTextResponse("Another site may not make this request.\n", 403)
        if self._token is None or path.startswith("/static/") or self._has_token(request):
            return None
        challenge = {"WWW-Authenticate": "Bearer"}
        if not is_from_browser(request):
            return JSONResponse({"detail": "Send the token as `Authorization: Bearer TOKEN`."}, 401, challenge)
        query = [(name, value) for name, value in request.query_params.multi_items() if name != "token"]
        refused = "token" in request.query_params
        page = self._renderer.page(request, "token.html", status=401, refused=refused, query=query)
        page.headers.update(challenge)
        return page

    def _is_own_name(self, name: str) -> bool:
        """Any other name may be a hostile site's, pointed at 127.0.0.1 to read the pages through the browser."""
        return is_loopback(name) or name == self._external.hostname

    def _is_from_another_site(self, request: Request) -> bool:
        """Goes by what a browser says, which a page cannot change. A program such as curl says nothing."""
        if site := request.headers.get("sec-fetch-site"):
            return site not in ("same-origin", "none")
        origin = request.headers.get("origin")
        if origin == "null":
            # Over plain HTTP our own forms look like this too, so they carry a key that their route checks.
            return not request.scope["path"].startswith("/sessions/")
        own = (request.headers.get("host"), self._external.netloc or None)
        return origin is not None and origin.partition("://")[2] not in own

    def _has_token(self, request: Request) -> bool:
        scheme, _, credential = request.headers.get("authorization", "").partition(" ")
        return (
            (scheme.lower() == "bearer" and self._is_token(credential.strip()))
            or self._is_token(request.query_params.get("token"))
            or _same(request.cookies.get(_cookie_name(request)), self._cookie_value())
        )

    def _is_token(self, candidate: str | None) -> bool:
        return self._token is not None and _same(candidate, self._token)

    def _cookie_value(self) -> str:
        # A digest, since a given token may hold characters that a cookie cannot.
        return hmac.new(_encoded(self._token or ""), b"cookie", "sha256").hexdigest()

    def _cookie(self, request: Request) -> str:
        # Lax, not Strict: a link in a page from Slack or PagerDuty must open signed in.
        cookie = f"{_cookie_name(request)}={self._cookie_value()}; Max-Age={COOKIE_LIFETIME}; Path=/"
        behind_tls = self._external.scheme == "https" and _host(request)[0] == self._external.hostname
        return f"{cookie}; HttpOnly; SameSite=Lax" + ("; Secure" if behind_tls else "")


def _host(request: Request) -> tuple[str, int | None]:
    try:
        address = urlsplit(f"//{request.headers.get('host', '')}")
        return address.hostname or "", address.port
    except ValueError:
        return "", None


def _cookie_name(request: Request) -> str:
    """Browsers share cookies between ports, and two exporters on one host have two tokens."""
    return f"muse_exporter_{_host(request)[1] or 'default'}"


def _same(candidate: str | None, secret: str) -> bool:
    return candidate is not None and hmac.compare_digest(_encoded(candidate), _encoded(secret))


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
