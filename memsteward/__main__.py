import sys

from memsteward.cli import main

sys.exit(main())
