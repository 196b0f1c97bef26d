"""The real transport, against a TLS server on loopback that stands in for a public host."""

import ssl
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from hermit.oauth import fetching


class EchoHost(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.headers["Host"].encode())

    def log_message(self, *_):
        pass


def self_signed(host):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, host)])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    names = x509.SubjectAlternativeName([x509.DNSName(host)])
    certificate = builder.add_extension(names, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return certificate.public_bytes(pem) + private


def test_the_certificate_is_checked_against_the_name_though_the_address_is_dialled(
    web, tmp_path, monkeypatch
):
    (pem := tmp_path / "host.pem").write_bytes(self_signed("app.test"))
    serving, trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.create_default_context(cafile=pem)
    serving.load_cert_chain(pem)
    web.addresses = ["127.0.0.1"]
    monkeypatch.setattr(fetching, "_is_public", lambda address: address == "127.0.0.1")
    monkeypatch.setattr(fetching, "open_transport", lambda: httpx.HTTPTransport(verify=trusting))
    with HTTPServer(("127.0.0.1", 0), EchoHost) as server:
        server.socket = serving.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            host = f"app.test:{server.server_port}"
            assert fetching.fetch(f"https://{host}/client.json") == host.encode()
            with pytest.raises(fetching.FetchFailed, match="could not be reached"):
                fetching.fetch(f"https://other.test:{server.server_port}/client.json")
        finally:
            server.shutdown()
