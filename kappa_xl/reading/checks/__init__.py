"""The grounds for a doubt, which files and ranges share. None of them judges agreement."""
