"""The command line, the API and dashboard, the notifier and the local stack."""
