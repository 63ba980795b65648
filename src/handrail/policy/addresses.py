"""What kind of place a network address is, and what rules call it."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

LOCALHOST = "localhost"
# A connection to any of these reaches a server at localhost. Many servers print the later ones.
_THIS_MACHINE = ("127.0.0.1", "::1", "0.0.0.0", "::", "::ffff:7f00:1", "::ffff:127.0.0.1")
_USUAL_PORTS = (80, 443)
_GLOBAL_IPV6 = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")  # how a network without IPv4 reaches all of it
# `is_global` passes these, in some or all versions of Python.
_SPECIAL = tuple(
    map(
        ip_network,
        (
            "168.63.129.16/32",  # Azure's services for its own machines
            "192.0.0.0/24",
            "192.88.99.0/24",
            "2001::/23",
            "2002::/16",
            "3fff::/20",
        ),
    )
)


def is_public(address: str) -> bool:
    try:
        parsed = ip_address(address)
    except ValueError:
        return False
    if isinstance(parsed, IPv6Address):
        if parsed.ipv4_mapped or parsed in _NAT64:
            return is_public(str(IPv4Address(parsed.packed[-4:])))
        if parsed not in _GLOBAL_IPV6:
            return False
    return parsed.is_global and not parsed.is_multicast and not any(parsed in n for n in _SPECIAL)


def is_loopback(host: str) -> bool:
    """Whether what is sent there surely stays on this machine, and so needs no encryption."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == LOCALHOST


def is_localhost(host: str) -> bool:
    name = host.lower().rstrip(".")
    return name in (LOCALHOST, *_THIS_MACHINE) or name.endswith(f".{LOCALHOST}")


def site_of(host: str, port: int) -> str:
    """One spelling for each: "example.com", "example.com:8443", "localhost:80"."""
    if is_localhost(host):
        return f"{LOCALHOST}:{port}"
    name = f"[{host}]" if ":" in host else host.rstrip(".")
    return name.lower() + (f":{port}" if port not in _USUAL_PORTS else "")
