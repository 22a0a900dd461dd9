import sys

from contextor_lsp.cli import main

sys.exit(main())
