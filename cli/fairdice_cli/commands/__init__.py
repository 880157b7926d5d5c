"""One module for each subcommand, imported only when it runs. Each has `run(arguments) -> exit status`."""
