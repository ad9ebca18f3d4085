"""A reader for each input format: parsed JSON in, conversations and grade rows out.

`records.read_record` picks the reader. Bytes and files belong to `adapters.files`.
"""
