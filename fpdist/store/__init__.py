"""Result folders of every kind, and exports of their tables. Start reading at `kinds`."""
