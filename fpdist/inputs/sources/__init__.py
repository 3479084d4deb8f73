"""From files, tables and data in memory to blocks of rows in Arrow."""
