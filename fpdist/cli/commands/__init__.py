"""Each command's options and help. They import little, so that --help is quick."""
