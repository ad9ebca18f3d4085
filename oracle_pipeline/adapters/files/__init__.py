"""From files, folders and S3 prefixes to records. What a record means belongs to `formats`."""
