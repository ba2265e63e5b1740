"""A real nginx with WebDAV on loopback, as docs/studios.md sets one up."""
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

UNPACKED = Path(__file__).resolve().parents[2] / ".deps/nginx/usr/sbin"
CONFIG = """daemon off; master_process off; pid nginx.pid; error_log error.log;
events {{ worker_connections 1024; }}
http {{
  log_format short '$request_method $status $connection $http_authorization';
  access_log access.log short;
  client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
  uwsgi_temp_path tmp; scgi_temp_path tmp;
  server {{
    listen 127.0.0.1:{port} {listen};
    root store; dav_methods PUT; create_full_put_path on; client_max_body_size 256m;
    {extra}
  }}
}}
"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


class Nginx:
    def __init__(self, folder: Path, extra: str = "", tls: bool = False) -> None:
        self.folder, self.port = folder, free_port()
        self.url = f"http{'s' * tls}://127.0.0.1:{self.port}/cache"
        (folder / "store").mkdir(parents=True, exist_ok=True)
        if tls:
            subprocess.run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
                           "-subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key.pem "
                           "-out cert.pem".split(), cwd=folder, check=True, capture_output=True)
            extra += "ssl_certificate cert.pem; ssl_certificate_key key.pem;"
        (folder / "nginx.conf").write_text(
            CONFIG.format(port=self.port, listen="ssl" * tls, extra=extra))
        program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin:{UNPACKED}")
        self.process = subprocess.Popen([program or "nginx", "-p", folder, "-c", "nginx.conf",
                                         "-e", "error.log"])
        while not (folder / "nginx.pid").exists():
            if self.process.poll() is not None:
                raise RuntimeError((folder / "error.log").read_text())
            time.sleep(0.01)

    def entries(self) -> list[Path]:
        return sorted((self.folder / "store/cache").glob("*"))

    def stop(self) -> list[list[str]]:
        """Return the requests, each as method, status, connection and authorization."""
        self.process.terminate()
        self.process.wait()
        return [line.split(" ", 3)
                for line in (self.folder / "access.log").read_text().splitlines()]
