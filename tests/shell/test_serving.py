"""Output that shows a server, and output that only looks like it."""

import pytest

from muse_exporter.shell.serving import ServingSigns


def serves(output):
    signs = ServingSigns()
    signs.printed(output)
    return signs.serves


@pytest.mark.parametrize(
    "output",
    [
        "Serving on http://127.0.0.1:5000\n",
        "INFO:     Uvicorn running on http://0.0.0.0:8000 (Press CTRL+C to quit)\n",
        "  VITE v5.2.0  ready in 312 ms\n\n  \x1b[1mLocal\x1b[22m:   \x1b[36mhttp://localhost:5173/\x1b[39m\n",
        "2026/03/04 10:00:01 listening on :8080\n",
        "Listening on 3000\n",
        "Tomcat started on port(s): 8080 (http)\n",
        "Starting development server at http://127.0.0.1:8000/\nQuit the server with CONTROL-C.\n",
        "Tomcat started on port 8080 (http) with context path '/'\n",
        "info: Now listening on: http://localhost:5000\n",
        "1:M * Ready to accept connections tcp\n",
        "Found 0 errors. Watching for file changes.\n",
        'Loading 3/5\nServer running at http://[::1]:4000\n::1 - [04/Mar/2026 10:00:01] "GET /?page=2 HTTP/1.1" 200\n',
    ],
)
def test_a_server_is_known_by_its_output(output):
    assert serves(output)


@pytest.mark.parametrize(
    "output",
    [
        "",
        "Fetching https://example.com/export.csv\n",
        "View the run at https://ci.example.com/runs/812\n",
        "Debugger listening on ws://127.0.0.1:9229/0f2c\n",
        "Mock server listening on port 4010\n",
        "Waiting for the server at http://localhost:3000\n",
        "Error: nothing is listening on port 5432\n",
        "Connected to server at 10.0.0.5:5432\n",
        "Migration started at 2026-03-04 10:00:01\n",
        "Starting backup of the server at https://db.example.com\n",
        "Serving on http://127.0.0.1:5000\nEpoch 3: loss 0.41\n",
        "Listening on :8080\n 35%|###     | 35/100\r",
        "Listening on :8080\nRunning smoke tests\n",
    ],
)
def test_a_job_is_not_taken_for_one(output):
    assert not serves(output)
