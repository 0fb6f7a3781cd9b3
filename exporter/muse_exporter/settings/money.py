"""The types of settings that are sums of US dollars."""

from typing import Annotated

from msgspec import Meta

from muse_exporter.settings.values import Spelling

_FINITE = 1e12

Price = Annotated[float, Meta(ge=0, lt=_FINITE), Spelling("{} is not dollars per million tokens, such as 1.25", float)]
Budget = Annotated[float, Meta(gt=0, lt=_FINITE), Spelling("{} is not dollars above zero, such as 20", float)]
