"""Signs that reading an input as told would mine the wrong thing.

A sign only ever leads to a refusal that names the way out. None changes what is read.
"""
