"""Which certificate authorities are trusted: the system's, and those that the caller names."""

import codecs
import functools
import os
import ssl
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from handrail.protocol.errors import UsageError


@contextmanager
def _default_authorities(file: str, folder: str) -> Iterator[None]:
    """Point OpenSSL's defaults elsewhere for a moment. Variables are its only switch for that."""
    wanted = {"SSL_CERT_FILE": file, "SSL_CERT_DIR": folder}
    before = {name: os.environ[name] for name in wanted if name in os.environ}
    os.environ.update(wanted)
    try:
        yield
    finally:
        for name in wanted:
            del os.environ[name]
        os.environ.update(before)


def tls_context(ca_file: str | None, ca_folder: str | None) -> ssl.SSLContext:
    # The engine's own variables came from whichever client happened to start it.
    system = ssl.get_default_verify_paths()
    with _default_authorities(system.openssl_cafile, system.openssl_capath):
        context = ssl.create_default_context()
    context.set_alpn_protocols(["http/1.1"])
    _load(context, ca_file, ca_folder)
    return context


def authorities(ca_file: str | None, ca_folder: str | None) -> tuple[bytes, bytes]:
    """The same for libcurl: certificates as PEM, and the folders that hold more."""
    version = None  # the engine outlives the user's correction of the file
    with suppress(OSError):
        status = os.stat(os.path.expanduser(ca_file or ""))
        version = (status.st_mtime_ns, status.st_size)
    return _authorities(ca_file, ca_folder, version)


@functools.lru_cache(8)
def _authorities(ca_file: str | None, ca_folder: str | None, _: object) -> tuple[bytes, bytes]:
    _load(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), ca_file, ca_folder)
    system = ssl.get_default_verify_paths()
    certificates = []
    for path in filter(os.path.isfile, (system.openssl_cafile, os.path.expanduser(ca_file or ""))):
        with open(path, "rb") as file:
            certificates.append(file.read().removeprefix(codecs.BOM_UTF8))
    if sys.platform == "win32":
        stored = tls_context(None, None).get_ca_certs(binary_form=True)
        certificates += (ssl.DER_cert_to_PEM_cert(one).encode() for one in stored)
    folders = [*filter(os.path.isdir, [system.openssl_capath]), *filter(None, [ca_folder])]
    return b"\n".join(certificates), os.fsencode(os.pathsep.join(folders))


def _load(context: ssl.SSLContext, ca_file: str | None, ca_folder: str | None) -> None:
    try:
        if ca_file or ca_folder:
            context.load_verify_locations(ca_file and os.path.expanduser(ca_file), ca_folder)
    except OSError as error:
        raise UsageError(
            f"The certificates in {ca_file or ca_folder} cannot be loaded: {error.strerror}. "
            "Point ca_file in config.toml, or SSL_CERT_FILE, at a PEM file."
        ) from None
