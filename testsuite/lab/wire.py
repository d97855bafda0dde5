"""A client that sends what the commands never would, to the qmaster or the relay of the lab cluster that it runs in."""
import glob
import socket
import struct

DONE, NOTE, UNREACHABLE, HELLO_CLIENT, SUBMIT, ACCEPTED = range(6)
QUERY, OBJECT_GET, HELLO_EXECD, HELLO_GUEST = 9, 14, 20, 37
KIND_CONFIG = 9


def pack(value):
    """The part of MessagePack that messages need."""
    if isinstance(value, dict):
        return struct.pack('>BH', 0xde, len(value)) + b''.join(pack(tag) + pack(item) for tag, item in value.items())
    if isinstance(value, int):
        return struct.pack('>BI', 0xce, value)
    return struct.pack('>BI', 0xc6, len(value)) + value.encode()


def header(kind, body_size, tail_size=0):
    return struct.pack('>HHII', 1 if kind in (HELLO_CLIENT, HELLO_GUEST) else 2, kind, body_size, tail_size)


def frame(kind, fields=None):
    body = pack(fields) if fields else b''
    return header(kind, len(body)) + body


def connect(daemon='qmaster'):
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(glob.glob(f'/run/sge/*/{daemon}')[0])
    return connection


def connect_tcp():
    return socket.create_connection(('master', 6444))


def answer(connection):
    """The next message's type and packed body, or None and nothing if the connection has ended."""
    try:
        head = connection.recv(12, socket.MSG_WAITALL)
        _, kind, size, _ = struct.unpack('>HHII', head)
        return kind, connection.recv(size, socket.MSG_WAITALL) if size else b''
    except (OSError, struct.error):
        return None, b''
