from newsvane_services.cli import main

main()
