"""A user's table, whichever program saved it. Every command reads it through `table.read_table`."""
