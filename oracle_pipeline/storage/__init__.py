"""What the Oracle keeps: Parquet tables, stored conversations and the ledger, in a folder or on S3.

Table declarations, stored formats and queries belong here. When to read or write is for `workflows`.
"""
