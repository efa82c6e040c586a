"""Turn a project into jobs. Planning reads the config and hashes files; it computes nothing."""
