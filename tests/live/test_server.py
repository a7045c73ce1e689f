"""Who may talk to the server, and how the command starts and ends."""

import http.client
import json
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from netdsl.errors import NetError
from netdsl.live.server import Server


def status(server, path=None, method="GET", **headers):
    address = urlsplit(server.address)
    connection = http.client.HTTPConnection(address.hostname, address.port, timeout=30)
    try:
        connection.request(method, (path or "/?{query}").format(query=address.query), headers=headers)
        return connection.getresponse().status
    finally:
        connection.close()


def test_only_the_printed_address_is_served(serve):
    server = serve("xor")
    assert urlsplit(server.address).hostname == "127.0.0.1" and status(server) == 200
    for path in ("/", "/?token=", "/?token=wrong", "/?token=%C3%A4", "/?{query}x", "/mine.net"):
        assert status(server, path) == 403
    assert status(server, Host="example.org") == 403
    assert status(server, Origin="http://example.org") == status(server, Origin="null") == 403
    assert status(server, "/mine.net?{query}") == status(server, "/../page.py?{query}") == 404
    assert status(server, "/", "POST") == 403
    assert server.address != serve("xor").address and len(urlsplit(server.address).query) > 30


def test_the_socket_is_guarded_alike(serve):
    address = serve("xor").address.replace("http", "ws")
    for where, origin in ((address.partition("?")[0], None), (address, "http://example.org")):
        with pytest.raises(InvalidStatus, match="403"):
            connect(where, origin=origin, proxy=None)
    with connect(address, proxy=None) as socket:
        socket.send(json.dumps({"do": "hello", "dark": False}))
        assert "learn rprop" in json.loads(socket.recv())["source"]["text"]


def test_a_port_that_is_taken_is_named(serve):
    port = urlsplit(serve("xor").address).port
    with pytest.raises(NetError, match=f"cannot listen on port {port}: address already in use"):
        Server(None, port)


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
def test_the_command_prints_its_address_first_and_unsaved_text_last(tmp_path):
    command = [sys.executable, "-m", "netdsl", "live", "--no-browser"]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as live:
        try:
            with connect(live.stdout.readline().strip().replace("http", "ws"), proxy=None) as socket:
                socket.send(json.dumps({"do": "hello", "dark": False}))
                source = json.loads(socket.recv())["source"]
                socket.send(json.dumps({"do": "edit", **source, "text": "input half_typed"}))
                socket.recv()
                live.send_signal(signal.SIGTERM)
                _, errors = live.communicate(timeout=60)
        finally:
            live.kill()
    assert live.returncode == 0 and "input half_typed" in errors and "Traceback" not in errors
    assert list(tmp_path.iterdir()) == []


def test_ctrl_c_is_heard_though_it_wakes_no_socket():
    script = (
        "import signal, threading, webbrowser; from netdsl.cli.main import execute\n"
        "webbrowser.open = lambda address: threading.Timer(1, signal.raise_signal, [signal.SIGINT]).start()\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "raise SystemExit(execute(['live', 'xor']))"
    )
    ran = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, timeout=120)
    assert ran.returncode == 0, ran.stderr
