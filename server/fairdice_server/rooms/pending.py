"""What has been decided and is not yet stored, and who is waiting for it to be."""

from collections.abc import Callable, Iterable

from ..roles import Role
from ..storage.base import Grant
from ..storage.committer import Committer
from .room import Room


class Pending:
    def __init__(self, committer: Committer, *, shared: bool) -> None:
        self.shared = shared  # Other nodes write to the store too, so a decision may lose a race and be thrown away.
        self.grants: dict[bytes, Grant] = {}
        self._committer = committer
        self._changed: dict[Room, None] = {}
        self._stale: dict[Room, None] = {}

    def changed(self, room: Room) -> None:
        if not self._changed:
            self._committer.wake()
        self._changed[room] = None

    def grant(self, room: Room, digest: bytes, role: Role) -> None:
        self.grants[digest] = room.grants[digest] = Grant(room.id, role)
        self.changed(room)

    def after_commit(
        self, room: Room, then: Callable[[], None] | None, otherwise: Callable[[], None] | None = None
    ) -> None:
        """After the commit: `then`, or `otherwise` if the room's decisions were thrown away and must be made again."""
        epoch = room.epoch

        def settle() -> None:
            if callback := then if room.epoch == epoch else otherwise:
                callback()

        self._committer.after_commit(settle)

    def mark_stale(self, room: Room) -> None:
        """Before the next callbacks run, the room will read whatever other nodes have stored."""
        if self.shared and room.dealer:
            self._stale[room] = None
            self._committer.wake()

    async def bring_up_to_date(self, room: Room) -> None:
        if self.shared and room.dealer:
            self.mark_stale(room)
            await self._committer.flush()

    def take_changed(self) -> Iterable[Room]:
        rooms, self._changed = self._changed, {}
        return rooms

    @property
    def has_stale(self) -> bool:
        return bool(self._stale)

    def take_stale(self) -> list[Room]:
        rooms, self._stale = self._stale, {}
        return list(rooms)

    def forget_grants(self, digests: Iterable[bytes]) -> None:
        for digest in digests:
            self.grants.pop(digest, None)

    def discard(self, room: Room) -> None:
        """Throws away all that was decided in the room and not yet handed to the store."""
        room.epoch += 1
        self.forget_grants(room.grants)
        room.grants, room.report = {}, None
        self._changed.pop(room, None)
