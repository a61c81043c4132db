"""The subcommands of `workbench`, one to a module. Each imports its libraries only when it runs."""
