"""`python -m qa_models COMMAND`."""

import sys

from qa_models.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
