from patternmine.cli.main import main

main()
