"""What the team has declared in oracle.yaml, or what can be inferred instead: agents, tools and topics.

It parses text that it is handed; `adapters.catalog_source` reads the files.
"""
