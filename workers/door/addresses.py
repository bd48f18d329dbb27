"""Where the egress proxy may connect: to the public internet, on the web's two ports."""

import re
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

PORTS = (80, 443)

# Written out, because `is_global` differs between releases of Python.
SPECIAL = [
    ip_network(network)
    for network in (
        "0.0.0.0/8",
        "10.0.0.0/8",
        "100.64.0.0/10",  # carrier-grade NAT
        "127.0.0.0/8",
        "168.63.129.16/32",  # Azure's host services
        "169.254.0.0/16",
        "172.16.0.0/12",
        "192.0.0.0/24",
        "192.0.2.0/24",
        "192.88.99.0/24",
        "192.168.0.0/16",
        "198.18.0.0/15",
        "198.51.100.0/24",
        "203.0.113.0/24",
        "224.0.0.0/3",  # multicast, reserved and broadcast
        "2001::/23",  # protocol assignments, Teredo among them
        "2001:db8::/32",
        "2002::/16",  # 6to4
        "3fff::/20",
    )
]
GLOBAL_UNICAST = ip_network("2000::/3")
# On a network with only IPv6, every site that has only IPv4 resolves into this one.
NAT64 = ip_network("64:ff9b::/96")

# A top-level domain starts with a letter. That rules out 2130706433, 0x7f.1 and 0177.0.0.1,
# which a resolver would read as addresses.
DOMAIN = re.compile(r"(?:[a-z0-9_-]{1,63}\.)+[a-z][a-z0-9-]{0,62}")
MAX_DOMAIN_CHARS = 253


def is_public(text: str) -> bool:
    try:
        address = ip_address(text)
    except ValueError:
        return False
    if isinstance(address, IPv6Address):
        if address.scope_id:
            return False
        if address in NAT64:
            address = IPv4Address(address.packed[-4:])
        elif address not in GLOBAL_UNICAST:
            return False
    return not any(address in network for network in SPECIAL)


def public_host(host: str) -> str | None:
    """The one spelling of a domain or a public address, or None for anything else."""
    if is_public(host):
        return str(ip_address(host))
    name = host.lower().removesuffix(".")
    fits = host.isascii() and len(name) <= MAX_DOMAIN_CHARS and DOMAIN.fullmatch(name)
    return name if fits else None
