"""The certificate of a `rediss://` broker is checked."""

import subprocess

from tests.support import servers, services

_CONNECT = """
from leaderboard.project.celery import app
try:
    app.connection_for_write().ensure_connection(max_retries=0)
except Exception as error:
    print(error)
    raise SystemExit(1)
"""


def test_a_broker_whose_certificate_is_not_trusted_is_refused(make_site, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    make_certificate = [services.program("openssl"), "req", "-x509", "-nodes", "-newkey", "rsa:2048"]
    make_certificate += ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*make_certificate, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    port = servers.free_port()
    command = [services.program("redis-server"), "--bind", "127.0.0.1", "--port", "0", "--save", ""]
    command += ["--tls-port", str(port), "--tls-auth-clients", "no"]
    command += ["--tls-cert-file", certificate, "--tls-key-file", key]
    url = f"rediss://127.0.0.1:{port}/0"

    with servers.Service(command=command, port=port):
        untrusting = make_site("untrusting", CELERY_BROKER_URL=url)
        refusal = untrusting.run("shell", "--no-imports", "-c", _CONNECT, code=1)
        assert "CERTIFICATE_VERIFY_FAILED" in refusal.stdout
        trusting = make_site("trusting", CELERY_BROKER_URL=f"{url}?ssl_ca_certs={certificate}")
        trusting.run("shell", "--no-imports", "-c", _CONNECT)
