"""What people have said of a cause with `oracle mark right` and `wrong`."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Opinions:
    """How many of its turns have each as their latest mark."""

    right: int = 0
    wrong: int = 0

    @property
    def all_wrong(self) -> bool:
        return self.wrong > 0 and not self.right

    @property
    def note(self) -> str | None:
        """Only a doubt is worth a reader's time."""
        if not self.wrong:
            return None
        right = f", right on {self.right}" if self.right else ""
        return f"marked wrong on {self.wrong} turn{'s' * (self.wrong > 1)}{right}"
