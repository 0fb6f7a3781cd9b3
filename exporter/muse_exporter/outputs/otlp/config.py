"""Where spans go and how, from the settings and the standard `OTEL_*` variables."""

import logging
import ssl
from collections.abc import Mapping
from dataclasses import dataclass, field

from opentelemetry.sdk import environment_variables as names
from opentelemetry.sdk.resources import HOST_NAME, SERVICE_NAME, Resource
from urllib3.util import Url

from muse_exporter.outputs.delivery.environment import Variable, basic_authorization, first_set, http_url, proxy_for
from muse_exporter.outputs.otlp import variables
from muse_exporter.settings.model import Settings
from muse_exporter.views import safe

logger = logging.getLogger(__name__)

_TRACES_PATH = "/v1/traces"


@dataclass(frozen=True, repr=False)
class OtlpConfig:
    """All that a client needs. Its `repr` shows no secret."""

    url: Url
    """Without credentials, which are among the headers."""
    resource: Resource
    headers: Mapping[str, str] = field(default_factory=dict)
    timeout: float = variables.DEFAULT_TIMEOUT
    compression: str | None = None
    tls: ssl.SSLContext | None = None
    proxy: Url | None = None

    @property
    def display_url(self) -> str:
        return safe.line(self.url._replace(query=None).url)

    def __repr__(self) -> str:
        return f"<OtlpConfig {self.display_url}>"


def load_otlp_config(settings: Settings, environ: Mapping[str, str]) -> OtlpConfig | None:
    """Checks and gathers the configuration. Returns None if no spans are to be sent."""
    if not (endpoint := _endpoint(settings, environ)):
        return None
    if switch := variables.off_switch(environ):
        logger.warning("No spans are sent, because %s is %s.", *switch)
        return None
    variables.check_protocol(environ)
    url = _traces_url(endpoint)
    headers = variables.headers(environ)
    if authorization := basic_authorization(url):
        headers.setdefault("authorization", authorization)
    # Not Resource.create(): it adds an id for each process, and a span sent again must come from the same resource.
    resource = Resource({SERVICE_NAME: "muse-code", HOST_NAME: settings.host})
    return OtlpConfig(
        url=url._replace(auth=None, fragment=None),
        resource=resource.merge(Resource(variables.resource_attributes(environ))),
        headers=headers,
        timeout=variables.timeout(environ),
        compression=variables.compression(environ),
        tls=variables.tls_context(environ) if url.scheme == "https" else None,
        proxy=proxy_for(url, environ),
    )


def _endpoint(settings: Settings, environ: Mapping[str, str]) -> Variable | None:
    """Chooses the endpoint: a flag or our own variable, then the standard variables, then the file."""
    standard = first_set(environ, names.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT, names.OTEL_EXPORTER_OTLP_ENDPOINT)
    if not settings.otlp_endpoint or (standard and settings.otlp_endpoint_from_file):
        return standard
    if settings.otlp_endpoint_from_file:
        return Variable("otlp_endpoint", settings.otlp_endpoint)
    own = first_set(environ, "MUSE_EXPORTER_OTLP_ENDPOINT")
    return own if own and own.value == settings.otlp_endpoint else Variable("--otlp-endpoint", settings.otlp_endpoint)


def _traces_url(endpoint: Variable) -> Url:
    url = http_url(endpoint)
    if endpoint.name == names.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT:
        return url
    return url._replace(path=(url.path or "").rstrip("/").removesuffix(_TRACES_PATH) + _TRACES_PATH)
