"""The store: everything that is costly, under a name that says what it is.

An entry's digest covers its stage's version, its settings and its inputs' digests. So a changed
setting makes a new entry and destroys nothing, and studies share whatever they have in common.
"""
