"""Who is who: the roster, identities and the owners of work."""
