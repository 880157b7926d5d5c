"""A server's frames are not masked, so one serialisation serves every connection."""

from websockets.frames import Frame, Opcode

_TEXT = Opcode.TEXT


def text_frames(messages: list[bytes]) -> bytes:
    if len(messages) == 1:
        return Frame(_TEXT, messages[0]).serialize(mask=False)
    return b"".join([Frame(_TEXT, message).serialize(mask=False) for message in messages])
