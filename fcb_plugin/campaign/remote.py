"""Carries a station's calls to the keeper, over a channel of the connection that xdist opened."""

import threading
from collections.abc import Callable
from functools import cache
from typing import Any, get_type_hints

import msgspec
from execnet import Channel

from ..errors import FcbError, RefusedError
from .keeper import Keeper, Keeping

#: Each connection calls from a thread of its own.
KEEPER_LOCK = threading.Lock()


@cache
def _signature(method: str) -> tuple[Any, Any]:
    *parameters, returned = get_type_hints(getattr(Keeping, method)).values()
    return tuple[*parameters], returned  # type: ignore[valid-type]


def serve(channel: Channel, keeper: Keeper) -> None:
    def answer(call: tuple[str, bytes]) -> None:
        method, packed = call
        try:
            arguments = msgspec.msgpack.decode(packed, type=_signature(method)[0])
            with KEEPER_LOCK:
                reply = True, getattr(keeper, method)(*arguments)
        except Exception as error:  # The station is waiting, whatever went wrong.
            reply = False, str(error) if isinstance(error, FcbError) else repr(error)
        channel.send((reply[0], msgspec.msgpack.encode(reply[1])))

    channel.setcallback(answer)


class RemoteKeeper:
    """Has the methods of `Keeping`. Each waits for its answer, so none overlaps a timed window."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    def __getattr__(self, method: str) -> Callable[..., Any]:
        def call(*arguments: object) -> Any:
            try:
                self._channel.send((method, msgspec.msgpack.encode(arguments)))
                succeeded, packed = self._channel.receive()
            except (OSError, EOFError):
                raise RefusedError("the connection to the controller is lost") from None
            if not succeeded:
                raise RefusedError(msgspec.msgpack.decode(packed))
            return msgspec.msgpack.decode(packed, type=_signature(method)[1])

        return call
