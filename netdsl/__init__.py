"""A declarative neural-network simulator for teaching and study."""
