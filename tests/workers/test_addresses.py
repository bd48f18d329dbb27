"""The proxy's rules, as pure functions. Nothing here opens a connection."""

import pytest

from workers.door.addresses import is_public, public_host
from workers.door.proxy_request import Refusal, read_request

PUBLIC = "1.1.1.1 100.128.0.1 172.32.0.1 223.255.255.255 2606:4700::1111 64:ff9b::101:101"
NOT_PUBLIC = """
    0.0.0.0 127.0.0.1 127.255.0.9 10.1.2.3 172.16.0.1 172.31.255.255 192.168.0.1 169.254.1.1
    100.64.0.1 100.127.255.255 192.0.0.9 198.18.0.1 203.0.113.5 224.0.0.1 240.0.0.1
    255.255.255.255 :: ::1 fe80::1 fec0::1 fd00::1 ff02::1 2001:db8::1 2606:4700::1%eth0
    ::ffff:127.0.0.1 ::ffff:1.1.1.1 ::127.0.0.1 64:ff9b::7f00:1 64:ff9b::a00:1 64:ff9b:1::1
    2002:7f00:1::1 2001:0:1::1
"""
ODD = "2130706433 0x7f000001 0x7f.1 0177.0.0.1 127.1 1.1.1.01 1.0x1 127.0.0.1. localhost a..b a/b.c"


@pytest.mark.parametrize("address", PUBLIC.split())
def test_a_public_address_passes(address):
    assert is_public(address)
    assert public_host(address) == address


@pytest.mark.parametrize("host", [*NOT_PUBLIC.split(), *ODD.split(), "", "\u212a.org", "a.b\n"])
def test_anything_else_does_not(host):
    assert not is_public(host)
    assert public_host(host) is None


def test_a_domain_has_one_spelling():
    assert public_host("Files.Example.ORG.") == "files.example.org"
    assert public_host("xn--bj0bj06e.xn--3e0b707e") == "xn--bj0bj06e.xn--3e0b707e"
    assert public_host("a." * 127 + "org") is None


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("CONNECT site.test:22", 403),
        ("CONNECT site.test", 403),
        ("CONNECT [::1]:443", 403),
        ("GET http://site.test:8080/", 403),
        ("GET http://site.test:0/", 403),
        ("GET http://site.test@127.0.0.1/", 403),
        ("GET http://site.test:x/", 400),
        ("GET http://[/", 400),
        ("GET ftp://site.test/", 400),
        ("GET /worker/", 400),
        ("nonsense", 400),
    ],
)
def test_a_request_is_refused(line, status):
    with pytest.raises(Refusal) as refused:
        read_request(f"{line} HTTP/1.1\r\nHost: site.test\r\n\r\n".encode())
    assert refused.value.status == status


def test_a_plain_request_is_rewritten_for_the_host_that_was_checked():
    request = read_request(
        b"GET http://site.test?q=1 HTTP/1.1\r\nHost: other.test\r\n"
        b"Proxy-Authorization: x\r\nConnection: keep-alive\r\nAccept: */*\r\n\r\n"
    )
    head = b"GET /?q=1 HTTP/1.1\r\nHost: site.test\r\nConnection: close\r\nAccept: */*\r\n\r\n"
    assert request == ("site.test", 80, head)
