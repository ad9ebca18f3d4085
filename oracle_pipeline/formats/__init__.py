"""A reader for each input format: parsed JSON in, conversations and grade rows out.

`registry` lists the formats of whole records, `messages` those of single messages, and `records` picks among
them. Bytes and files belong to `adapters.files`.
"""
