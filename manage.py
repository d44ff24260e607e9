#!/usr/bin/env python
"""The `memsteward` command, under the name that Django developers expect."""

import sys

from memsteward.cli import main

if __name__ == "__main__":
    sys.exit(main())
