from induct.cli import main

raise SystemExit(main())
