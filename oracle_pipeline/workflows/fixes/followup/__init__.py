"""Following a proposed fix: noticing its merge or decline, measuring whether it worked, and announcing it."""
