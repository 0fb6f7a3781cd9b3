"""A field that is added to the advice is redacted without anyone having to say so."""

import pytest
from msgspec import Struct

from muse_exporter.views.recovery.advice import safe_advice


class Addition(Struct):
    detail: object


@pytest.mark.parametrize("wrap", [str, lambda text: (text,), Addition])
def test_text_in_a_new_field_is_redacted(wrap):
    assert safe_advice(Addition(wrap("token=hunter2hunter2"))) == Addition(wrap("token=[redacted]"))


def test_a_field_of_a_kind_that_cannot_be_redacted_is_refused():
    with pytest.raises(TypeError, match="'detail' holds a dict"):
        safe_advice(Addition({"note": "token=hunter2hunter2"}))
