"""The tables that the config's key `tables` asks for."""
