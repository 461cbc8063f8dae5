"""A copy of a project in the cache, in which its tests run on other bytes than the user's.

`listing.py` says what belongs in it, `copying.py` brings it up to date, and `mirror.py` lends it
out for one run at a time. Nothing in it leads back to the user's files.
"""
