from palm.cli.main import main

main()
