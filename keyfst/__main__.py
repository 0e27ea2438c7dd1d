from keyfst.cli import main

raise SystemExit(main())
