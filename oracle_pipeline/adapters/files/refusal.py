"""A record, or a whole file, that could not be read."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Refusal:
    """Never holds a value from the record, which may be a caller's."""

    file: str
    place: str  # empty where the whole file is refused
    reason: str
    incomplete: bool = False  # it looks half-written, so it may read well later
    unfetched: bool = False  # its bytes could not be had, which says nothing against them

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.file, self.place, self.reason)))


class Unreadable(Exception):
    """The file cannot be read, or cannot be read any further."""

    def __init__(
        self, reason: str, place: str = "", incomplete: bool = False, unfetched: bool = False
    ) -> None:
        super().__init__(reason)
        self.reason = reason
        self.place = place
        self.incomplete = incomplete
        self.unfetched = unfetched

    def refusal(self, file: str) -> Refusal:
        return Refusal(file, self.place, self.reason, self.incomplete, self.unfetched)


def printable_name(name: object) -> str:
    """A file's name as one line of valid text, whatever bytes it is made of."""
    return "".join(char if char.isprintable() else "?" for char in str(name))
