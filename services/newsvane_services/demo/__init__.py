"""A newsroom on loopback, with invented news about invented companies."""
