"""What an error of libcurl means for the request."""

from urllib.parse import urlsplit

import pycurl

from handrail.models.addresses import is_loopback
from handrail.models.endpoint import Endpoint
from handrail.models.failures import Failure

_NO_CONNECTION = (
    pycurl.E_COULDNT_RESOLVE_PROXY,
    pycurl.E_COULDNT_RESOLVE_HOST,
    pycurl.E_COULDNT_CONNECT,
)


def before_sending(endpoint: Endpoint, code: int, detail: str, proxy_status: int) -> Failure:
    if code == pycurl.E_PEER_FAILED_VERIFICATION:
        advice = "Name its authority's PEM file in SSL_CERT_FILE, or as ca_file in config.toml"
        return Failure("fatal", f"has a certificate that is not trusted ({detail}). {advice}")
    if code == pycurl.E_SSL_CONNECT_ERROR and "SSL routines" in detail and "eof" not in detail:
        return Failure("fatal", f"failed the TLS handshake ({detail}). Check the address")
    if code in (pycurl.E_URL_MALFORMAT, pycurl.E_SSL_CACERT_BADFILE):
        return Failure("fatal", f"cannot be reached ({detail}). Check its settings")
    if proxy_status >= 300:
        cause = f"is behind a proxy that answered {proxy_status}. Check the proxy's settings"
        return Failure("transient" if proxy_status >= 500 else "fatal", cause)
    if code in _NO_CONNECTION and endpoint.proxy:
        proxy = urlsplit(endpoint.proxy).netloc.rpartition("@")[2]
        return Failure("transient", f"is behind the proxy {proxy}, which cannot be reached")
    if code in _NO_CONNECTION and is_loopback(endpoint.url):
        return Failure("not_running", "is not running. Start the server, or correct the address")
    return Failure("transient", f"cannot be reached ({detail})")


def after_sending(code: int, detail: str, has_answered: bool) -> Failure:
    cause = "closed the connection before the reply was complete"
    if not has_answered:  # a kept connection can close as it is used again; llama-server's often do
        return Failure("stale_connection", cause)
    is_cut = code in (pycurl.E_PARTIAL_FILE, pycurl.E_RECV_ERROR)
    return Failure("transient", cause if is_cut else f"lost the connection ({detail})")


def silence(endpoint: Endpoint) -> Failure:
    setting = f"timeout under [providers.{endpoint.provider.name}] in config.toml"
    limit = "" if endpoint.title else f" (the limit is {setting})"
    return Failure("transient", f"sent nothing for {endpoint.timeout:g} s{limit}")
