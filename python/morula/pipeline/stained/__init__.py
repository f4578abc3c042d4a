"""The stained embryo of a results folder: reading it, keeping it, and keeping its match up to date."""
