"""The cost of each event. Every file is one source of evidence, which is estimated from the movie itself."""
