from golfsim.cli.app import main

main()
