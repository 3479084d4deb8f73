"""A user who does what each refusal says."""

import re

from fpdist.errors import FpdistError


def follow(message):
    """The options that a message says to set."""
    found = re.findall(r"(?:[Ss]et|and) (?!it )([a-z_]+) to ('[^']*'|[\w/-]+)", message)
    options = {name: int(v) if v.isdecimal() else v.strip("'") for name, v in reversed(found)}
    if condition := re.search(r'start where with "(.*)"', message):
        return {"where": condition[1]}
    if named := re.search(r"column '(.*?)'.*?[Nn]ame it in (\w+)", message):
        return {named[2]: named[1]}
    if word := re.search(r"holds '(.*?)'.*give it in missing", message):
        return {"missing": word[1]}
    # "If it really is …, set layout to baskets" is for when the refusal is wrong.
    return {name: value for name, value in options.items() if value != "baskets"}


def hinted(attempt, options):
    """The outcome once each hint has been followed, and the options that they added."""
    added = {}
    for _ in range(4):
        try:
            return attempt(**options, **added), sorted(added)
        except FpdistError as error:
            message = str(error)
        assert follow(message).keys() - added.keys(), f"No new hint in: {message}"
        added |= follow(message)
    raise AssertionError("The hints do not end.")
