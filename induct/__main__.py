from induct.cli.main import main

raise SystemExit(main())
