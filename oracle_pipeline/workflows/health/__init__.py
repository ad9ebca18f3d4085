"""Whether the Oracle is set up and alive, for `oracle doctor` and for Dagster's checks."""
