from tests.alerts.shipped import alert_rules


def test_each_alerts_runbook_is_a_page_and_nothing_else_is(serve):
    exporter = serve()
    for rule in alert_rules():
        assert f"<h1>{rule['alert']}</h1>" in exporter.get(f"/runbooks/{rule['alert']}.md").text
    assert exporter.get("/runbooks/Unknown.md").status_code == 404
    assert exporter.get("/runbooks/..%2Falertmanager.yml").status_code == 404
