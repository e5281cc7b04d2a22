"""The Faust roles: the worker that scores, and the alerter that decides."""
