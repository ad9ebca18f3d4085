"""How a call to GitHub can fail."""

import time

from oracle_pipeline.model.errors import OracleError

LONGEST_WAIT = 10  # a longer rate limit is left to a later run


class GitHubError(OracleError):
    pass


class Unavailable(GitHubError):
    """Passes by itself. A write may or may not have happened."""


class RateLimited(Unavailable):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"GitHub's rate limit asks for a wait of {seconds:.0f} s")
        self.seconds = seconds

    def wait_or_raise(self) -> None:
        if self.seconds > LONGEST_WAIT:
            raise self
        time.sleep(self.seconds)


class Refused(GitHubError):
    def __init__(self, call: str, status: int, reason: str) -> None:
        super().__init__(f"GitHub refused {call} with {status}: {reason}")
        self.status = status
        self.reason = reason.lower()
