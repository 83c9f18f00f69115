"""The configuration that Hydra composes. It is a package so that it ships in the wheel."""
