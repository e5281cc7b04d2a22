"""Which addresses a request may reach.

A source's own address is the user's choice, and may be anywhere. A link or redirect is a stranger's: it may
lead to the public internet, or stay within the scope of the server that gave it.
"""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Literal

Scope = Literal["public", "network", "loopback", "reserved"]
Reach = Scope | Literal["anywhere"]

_NETWORKS = [
    ip_network(net) for net in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "fc00::/7")
]
_NAT64 = ip_network("64:ff9b::/96")
_CLOUD_METADATA = {ip_address(a) for a in ("fd00:ec2::254", "100.100.100.200", "168.63.129.16")}


def scope_of(text: str) -> Scope:
    address = ip_address(text)
    if isinstance(address, IPv6Address):  # An IPv4 address may travel inside one.
        inner = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or inner or address
    if address.is_loopback:
        return "loopback"
    if address in _CLOUD_METADATA or address.is_multicast or address.is_reserved:
        return "reserved"
    if any(address in network for network in _NETWORKS):
        return "network"
    return "public" if address.is_global and not getattr(address, "is_site_local", False) else "reserved"


def may_reach(reach: Reach, address: str) -> bool:
    scope = scope_of(address)
    return reach == "anywhere" or scope == "public" or scope == reach != "reserved"
