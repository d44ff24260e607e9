"""Privacy requests, from receipt to answer. Erasure has a package of its own."""
