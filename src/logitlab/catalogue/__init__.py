"""What exists, by name. Each entry says where its code is, and what the config must know of it."""
