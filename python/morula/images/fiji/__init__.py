"""Images that Fiji reads for us: those that are open in it, and files that only its Bio-Formats knows."""
