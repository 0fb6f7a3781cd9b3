import pytest

from muse_exporter.errors import UsageError
from muse_exporter.model.vocabulary import Content
from muse_exporter.settings.loading import load_settings


def test_a_channel_may_have_its_own_content_level():
    flags = {"notify": ("slack://a/b/c/#ops", " NTFYS://ntfy.example/hush#content=Redacted ")}
    slack, ntfy = load_settings(flags, {}).default_lane.notify
    assert (slack.secret, slack.content) == ("slack://a/b/c/#ops", None)
    assert (ntfy.scheme, ntfy.secret, ntfy.content) == ("ntfys", "NTFYS://ntfy.example/hush", Content.REDACTED)


def test_a_variable_holds_several_channels_or_none():
    def channels(text):
        return load_settings({}, {"MUSE_EXPORTER_NOTIFY": text}).default_lane.notify

    assert [url.scheme for url in channels("desktop:// mailto://h?to=a,b")] == ["desktop", "mailto"]
    assert channels("none") == ()
    assert channels("") is None


def test_a_lane_inherits_the_channels_that_it_does_not_set(tmp_path):
    config = tmp_path / "config.toml"
    config.write_text('notify = "http://h/hush"\nescalate = ["http://h/2"]\n[lanes.a]\nmodels = "m"\nnotify = []\n')
    settings = load_settings({"config": str(config)}, {})
    assert (settings.lanes[0].notify, settings.lanes[0].escalate) == ((), settings.default_lane.escalate)
    assert "hush" not in repr(settings)


@pytest.mark.parametrize("url", ["ntfy.sh/hush", "http://h/hush#content=all", "http://h/hush\x1b", "", 7])
def test_a_malformed_url_names_the_setting_and_is_not_quoted(url):
    with pytest.raises(UsageError, match=r"^--notify: expected") as refusal:
        load_settings({"notify": (url,)}, {})
    assert "hush" not in str(refusal.value)
